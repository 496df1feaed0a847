// An exact Euclidean distance transform, one axis at a time (Maurer, Qi and Raghavan 2003). Values are squared
// millimetres. The two dense passes run along y and z, so that neighbouring work-items read neighbouring voxels. The
// pass along x visits only the voxels that are asked for.
#ifndef clregDistanceTransformMath_h
#define clregDistanceTransformMath_h
#include "Voxel.h"
CLREG_NAMESPACE_BEGIN

#define CLREG_NO_SITE 1e30F // The value along a line that has no site.

CLREG_INLINE void
MarkSiteAt(Voxel site, CLREG_GLOBAL const int * offsets, CLREG_GLOBAL float * values)
{
  values[offsets[site.offset]] = 1;
}

// `line` has one row. The values are 1 at the sites, and 0 elsewhere.
CLREG_INLINE void
SweepAlongYAt(Voxel line, int length, float spacing, CLREG_GLOBAL float * values)
{
  CLREG_GLOBAL float * own = values + (Offset)line.at.z * length * line.size.x + line.at.x;
  const Offset         stride = line.size.x;
  float                steps = CLREG_NO_SITE;
  for (int y = 0; y < length; ++y)
  {
    steps = own[y * stride] != 0 ? 0 : steps + 1;
    own[y * stride] = steps;
  }
  for (int y = length - 1; y >= 0; --y)
  {
    steps = AtMost(own[y * stride], steps + 1);
    own[y * stride] = steps < CLREG_NO_SITE ? steps * spacing * steps * spacing : CLREG_NO_SITE;
  }
}

CLREG_INLINE float
ParabolaAt(int place, int site, float value, float squaredSpacing)
{
  return value + squaredSpacing * (float)(place - site) * (float)(place - site);
}

// `line` has one slice. Each voxel is the foot of a parabola, and `stack` lists those that form the lower envelope.
CLREG_INLINE void
LowerEnvelopeAlongZAt(Voxel                      line,
                      int                        length,
                      float                      spacing,
                      CLREG_GLOBAL const float * values,
                      CLREG_GLOBAL int *         stack,
                      CLREG_GLOBAL float *       envelope)
{
  const Offset               stride = (Offset)line.size.x * line.size.y;
  const float                square = spacing * spacing;
  CLREG_GLOBAL const float * own = values + line.offset;
  CLREG_GLOBAL int *         sites = stack + line.offset;
  int                        count = 0;
  for (int z = 0; z < length; ++z)
  {
    const float value = own[z * stride];
    if (value < CLREG_NO_SITE)
    {
      for (; count > 1; --count)
      {
        const int   first = sites[(count - 2) * stride];
        const int   middle = sites[(count - 1) * stride];
        const float a = (float)(middle - first);
        const float b = (float)(z - middle);
        if ((a + b) * own[middle * stride] - b * own[first * stride] - a * value <= square * a * b * (a + b))
        {
          break;
        }
      }
      sites[count++ * stride] = z;
    }
  }
  int nearest = 0;
  for (int z = 0; z < length; ++z)
  {
    float lowest = CLREG_NO_SITE;
    for (int next = nearest; next < count; ++next)
    {
      const int   site = sites[next * stride];
      const float height = ParabolaAt(z, site, own[site * stride], square);
      if (height > lowest)
      {
        break;
      }
      lowest = height;
      nearest = next;
    }
    envelope[line.offset + z * stride] = lowest;
  }
}

// The search along the row ends where no voxel farther out could be nearer.
CLREG_INLINE void
SearchAlongXAt(Voxel                      query,
               int                        length,
               float                      spacing,
               CLREG_GLOBAL const int *   offsets,
               CLREG_GLOBAL const float * envelope,
               CLREG_GLOBAL float *       distances)
{
  const int   offset = offsets[query.offset];
  const int   x = offset % length;
  const float square = spacing * spacing;
  float       lowest = envelope[offset];
  for (int step = 1; step < length && ParabolaAt(step, 0, 0, square) < lowest; ++step)
  {
    const float before = step <= x ? envelope[offset - step] : CLREG_NO_SITE;
    const float after = x + step < length ? envelope[offset + step] : CLREG_NO_SITE;
    lowest = AtMost(ParabolaAt(step, 0, AtMost(before, after), square), lowest);
  }
  distances[query.offset] = Sqrt(lowest);
}

CLREG_NAMESPACE_END
#endif
