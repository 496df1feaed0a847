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

template <typename Real>
PackedChain
Pack(const Executor & executor, const Chain & chain);

/** Gives a chain of floats room for more knots, and returns the first of them. */
int
MakeRoom(const Executor & executor, PackedChain & chain, std::size_t knots);

/** Brings a spline back from float knots. */
Spline
Unpack(const Executor & executor, const SplineLayout & layout, const Buffer & knots);
} // namespace clreg

#endif
