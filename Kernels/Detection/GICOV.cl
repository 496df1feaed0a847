// Gradients, scores and peaks of float images in DIMENSION 2 or 3.
#include "Indexing.h"
#include "RingMath.h"

#if DIMENSION == 2
typedef float2 Gradient;
#  define GRADIENT(x, y, z) (Gradient)(x, y)
#  define OUTWARD(gradient, sample) ((gradient).x * (sample).x + (gradient).y * (sample).y)
#else
typedef float4 Gradient;
#  define GRADIENT(x, y, z) (Gradient)(x, y, z, 0)
#  define OUTWARD(gradient, sample) ((gradient).x * (sample).x + (gradient).y * (sample).y + (gradient).z * (sample).z)
#endif

__kernel void
Differentiate(__global const float * restrict image,
              Extent size,
              float4 perStep,
              __global Gradient * restrict gradients,
              __global float * restrict lengths)
{
  const Extent at = ThisItem();
  if (IsBeyond(at, size))
  {
    return;
  }
  const size_t n = OffsetOf(size, at.x, at.y, at.z);
  const float  x = DerivativeAlong(image + n, 1, at.x, size.x, perStep.x);
  const float  y = DerivativeAlong(image + n, size.x, at.y, size.y, perStep.y);
  const float  z = DerivativeAlong(image + n, size.x * size.y, at.z, size.z, perStep.z);
  gradients[n] = GRADIENT(x, y, z);
  if (lengths)
  {
    lengths[n] = sqrt(x * x + y * y + z * z);
  }
}

CLREG_INLINE int
IsNearEdge(Extent at, Extent size, Extent distance)
{
  return at.x < distance.x || at.y < distance.y || at.z < distance.z || at.x >= size.x - distance.x ||
         at.y >= size.y - distance.y || at.z >= size.z - distance.z;
}

// `samples` are RingSamples, and `steps` their offsets along each axis.
__kernel void
Score(__global const Gradient * restrict gradients,
      Extent size,
      __global const int4 * restrict samples,
      __global const Extent * restrict steps,
      Scoring scoring,
      __global float * restrict scores,
      __global float * restrict radii,
      __global float * restrict strengths)
{
  const Extent at = ThisItem();
  if (IsBeyond(at, size))
  {
    return;
  }
  const size_t n = OffsetOf(size, at.x, at.y, at.z);
  const Extent margin = { scoring.margin, scoring.margin, 0 };
  const int    rings = IsNearEdge(at, size, margin) ? 0 : scoring.rings;
  const int    isNearEdge = IsNearEdge(at, size, scoring.reach);
  float        best = 0;
  float        radius = 0;
  gradients += n;
  for (int ring = 0; ring < rings; ++ring, samples += scoring.samples, steps += scoring.samples)
  {
    float sum = 0;
    float squares = 0;
    int   count = scoring.samples;
#define ADD_SAMPLE(k)                                            \
  const int4     sample = samples[k];                            \
  const Gradient gradient = gradients[sample.w];                 \
  const float    outward = OUTWARD(gradient, as_float4(sample)); \
  sum += outward;                                                \
  squares += outward * outward
    if (isNearEdge)
    {
      for (int k = 0; k < scoring.samples; ++k)
      {
        const Extent to = { at.x + steps[k].x, at.y + steps[k].y, at.z + steps[k].z };
        if ((to.x | to.y | to.z) < 0 || IsBeyond(to, size))
        {
          --count;
          continue;
        }
        ADD_SAMPLE(k);
      }
    }
    else
    {
#pragma unroll 6
      for (int k = 0; k < scoring.samples; ++k)
      {
        ADD_SAMPLE(k);
      }
    }
    const float score = RingScore(sum, squares, count, scoring);
    radius = fabs(score) > fabs(best) ? scoring.firstRadius + ring * scoring.radiusStep : radius;
    best = fabs(score) > fabs(best) ? score : best;
  }
  scores[n] = best;
  radii[n] = radius;
  if (strengths)
  {
    strengths[n] = StrengthOf(best, scoring);
  }
}

// Counts every peak, and keeps in any order those that fit.
__kernel void
CollectPeaks(__global const float * strengths,
             __global const float * dilated,
             __global const float * scores,
             __global const float * radii,
             int                    count,
             float                  threshold,
             __global int *         found,
             __global Peak *        peaks,
             int                    capacity)
{
  const size_t n = get_global_id(0);
  if (n < (size_t)count && strengths[n] > threshold && strengths[n] == dilated[n])
  {
    const int  slot = atomic_inc(found);
    const Peak peak = { (int)n, scores[n], radii[n] };
    if (slot < capacity)
    {
      peaks[slot] = peak;
    }
  }
}
