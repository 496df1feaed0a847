// Undoes one link of a chain: finds, among its control points, the position that its displacement takes to a target.
// The method is Broyden's, which needs one evaluation a step and converges where plain iteration would not. The search
// sees the link continued outwards from its faces, so that it has no step there to get stuck on.
#ifndef clregInverseMath_h
#define clregInverseMath_h
#include "ChainMath.h"
CLREG_NAMESPACE_BEGIN

enum
{
  MostSearchSteps = 200
};

CLREG_GENERIC
CLREG_STRUCT(Search)
{
  CLREG_OF(Point) target, best, miss, trial; // `miss` is where `best` goes, less the target.
  CLREG_OF(PointMap) inverseJacobian;
  Real stride;
  int  steps;
};

CLREG_GENERIC
CLREG_INLINE
CLREG_OF(Point) Plus(CLREG_OF(Point) a, Real factor, CLREG_OF(Point) b)
{
  const CLREG_OF(Point) sum = { MulAdd(factor, b.x, a.x), MulAdd(factor, b.y, a.y), MulAdd(factor, b.z, a.z) };
  return sum;
}

CLREG_GENERIC
CLREG_INLINE Real
Dot(CLREG_OF(Point) a, CLREG_OF(Point) b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

CLREG_GENERIC
CLREG_INLINE void
ForgetJacobian(CLREG_OF(Search) * search)
{
  CLREG_UNROLL
  for (int entry = 0; entry < 12; ++entry)
  {
    search->inverseJacobian.m[entry] = entry % 5 == 0 ? 1 : 0;
  }
  search->stride = 1;
}

CLREG_GENERIC
CLREG_INLINE void
StartSearch(CLREG_OF(Search) * search, CLREG_OF(Point) target)
{
  search->target = search->best = search->miss = search->trial = target;
  search->steps = 0;
  ForgetJacobian(search);
}

CLREG_GENERIC
CLREG_INLINE Real
IntoDomain(Real position, int size, int order)
{
  const Real margin = order == FieldOrder || size == 1 ? 0 : (Real)MarginOf(order);
  return Clamp(position, margin, (Real)(size - 1) - margin);
}

// Where to evaluate the displacement for the next step.
CLREG_GENERIC
CLREG_INLINE
CLREG_OF(Point) ProbeOf(const CLREG_OF(Search) * search, const CLREG_OF(ChainLink) * link)
{
  const CLREG_OF(Point) probe = { IntoDomain(search->trial.x, link->size.x, link->order),
                                  IntoDomain(search->trial.y, link->size.y, link->order),
                                  IntoDomain(search->trial.z, link->size.z, link->order) };
  return probe;
}

// Within `ulps` roundings of the target.
CLREG_GENERIC
CLREG_INLINE int
IsWithinRounding(const CLREG_OF(Search) * search, Real ulps)
{
  const Real size = 4 + AtLeast(AtLeast(Abs(search->target.x), Abs(search->target.y)), Abs(search->target.z));
  const Real tolerance = ulps * size * (sizeof(Real) == 4 ? (Real)1.2e-7F : (Real)1e-13F);
  return Dot(search->miss, search->miss) <= tolerance * tolerance;
}

// Makes the inverse derivative take `change` to `step`.
CLREG_GENERIC
CLREG_INLINE void
LearnJacobian(CLREG_OF(PointMap) * inverse, CLREG_OF(Point) step, CLREG_OF(Point) change)
{
  const CLREG_OF(Point) predicted = MapPoint(inverse, change.x, change.y, change.z);
  const Real agreement = Dot(step, predicted);
  if (Abs(agreement) > (Real)1e-3F * Dot(step, step))
  {
    const CLREG_OF(Point) error = Plus(step, (Real)-1, predicted);
    CLREG_UNROLL
    for (int column = 0; column < 3; ++column)
    {
      const Real share =
        (step.x * inverse->m[column] + step.y * inverse->m[4 + column] + step.z * inverse->m[8 + column]) / agreement;
      inverse->m[column] += error.x * share;
      inverse->m[4 + column] += error.y * share;
      inverse->m[8 + column] += error.z * share;
    }
  }
}

// Takes the displacement at the probe. Returns whether the search goes on.
CLREG_GENERIC
CLREG_INLINE int
Advance(CLREG_OF(Search) * search, CLREG_OF(Point) displacement)
{
  const CLREG_OF(Point) miss = Plus(Plus(search->trial, (Real)-1, search->target), (Real)1, displacement);
  if (search->steps > 0)
  {
    LearnJacobian(&search->inverseJacobian, Plus(search->trial, (Real)-1, search->best),
                  Plus(miss, (Real)-1, search->miss));
  }
  if (search->steps++ == 0 || Dot(miss, miss) < Dot(search->miss, search->miss))
  {
    search->best = search->trial;
    search->miss = miss;
    search->stride = AtMost(2 * search->stride, (Real)1);
  }
  else if (search->stride > (Real)1e-3F)
  {
    search->stride /= 2;
  }
  else
  {
    ForgetJacobian(search);
  }
  const CLREG_OF(Point) step = MapPoint(&search->inverseJacobian, search->miss.x, search->miss.y, search->miss.z);
  search->trial = Plus(search->best, -search->stride, step);
  return search->steps < MostSearchSteps && !IsWithinRounding(search, (Real)2);
}

// Moves `p`, in the chain's space, by what a finished search found. Returns whether that undoes the link. A link with
// a step at its faces leaves some points that nothing reaches, and others that both move there and stay there.
CLREG_GENERIC
CLREG_INLINE int
Conclude(const CLREG_OF(Search) * search, const CLREG_OF(ChainLink) * link, CLREG_OF(Point) * p)
{
  const int isFound = IsWithinRounding(search, (Real)50) && IsInLink(link, search->best);
  if (!isFound && !IsInLink(link, search->target))
  {
    return 1;
  }
  const CLREG_OF(Point) back = Plus(search->best, (Real)-1, search->target);
  *p = Plus(*p, (Real)1, MapPoint(&link->fromGrid, back.x, back.y, back.z));
  return isFound;
}

CLREG_NAMESPACE_END
#endif
