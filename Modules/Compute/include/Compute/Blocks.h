#pragma once

#include "Compute/Pixels.h"

// Host loops work on short blocks of floats or doubles, so that none is compiled for each pair of pixel types.
namespace clreg
{
inline constexpr int BlockLength = 1020; // Whole voxels of 1 to 4 channels.

template <typename T>
using Block = std::array<T, BlockLength>;

using BlockBody = std::function<void(std::ptrdiff_t first, int count)>;

/** In parallel, over `count` values. */
void
ForEachBlock(const Executor & executor, std::size_t count, const BlockBody & body);

template <typename Real>
void
LoadBlock(const PixelBuffer & image, std::ptrdiff_t first, int count, Real * values);

enum class Rounding
{
  ToNearest,
  TowardZero
};

/** Integers saturate, and NaN gives 0. */
template <typename Real>
void
StoreBlock(const Real * values, int count, Rounding rounding, const PixelBuffer & image, std::ptrdiff_t first);

/** 1 for the voxels that the mask includes, which is all where it has no pixels. */
void
LoadMaskBlock(const PixelBuffer & mask, std::ptrdiff_t first, int count, int * includes);
} // namespace clreg
