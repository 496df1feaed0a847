// Nearest and linear interpolation at a continuous index.
#ifndef clregInterpolationMath_h
#define clregInterpolationMath_h
#include "ChainMath.h"
CLREG_NAMESPACE_BEGIN

// The indices that a buffer holds, both ends included.
CLREG_STRUCT(IndexBox)
{
  Extent first, last;
};

// The eight voxels around a point; the name gives x, y, z.
CLREG_GENERIC
CLREG_STRUCT(Corners)
{
  Real v000, v100, v010, v110, v001, v101, v011, v111;
};

CLREG_GENERIC
CLREG_INLINE int
IsWithin(Real x, int first, int last)
{
  return (x >= (Real)first - (Real)0.5F) & (x < (Real)last + (Real)0.5F);
}

CLREG_GENERIC
CLREG_INLINE int
IsInside(IndexBox box, Real x, Real y, Real z)
{
  return IsWithin(x, box.first.x, box.last.x) & IsWithin(y, box.first.y, box.last.y) &
         IsWithin(z, box.first.z, box.last.z);
}

// Halves go up. Adding 0.5 first would round some values just below a half up too.
CLREG_GENERIC
CLREG_INLINE int
NearestIndex(Real x, int first, int last)
{
  const Real below = Floor(x);
  return (int)Clamp(x - below >= (Real)0.5F ? below + 1 : below, (Real)first, (Real)last) - first;
}

// The lower of two neighbours that both exist, unless the axis has one voxel.
CLREG_GENERIC
CLREG_INLINE Real
LowerNeighbour(Real x, int first, int last)
{
  return AtLeast(AtMost(Floor(x), (Real)(last - 1)), (Real)first);
}

// Constant beyond the edge voxels.
CLREG_GENERIC
CLREG_INLINE Real
FractionFrom(Real lower, Real x)
{
  return Clamp(x - lower, (Real)0, (Real)1);
}

CLREG_GENERIC
CLREG_INLINE Real
Lerp(Real a, Real b, Real t)
{
  return MulAdd(t, b - a, a);
}

// Gives a voxel's own value at its centre, even beside NaN or infinity.
CLREG_GENERIC
CLREG_INLINE Real
ExactLerp(Real a, Real b, Real t)
{
  const Real between = t > 0 ? Lerp(a, b, t) : a;
  return t < 1 ? between : b;
}

CLREG_GENERIC
CLREG_INLINE Real
ExactTrilinear(CLREG_OF(Corners) c, Real x, Real y, Real z)
{
  return ExactLerp(ExactLerp(ExactLerp(c.v000, c.v100, x), ExactLerp(c.v010, c.v110, x), y),
                   ExactLerp(ExactLerp(c.v001, c.v101, x), ExactLerp(c.v011, c.v111, x), y), z);
}

CLREG_GENERIC
CLREG_INLINE Real
Trilinear(CLREG_OF(Corners) c, Real x, Real y, Real z)
{
  return Lerp(Lerp(Lerp(c.v000, c.v100, x), Lerp(c.v010, c.v110, x), y),
              Lerp(Lerp(c.v001, c.v101, x), Lerp(c.v011, c.v111, x), y), z);
}

CLREG_GENERIC
CLREG_STRUCT(ValueAndGradient)
{
  Real value, dx, dy, dz;
};

// Takes unclamped fractions: beyond an edge the value is constant and the gradient 0.
CLREG_GENERIC
CLREG_INLINE
CLREG_OF(ValueAndGradient) TrilinearWithGradient(CLREG_OF(Corners) c, Real x, Real y, Real z)
{
  const Real tx = FractionFrom((Real)0, x);
  const Real ty = FractionFrom((Real)0, y);
  const Real tz = FractionFrom((Real)0, z);
  const Real v00 = Lerp(c.v000, c.v100, tx);
  const Real v10 = Lerp(c.v010, c.v110, tx);
  const Real v01 = Lerp(c.v001, c.v101, tx);
  const Real v11 = Lerp(c.v011, c.v111, tx);
  const Real v0 = Lerp(v00, v10, ty);
  const Real v1 = Lerp(v01, v11, ty);
  const Real dx = Lerp(Lerp(c.v100 - c.v000, c.v110 - c.v010, ty), Lerp(c.v101 - c.v001, c.v111 - c.v011, ty), tz);

  CLREG_OF(ValueAndGradient) sample;
  sample.value = Lerp(v0, v1, tz);
  sample.dx = tx == x ? dx : 0;
  sample.dy = ty == y ? Lerp(v10 - v00, v11 - v01, tz) : 0;
  sample.dz = tz == z ? v1 - v0 : 0;
  return sample;
}

CLREG_INLINE IndexBox
WholeBox(Extent size)
{
  const IndexBox box = { { 0, 0, 0 }, { size.x - 1, size.y - 1, size.z - 1 } };
  return box;
}

// Whether a point is in the image and, where there is one, in its mask.
CLREG_INLINE int
IsCovered(CLREG_GLOBAL const float * mask, Extent size, float x, float y, float z)
{
  const int inside = IsInside(WholeBox(size), x, y, z);
  if (!inside || !mask)
  {
    return inside;
  }
  const int row = NearestIndex(z, 0, size.z - 1) * size.y + NearestIndex(y, 0, size.y - 1);
  return mask[row * size.x + NearestIndex(x, 0, size.x - 1)] > 0;
}

CLREG_NAMESPACE_END
#endif
