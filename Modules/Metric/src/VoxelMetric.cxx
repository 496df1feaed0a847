#include "Metric/VoxelMetric.h"

#include "Intensity/Pointwise.h"
#include "Intensity/Statistics.h"

#include <algorithm>

namespace clreg
{
double
MeanOfTerms(const Executor & executor, const Buffer & terms, const Buffer & fixed, Extent size)
{
  const Buffer counted = executor.Allocate(CountOf(size));
  ChangeValues(executor, { fixed, size, {} }, { CLREG_ABOVE, -0.5F }, {}, counted);
  const Summary summary = Summarize(executor, { terms, size, {} }, counted);
  return summary.sum / std::max<double>(summary.count, 1);
}
} // namespace clreg
