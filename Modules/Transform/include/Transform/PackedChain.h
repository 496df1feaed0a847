#pragma once

#include "Compute/Executor.h"
#include "SplineMath.h"
#include "clregChain.h"

namespace clreg
{
struct SplineLayout
{
  AffineMap knotToWorld;
  Extent    size{};
  int       firstControlPoint = 0;
  int       order = 3; ///< Or FieldOrder.
};

/** A chain whose control points are on a backend, all in one buffer and in the form of ChainMath.h. */
struct PackedChain
{
  std::vector<std::variant<AffineMap, SplineLayout>> steps;
  Buffer                                             controlPoints;
};

/** The product of the affine steps. */
inline AffineMap
LinearPartOf(const PackedChain & chain)
{
  AffineMap product;
  for (const auto & step : chain.steps)
  {
    const auto * map = std::get_if<AffineMap>(&step);
    product = map != nullptr ? *map * product : product;
  }
  return product;
}

/** The steps without their control points, which is enough to compile them. */
PackedChain
LayOut(const Chain & chain);

template <typename Real>
PackedChain
Pack(const Executor & executor, const Chain & chain);

/** Gives a chain of floats room for more control points, and returns the first of them. */
int
MakeRoom(const Executor & executor, PackedChain & chain, std::size_t controlPoints);

/** Brings a chain's first steps, which must be splines, back from float control points. */
Chain
Unpack(const Executor & executor, const PackedChain & chain, std::size_t splines);
} // namespace clreg
