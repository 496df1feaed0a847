#pragma once

#include "Transform/PointBlock.h"

namespace clreg
{
/** Gets a block of mapped voxels, and the offset of its first in the region. It may get a voxel twice. */
template <typename Real>
using BlockVisitor = std::function<void(const PointBlock<Real> &, std::ptrdiff_t offset)>;

/** Takes every voxel of a region through a chain on the CPU's threads. */
template <typename Real>
void
ForEachMappedBlock(const Executor &            executor,
                   const CompiledChain<Real> & chain,
                   Extent                      start,
                   Extent                      size,
                   const BlockVisitor<Real> &  visit);

/** Writes where the chain takes each voxel, as three planes of floats. */
void
MapGrid(const Executor & executor, const CompiledChain<float> & chain, Extent size, const Buffer & field);
} // namespace clreg
