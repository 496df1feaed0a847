#include "Indexing.h"

__kernel void
AddWeighted(__global float * sum, float kept, __global const float * addend, float weight, int count)
{
  const int n = get_global_id(0);
  if (n < count)
  {
    sum[n] = kept * sum[n] + weight * addend[n];
  }
}
