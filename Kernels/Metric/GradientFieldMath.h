// Normalised gradient fields (Haber and Modersitzki 2006). An image's normal is g / sqrt(|g|^2 + e^2), for its gradient
// g and its mean gradient e. Two normals score their squared product, less what it is by chance. Gradients are those of
// a quadratic B-spline over the voxels, which has the second derivatives that a fit needs.
#ifndef clregGradientFieldMath_h
#define clregGradientFieldMath_h
#include "ChainMath.h"
#include "InformationMath.h"
#include "Voxel.h"
CLREG_NAMESPACE_BEGIN

#define CLREG_MATCH_SUMS 14 // The derivatives by a map's twelve entries, the score and the count.

CLREG_STRUCT(GradientRule)
{
  Extent size;
  float  perSpacing[3];
  float  floorSquare; // e^2.
  float  chance;      // One over the dimension.
};

CLREG_STRUCT(QuadraticTaps)
{
  int   centre, stride;
  float weights[3], slopes[3];
  float isInside;
};

// Along an axis of under three voxels, nothing changes.
CLREG_INLINE QuadraticTaps
QuadraticTapsAt(float position, int size, int stride)
{
  const float         margin = size > 2 ? 1.0F : 0.0F;
  const float         centre = Clamp(Floor(position + 0.5F), margin, (float)(size - 1) - margin);
  const float         t = Clamp(position - centre, -0.5F, 0.5F);
  const QuadraticTaps taps = { (int)centre * stride,
                               size > 2 ? stride : 0,
                               { 0.5F * (0.5F - t) * (0.5F - t), 0.75F - t * t, 0.5F * (0.5F + t) * (0.5F + t) },
                               { t - 0.5F, -2 * t, t + 0.5F },
                               Abs(position - centre) <= 0.5F ? 1.0F : 0.0F };
  return taps;
}

// By voxel indices.
CLREG_STRUCT(Derivatives)
{
  float first[3];
  float xx, yy, zz, xy, yz, zx;
  float counts; // 0 if a voxel that it needs is beyond the image or left out.
};

// `slices` is 3, or 1 for an image of one slice.
CLREG_INLINE Derivatives
DerivativesAt(CLREG_GLOBAL const float * image, Extent size, int slices, float x, float y, float z)
{
  const QuadraticTaps a = QuadraticTapsAt(x, size.x, 1);
  const QuadraticTaps b = QuadraticTapsAt(y, size.y, size.x);
  const QuadraticTaps c = QuadraticTapsAt(z, size.z, size.x * size.y);
  Derivatives         sums = { { 0, 0, 0 }, 0, 0, 0, 0, 0, 0, 0 };
  float               lowest = 0;
  CLREG_UNROLL
  for (int k = 0; k < slices; ++k)
  {
    float plane[6] = { 0, 0, 0, 0, 0, 0 }; // The value, and its derivatives by x, y, xx, yy and xy.
    CLREG_UNROLL
    for (int j = 0; j < 3; ++j)
    {
      const int   n = a.centre + b.centre + c.centre + (j - 1) * b.stride + (k - 1) * c.stride;
      const float before = image[n - a.stride];
      const float own = image[n];
      const float after = image[n + a.stride];
      const float value = a.weights[0] * before + a.weights[1] * own + a.weights[2] * after;
      const float slope = a.slopes[0] * (before - own) + a.slopes[2] * (after - own);
      lowest = AtMost(AtMost(lowest, own), AtMost(before, after));
      plane[0] += b.weights[j] * value;
      plane[1] += b.weights[j] * slope;
      plane[2] += b.slopes[j] * value;
      plane[3] += b.weights[j] * (before + after - 2 * own);
      plane[4] += j == 1 ? -2 * value : value;
      plane[5] += b.slopes[j] * slope;
    }
    const float weight = slices > 1 ? c.weights[k] : 1;
    const float slope = slices > 1 ? c.slopes[k] : 0;
    sums.first[0] += weight * plane[1];
    sums.first[1] += weight * plane[2];
    sums.first[2] += slope * plane[0];
    sums.xx += weight * plane[3];
    sums.yy += weight * plane[4];
    sums.zz += slices == 1 ? 0 : (k == 1 ? -2 * plane[0] : plane[0]);
    sums.xy += weight * plane[5];
    sums.yz += slope * plane[2];
    sums.zx += slope * plane[1];
  }
  sums.counts = lowest > CLREG_LEFT_OUT / 2 ? a.isInside * b.isInside * c.isInside : 0;
  return sums;
}

CLREG_INLINE float
Dot3(const float * a, const float * b)
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

CLREG_INLINE void
MarkLeftOutAt(Voxel                      voxel,
              CLREG_GLOBAL const float * image,
              CLREG_GLOBAL const float * mask,
              CLREG_GLOBAL float *       marked)
{
  marked[voxel.offset] = mask[voxel.offset] > 0 ? image[voxel.offset] : CLREG_LEFT_OUT;
}

CLREG_INLINE Derivatives
DerivativesAtSample(CLREG_GLOBAL const float * image, Extent size, const Lattice * lattice, int sample)
{
  return DerivativesAt(image, size, 3, SamplePosition(lattice, sample, 0), SamplePosition(lattice, sample, 1),
                       SamplePosition(lattice, sample, 2));
}

// The length of the gradient at a sample, and whether it counts.
CLREG_INLINE Summands
GradientLengthAt(Voxel sample, GradientRule rule, Lattice lattice, CLREG_GLOBAL const float * image)
{
  const Derivatives at = DerivativesAtSample(image, rule.size, &lattice, sample.offset);
  const float       g[3] = { at.first[0] * rule.perSpacing[0], at.first[1] * rule.perSpacing[1],
                             at.first[2] * rule.perSpacing[2] };
  return SummandsOf(at.counts * Sqrt(Dot3(g, g)), at.counts, 0);
}

