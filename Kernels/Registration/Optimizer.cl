#include "Indexing.h"
#include "OptimizerMath.h"

#define LANES 16 // Interleaved sums for each entry of the gradient.

// A group's y is its pose. Also writes the map from samples to moving indices that the metric uses next.
__kernel void
StepPoses(__global const float * partials, int blocks, PoseStep step, __global Pose * poses, __global PointMap * maps)
{
  __local float lanes[LANES * 12];
  const int     index = ThisGroup().y;
  FOR_EACH_IN_GROUP(lane, LANES * 12)
  {
    float sum = 0;
    for (int n = lane; n < blocks * 12; n += LANES * 12)
    {
      sum += partials[index * blocks * 12 + n];
    }
    lanes[lane] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0)
  {
    PointMap gradient = { { 0 } };
    for (int lane = 0; lane < LANES; ++lane)
    {
      CLREG_UNROLL
      for (int entry = 0; entry < 12; ++entry)
      {
        gradient.m[entry] += lanes[lane * 12 + entry];
      }
    }
    Pose pose = poses[index];
    AdvancePose(&step, &pose, &gradient);
    poses[index] = pose;
    maps[index] = ComposeMaps(&step.toIndex, &pose.map);
  }
}
