#pragma once

#include "Compute/Executor.h"
#include "Compute/Volume.h"

// Edges pooled over cells, which show a structure that is too fine for a level of that spacing.
namespace clreg
{
struct PooledEdges
{
  using Tensor = std::array<float, 9>; ///< Symmetric.

  /** On a lattice with this spacing along the image's axes. Waits for the device. */
  PooledEdges(const Executor & executor, const Volume & image, const Buffer & mask, double spacing);

  Vector
  CentreOf(std::size_t cell) const;

  Extent              size{};
  AffineMap           cellToWorld;
  std::vector<Tensor> tensors; ///< Along the lattice's axes, less their mean. 0 where nothing counts.
};
} // namespace clreg
