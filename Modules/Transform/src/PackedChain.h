#ifndef clregPackedChain_h
#define clregPackedChain_h

#include "Executor.h"
#include "SplineMath.h"
#include "clregChain.h"

namespace clreg
{
struct SplineLayout
{
  AffineMap knotToWorld;
  Extent    size{};
  int       firstKnot = 0;
  int       order = 3; ///< Or FieldOrder.
};

/** A chain whose knots are on a backend, all in one buffer and in the form of ChainMath.h. */
struct PackedChain
{
  std::vector<std::variant<AffineMap, SplineLayout>> steps;
  Buffer                                             knots;
};

/** The steps without their knots, which is enough to compile them. */
PackedChain
LayOut(const Chain & chain);

/** Leaves room for `spareKnots` after the chain's own. */
template <typename Real>
PackedChain
Pack(const Executor & executor, const Chain & chain, std::size_t spareKnots = 0);

/** Brings a spline back from float knots. */
Spline
Unpack(const Executor & executor, const SplineLayout & layout, const Buffer & knots);
} // namespace clreg

#endif
