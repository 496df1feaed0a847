// Interpolation by a row of taps on each axis, whose weights are polynomials in the point's place between two voxels.
#ifndef clregTapMath_h
#define clregTapMath_h
#include "Edges.h"
#include "InterpolationMath.h"
CLREG_NAMESPACE_BEGIN

CLREG_GENERIC
CLREG_STRUCT(TapPlace)
{
  Real place; // From -1 to 1.
  int  first; // In the buffer.
};

CLREG_GENERIC
CLREG_INLINE
CLREG_OF(TapPlace) PlaceAmongTaps(Real x, int first, int last, int taps)
{
  const Real shifted = Clamp(x, (Real)(first - 1), (Real)(last + 1)) + (taps % 2 == 1 ? (Real)0.5F : 0);
  const Real below = Floor(shifted);
  const CLREG_OF(TapPlace) placed = { 2 * (shifted - below) - 1, (int)below - first - (taps - 1) / 2 };
  return placed;
}

// A sinc's taps pick out the voxel that a point lies on, which a polynomial would do only within rounding.
CLREG_GENERIC
CLREG_INLINE Real
FinishedWeight(Real weight, Real place, int tap, int index, int length, int taps, int edges)
{
  const Real exact = edges != MirroredEdges && place == -1 ? (Real)(tap == (taps - 1) / 2) : weight;
  return edges == ZeroEdges && ((index < 0) | (index >= length)) ? 0 : exact;
}

CLREG_NAMESPACE_END
#endif
