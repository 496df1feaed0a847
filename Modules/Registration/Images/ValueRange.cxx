#include "Images/ValueRange.h"

#include "Intensity/Pointwise.h"

namespace clreg
{
namespace
{
constexpr double OutlierShare = 0.002;
constexpr double AirInHounsfieldUnits = -1024;

// The bulk is what nine in ten voxels stay below. Fat under a surface coil reaches four times as high.
constexpr double BeyondBulkShare = 0.1;
constexpr double HotSpotFactor = 5; // Over the bulk.
constexpr double KeptFactor = 2;    // Likewise, of what is kept beside a hot spot.

constexpr double BrightGroundShare = 0.3;
constexpr double TopOfRange = 0.85;

// Scanners fill what lies outside their field of view with a value far below air's, and leave a gap between the two.
bool
IsPaddedCT(const Executor & executor, const Volume & image, Interval range)
{
  if (range.low > -1400)
  {
    return false;
  }
  const std::vector<Unsigned> hundreds = CountBins(executor, image, {}, { -1500, -800 }, 7);
  const double                gap = hundreds[1] + hundreds[2] + hundreds[3];
  const double                air = hundreds[4] + hundreds[5];
  return range.high > -800 && air > 4 * gap && air > 0.01 * static_cast<double>(CountOf(image.size));
}

Interval
RangeOf(const Executor & executor, const Volume & image, const Buffer & mask, const Summary & summary)
{
  Interval range = RobustRange(executor, image, mask, summary, OutlierShare);
  range.low = IsPaddedCT(executor, image, range) ? AirInHounsfieldUnits : range.low;
  return range;
}

} // namespace

ValueRange
ValueRangeOf(const Executor & executor, const Volume & image, const Buffer & mask, const Summary & summary)
{
  ValueRange values{ RangeOf(executor, image, mask, summary), 0, {}, {} };
  Interval & range = values.range;
  values.darkGround = range.low;
  Buffer  content = mask;
  Summary ofContent = summary;
  if (range.low == summary.minimum)
  {
    // Padding far below the data would squeeze it all into one bin, so such a gap is cut to the data's own width.
    content = executor.Allocate(CountOf(image.size));
    ChangeValues(executor, image, { CLREG_ABOVE, summary.minimum }, mask, content);
    ofContent = Summarize(executor, image, content);
    const Interval data = RobustRange(executor, image, content, ofContent, OutlierShare);
    const double   width = data.high - data.low;
    range = width > 0 && data.low - range.low > width ? Interval{ data.low - width, data.high } : range;
  }

  const double width = range.high - range.low;
  const double bulk = RobustRange(executor, image, content, ofContent, BeyondBulkShare).high - range.low;
  if (bulk > 0 && width > HotSpotFactor * bulk)
  {
    values.hotAbove = range.low + KeptFactor * bulk;
  }
  // With less content the percentile below is the lowest value, which RobustRange takes many passes to close in on.
  if (range.low >= 0 && bulk > TopOfRange * width && ofContent.count > BrightGroundShare * summary.count)
  {
    const double upper = RobustRange(executor, image, mask, summary, BrightGroundShare).high - range.low;
    values.brightGround = upper > TopOfRange * width ? std::optional(range.low + (upper + bulk) / 2) : std::nullopt;
  }
  return values;
}
} // namespace clreg
