#pragma once

#include "Compute/Executor.h"
#include "Compute/Volume.h"
#include "IntensityMath.h"

// All of these count only finite voxels, and only those inside the mask if there is one.
namespace clreg
{
struct Interval
{
  double low = 0;
  double high = 0;
};

Summary
Summarize(const Executor & executor, const Volume & volume, const Buffer & mask);

/** Values beyond the range fall in the end bins. */
std::vector<Unsigned>
CountBins(const Executor & executor, const Volume & volume, const Buffer & mask, Interval range, int bins);

/** The range without this share of the voxels at each end, to about a hundredth of its width. Outliers of any size
 * leave it alone. Where the rest of the voxels are all alike, it is the whole range. */
Interval
RobustRange(
  const Executor & executor, const Volume & volume, const Buffer & mask, const Summary & summary, double share);
} // namespace clreg
