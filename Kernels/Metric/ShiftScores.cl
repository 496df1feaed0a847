#include "Indexing.h"
#include "ShiftScoreMath.h"

// An item's x is its shift, and its y its group, which has the cells from its entry of `starts` to the next.
__kernel void
ScoreShifts(ShiftRule                 rule,
            int                       groups,
            __global const int *      starts,
            __global const EdgeCell * cells,
            __global const float *    moving,
            __global float * restrict scores)
{
  const Extent item = ThisItem();
  const Extent range = { (int)CountOf(rule.shifts), groups, 1 };
  if (!IsBeyond(item, range))
  {
    const int    row = item.x / rule.shifts.x;
    const size_t shift = OffsetOf(rule.size, item.x % rule.shifts.x, row % rule.shifts.y, row / rule.shifts.y);
    float        sum = 0;
    float        variance = 0;
    for (int n = starts[item.y]; n < starts[item.y + 1]; ++n)
    {
      const EdgeCell cell = cells[n];
      MatchCell(&cell, moving + shift, CountOf(rule.size), rule.entries, &sum, &variance);
    }
    scores[2 * OffsetOf(range, item.x, item.y, 0)] = sum;
    scores[2 * OffsetOf(range, item.x, item.y, 0) + 1] = variance;
  }
}
