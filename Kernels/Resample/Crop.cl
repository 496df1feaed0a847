// Crops of images of CHANNELS of PIXEL, stacked along z.
#pragma OPENCL FP_CONTRACT OFF
#include "CropMath.h"
#include "Indexing.h"

#define TILE_WIDTH 64 // CropTile in Crop.cxx
#define TILE_HEIGHT 32

// A group takes a tile of one slice, and finds the taps of its columns and rows once.
__kernel void
Crop(__global const PIXEL * restrict images,
     __global const CropPlan * restrict plans,
     __global float * restrict output,
     Extent size,
     int    nearestShift,
     int    clamps,
     float  outside)
{
  __local CropTaps          taps[TILE_WIDTH + TILE_HEIGHT + 1];
  const int                 slice = ThisGroup().x / ((size.x - 1) / TILE_WIDTH + 1);
  const int                 left = ThisGroup().x % ((size.x - 1) / TILE_WIDTH + 1) * TILE_WIDTH;
  const int                 top = ThisGroup().y * TILE_HEIGHT;
  __global const CropPlan * plan = plans + slice / size.z;
  FOR_EACH_IN_GROUP(n, TILE_WIDTH + TILE_HEIGHT + 1)
  {
    const int axis = n < TILE_WIDTH ? 0 : n < TILE_WIDTH + TILE_HEIGHT ? 1 : 2;
    const int at = axis == 0   ? min(left + n, size.x - 1)
                   : axis == 1 ? min(top + n - TILE_WIDTH, size.y - 1)
                               : slice % size.z;
    taps[n] = CropTapsOf(axis == 0 ? plan->x : axis == 1 ? plan->y : plan->z, at, nearestShift, clamps);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const Extent imageSize = { plan->x.size, plan->y.size, plan->z.size };
  images += plan->image * CHANNELS;
  output += OffsetOf(size, left, top, slice) * CHANNELS;
  FOR_EACH_IN_GROUP(n, TILE_WIDTH * min(TILE_HEIGHT, size.y - top))
  {
    const int x = (uint)n % TILE_WIDTH;
    const int y = (uint)n / TILE_WIDTH;
    for (int channel = 0; channel < CHANNELS && left + x < size.x; ++channel)
    {
      output[(y * size.x + x) * CHANNELS + channel] = CropValue(
        images + channel, imageSize, CHANNELS, taps[x], taps[TILE_WIDTH + y], taps[TILE_WIDTH + TILE_HEIGHT], outside);
    }
  }
}
