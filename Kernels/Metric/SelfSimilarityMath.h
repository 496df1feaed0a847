// MIND-SSC (Heinrich et al. 2013). A voxel's descriptor says how alike the patches around its six neighbours are, for
// the 12 pairs that are not opposite: exp(-distance / mean distance). The metric is minus the sum over voxels of the
// mean squared difference between the fixed and the warped image's descriptors, and the passes after CLREG_COMPARE take
// its derivative back to the warped values. Patches have the weights (1, 2, 1) / 4 along each axis.
#ifndef clregSelfSimilarityMath_h
#define clregSelfSimilarityMath_h
#include "Portable.h"
CLREG_NAMESPACE_BEGIN

#define CLREG_PAIRS 12
#define CLREG_DISTANCE_FLOOR 1e-4F // Keeps flat regions from being described by their rounding errors.

#define CLREG_SQUARE_DIFFERENCES 0
#define CLREG_BLUR_X 1
#define CLREG_BLUR_Y 2
#define CLREG_BLUR_Z 3
#define CLREG_DESCRIBE 4
#define CLREG_COMPARE 5
#define CLREG_TO_NEIGHBOURS 6
#define CLREG_FROM_NEIGHBOURS 7

CLREG_STRUCT(Neighbourhood)
{
  int to[6];    // Offsets to the voxels before and after along x, y and z; 0 at an edge.
  int isInside; // Of no edge. An axis of one or two voxels has no edges, and no neighbours.
};

CLREG_INLINE Neighbourhood
NeighbourhoodOf(Extent size, int x, int y, int z)
{
  const Extent        step = { size.x > 2 ? 1 : 0, size.y > 2 ? size.x : 0, size.z > 2 ? size.x * size.y : 0 };
  const Neighbourhood around = { { x > 0 ? -step.x : 0, x + 1 < size.x ? step.x : 0, y > 0 ? -step.y : 0,
                                   y + 1 < size.y ? step.y : 0, z > 0 ? -step.z : 0, z + 1 < size.z ? step.z : 0 },
                                 (size.x <= 2 || (x > 0 && x + 1 < size.x)) &&
                                   (size.y <= 2 || (y > 0 && y + 1 < size.y)) &&
                                   (size.z <= 2 || (z > 0 && z + 1 < size.z)) };
  return around;
}

CLREG_INLINE int
FirstOfPair(int pair)
{
  return pair / 4 * 2 + pair % 2;
}

CLREG_INLINE int
SecondOfPair(int pair)
{
  return (pair / 4 + 1) % 3 * 2 + pair / 2 % 2;
}

// 1 where a voxel and all its neighbours count, else 0.
CLREG_INLINE float
WeightOf(CLREG_GLOBAL const float * fixed, const Neighbourhood * around)
{
  float lowest = around->isInside ? fixed[0] : -1;
  CLREG_UNROLL
  for (int side = 0; side < 6; ++side)
  {
    lowest = AtMost(lowest, fixed[around->to[side]]);
  }
  return lowest >= 0 ? 1.0F : 0.0F;
}

// exp(-x) to 1e-5 for x up to 12, in operations that vectorise.
CLREG_INLINE float
Decay(float x)
{
  const float t = x * (1.0F / 16);
  float       power = 1 - t * (1 - t * (0.5F - t * (1.0F / 6 - t * (1.0F / 24))));
  power *= power;
  power *= power;
  power *= power;
  return power * power;
}

CLREG_INLINE float
InverseMeanDistance(CLREG_GLOBAL const float * distances, Offset plane)
{
  float sum = 0;
  CLREG_UNROLL
  for (int pair = 0; pair < CLREG_PAIRS; ++pair)
  {
    sum += distances[pair * plane];
  }
  return 1 / (sum * (1.0F / CLREG_PAIRS) + CLREG_DISTANCE_FLOOR);
}