// Writes three planes. `toFrame` takes a gradient by indices into the samples' frame, and its length is kept.
CLREG_INLINE void
DrawNormalAt(Voxel        sample,
             GradientRule rule,
             Lattice      lattice,
             CLREG_OF_FLOAT(PointMap) toFrame,
             CLREG_GLOBAL const float * image,
             CLREG_GLOBAL float *       normals)
{
  const Derivatives at = DerivativesAtSample(image, rule.size, &lattice, sample.offset);
  const float       g[3] = { at.first[0] * rule.perSpacing[0], at.first[1] * rule.perSpacing[1],
                             at.first[2] * rule.perSpacing[2] };
  const float turned[3] = { Dot3(toFrame.m, at.first), Dot3(toFrame.m + 4, at.first), Dot3(toFrame.m + 8, at.first) };
  const float scale = at.counts * Sqrt(Dot3(g, g) / (Dot3(g, g) + rule.floorSquare) / (Dot3(turned, turned) + 1e-30F));
  CLREG_UNROLL
  for (int axis = 0; axis < 3; ++axis)
  {
    normals[axis * sample.size.x + sample.offset] = scale * turned[axis];
  }
}

// The inverse transpose of the map's matrix in millimetres, by rows. It takes normals where the map takes points.
CLREG_STRUCT(NormalMap)
{
  float m[9];
};

CLREG_INLINE NormalMap
NormalMapOf(const CLREG_OF_FLOAT(PointMap) * map, const GradientRule * rule)
{
  NormalMap normal;
  CLREG_UNROLL
  for (int entry = 0; entry < 9; ++entry)
  {
    const int row = (entry / 3 + 1) % 3 * 4;
    const int nextRow = (entry / 3 + 2) % 3 * 4;
    const int column = (entry + 1) % 3;
    const int nextColumn = (entry + 2) % 3;
    normal.m[entry] =
      map->m[row + column] * map->m[nextRow + nextColumn] - map->m[row + nextColumn] * map->m[nextRow + column];
  }
  const float perDeterminant = 1 / Dot3(map->m, normal.m);
  CLREG_UNROLL
  for (int entry = 0; entry < 9; ++entry)
  {
    normal.m[entry] *= perDeterminant * rule->perSpacing[entry / 3];
  }
  return normal;
}

// Adds one sample to CLREG_MATCH_SUMS sums that lie `apart`. The planes of `point` and `normal` lie `plane` apart.
CLREG_INLINE void
MatchNormals(const GradientRule * rule,
             int                  slices,
             const CLREG_OF_FLOAT(PointMap) * map,
             const NormalMap *          turn,
             CLREG_GLOBAL const float * point,
             CLREG_GLOBAL const float * normal,
             Offset                     plane,
             CLREG_GLOBAL const float * moving,
             float *                    sums,
             Offset                     apart)
{
  const float       p[3] = { point[0], point[plane], point[2 * plane] };
  const float       n[3] = { normal[0], normal[plane], normal[2 * plane] };
  const Derivatives at = DerivativesAt(moving, rule->size, slices, Dot3(map->m, p) + map->m[3],
                                       Dot3(map->m + 4, p) + map->m[7], Dot3(map->m + 8, p) + map->m[11]);
  const float       g[3] = { at.first[0] * rule->perSpacing[0], at.first[1] * rule->perSpacing[1],
                             at.first[2] * rule->perSpacing[2] };
  const float       m[3] = { Dot3(turn->m, n), Dot3(turn->m + 3, n), Dot3(turn->m + 6, n) };
  const float       product = Dot3(m, g);
  const float       along = product / (Dot3(m, m) + 1e-20F);
  const float       perSquare = 1 / (Dot3(g, g) + rule->floorSquare);
  const float       weight = at.counts * Dot3(n, n) * perSquare;
  const float       excess = along * product - rule->chance * Dot3(g, g);

  float byGradient[3];
  float byNormal[3];
  CLREG_UNROLL
  for (int axis = 0; axis < 3; ++axis)
  {
    byGradient[axis] =
      2 * weight * (along * m[axis] - (rule->chance + excess * perSquare) * g[axis]) * rule->perSpacing[axis];
    byNormal[axis] = 2 * weight * along * (g[axis] - along * m[axis]);
  }
  const float byPlace[3] = { at.xx * byGradient[0] + at.xy * byGradient[1] + at.zx * byGradient[2],
                             at.xy * byGradient[0] + at.yy * byGradient[1] + at.yz * byGradient[2],
                             at.zx * byGradient[0] + at.yz * byGradient[1] + at.zz * byGradient[2] };
  CLREG_UNROLL
  for (int column = 0; column < 3; ++column)
  {
    const float back =
      turn->m[column] * byNormal[0] + turn->m[column + 3] * byNormal[1] + turn->m[column + 6] * byNormal[2];
    CLREG_UNROLL
    for (int row = 0; row < 3; ++row)
    {
      sums[(4 * row + column) * apart] += byPlace[row] * p[column] - m[row] / rule->perSpacing[row] * back;
    }
    sums[(4 * column + 3) * apart] += byPlace[column];
  }
  sums[12 * apart] += weight * excess;
  sums[13 * apart] += point[3 * plane] >= 0 ? at.counts : 0;
}

CLREG_NAMESPACE_END
#endif