// Writes the derivatives by the distances, and returns the voxel's term of the metric.
CLREG_INLINE float
CompareDescriptors(CLREG_GLOBAL const float * distances,
                   CLREG_GLOBAL const float * described,
                   Offset                     plane,
                   float                      weight,
                   CLREG_GLOBAL float *       derivatives)
{
  const float scale = InverseMeanDistance(distances, plane);
  float       direct[CLREG_PAIRS];
  float       throughMean = 0;
  float       squares = 0;
  CLREG_UNROLL
  for (int pair = 0; pair < CLREG_PAIRS; ++pair)
  {
    const float ratio = distances[pair * plane] * scale;
    const float descriptor = Decay(ratio);
    const float difference = descriptor - described[pair * plane];
    direct[pair] = difference * descriptor;
    throughMean += direct[pair] * ratio;
    squares += difference * difference;
  }
  CLREG_UNROLL
  for (int pair = 0; pair < CLREG_PAIRS; ++pair)
  {
    derivatives[pair * plane] =
      weight * scale * (2.0F / CLREG_PAIRS) * (direct[pair] - throughMean * (1.0F / CLREG_PAIRS));
  }
  return -weight * squares * (1.0F / CLREG_PAIRS);
}

CLREG_INLINE void
SpreadToNeighbours(CLREG_GLOBAL const float * derivatives,
                   CLREG_GLOBAL const float * image,
                   const Neighbourhood *      around,
                   Offset                     plane,
                   float                      weight,
                   CLREG_GLOBAL float *       shares)
{
  float sums[6] = { 0, 0, 0, 0, 0, 0 };
  CLREG_UNROLL
  for (int pair = 0; pair < CLREG_PAIRS; ++pair)
  {
    const float share =
      derivatives[pair * plane] * (image[around->to[FirstOfPair(pair)]] - image[around->to[SecondOfPair(pair)]]);
    sums[FirstOfPair(pair)] += share;
    sums[SecondOfPair(pair)] -= share;
  }
  CLREG_UNROLL
  for (int side = 0; side < 6; ++side)
  {
    shares[side * plane] = 2 * weight * sums[side];
  }
}

// Every pointer is at the voxel. `extra` is the image for the passes that take differences, and the fixed descriptors
// for CLREG_COMPARE, which writes the metric's term after its 12 planes.
CLREG_INLINE void
SelfSimilarityPass(int                        pass,
                   CLREG_GLOBAL const float * fixed,
                   CLREG_GLOBAL const float * input,
                   CLREG_GLOBAL const float * extra,
                   const Neighbourhood *      around,
                   Offset                     plane,
                   CLREG_GLOBAL float *       output)
{
  if (pass == CLREG_SQUARE_DIFFERENCES)
  {
    const float weight = WeightOf(fixed, around);
    CLREG_UNROLL
    for (int pair = 0; pair < CLREG_PAIRS; ++pair)
    {
      const float difference = extra[around->to[FirstOfPair(pair)]] - extra[around->to[SecondOfPair(pair)]];
      output[pair * plane] = weight * difference * difference;
    }
  }
  else if (pass <= CLREG_BLUR_Z)
  {
    const int side = 2 * (pass - CLREG_BLUR_X);
    output[0] = 0.5F * input[0] + 0.25F * (input[around->to[side]] + input[around->to[side + 1]]);
  }
  else if (pass == CLREG_DESCRIBE)
  {
    const float scale = InverseMeanDistance(input, plane);
    CLREG_UNROLL
    for (int pair = 0; pair < CLREG_PAIRS; ++pair)
    {
      output[pair * plane] = Decay(input[pair * plane] * scale);
    }
  }
  else if (pass == CLREG_COMPARE)
  {
    output[CLREG_PAIRS * plane] = CompareDescriptors(input, extra, plane, WeightOf(fixed, around), output);
  }
  else if (pass == CLREG_TO_NEIGHBOURS)
  {
    SpreadToNeighbours(input, extra, around, plane, WeightOf(fixed, around), output);
  }
  else
  {
    // At an edge the offset leads to the voxel itself, whose shares are 0.
    float sum = 0;
    CLREG_UNROLL
    for (int side = 0; side < 6; ++side)
    {
      sum += input[side * plane + around->to[side ^ 1]];
    }
    output[0] = sum;
  }
}

// The blurs take each plane by itself.
CLREG_INLINE int
PlanesOfPass(int pass)
{
  return pass >= CLREG_BLUR_X && pass <= CLREG_BLUR_Z ? CLREG_PAIRS : 1;
}

CLREG_NAMESPACE_END
#endif
