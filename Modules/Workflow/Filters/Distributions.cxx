#include "Workflow/Distributions.h"

#include "clregErrors.h"
#include "clregHistogram.h"
#include "clregMatching.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clreg
{
namespace
{
// The lowest value, the first that counts, the quantiles, and the highest value.
std::vector<double>
KnotsOf(const Census & census, const QuantileSettings & settings)
{
  const Spread spread = census.SpreadOf(0);
  if (spread.count == 0)
  {
    throw InputError("an image has no finite pixels");
  }
  const double threshold = settings.startsAtMean ? std::min(spread.mean, spread.high) : spread.low;
  BinEdges     bins = BinEdges::Even(threshold, spread.high, settings.bins);
  // ITK finds the edges in float.
  const float width =
    (static_cast<float>(spread.high) - static_cast<float>(threshold)) / static_cast<float>(settings.bins);
  for (std::size_t bin = 0; bin < settings.bins && std::isnormal(width); ++bin)
  {
    bins.starts[bin] = std::min(threshold + static_cast<float>(bin) * width, spread.high);
  }
  const std::vector<std::uint32_t> counts = census.Count({ bins });
  std::vector<double>              below{ 0 };
  std::inclusive_scan(counts.begin(), counts.end(), std::back_inserter(below), std::plus(), 0.0);
  std::vector<double> edges = bins.starts;
  edges.front() = spread.low;
  edges.push_back(spread.high);

  std::vector<double> knots{ spread.low, threshold };
  for (std::size_t point = 1; point <= settings.points; ++point)
  {
    // Where a quantile falls in a gap, it takes the side away from the median.
    const double rank = below.back() * static_cast<double>(point) / static_cast<double>(settings.points + 1);
    const auto   end = 2 * point <= settings.points ? std::lower_bound(below.begin(), below.end(), rank)
                                                    : std::upper_bound(below.begin(), below.end(), rank);
    const auto   bin = end - below.begin() - 1;
    knots.push_back(edges[bin] + (rank - below[bin]) / counts[bin] * (edges[bin + 1] - edges[bin]));
  }
  knots.push_back(spread.high);
  return knots;
}
} // namespace

void
CheckMarksAnything(const Mask & mask, const std::string & name)
{
  if (!mask)
  {
    return;
  }
  const auto marksAnything = [&view = *mask](auto pixel)
  {
    const auto * values = static_cast<const decltype(pixel) *>(view.pixels);
    return std::any_of(values, values + view.region.Count(), [](auto value) { return value != 0; });
  };
  if (!VisitPixelType(mask->type, marksAnything))
  {
    throw InputError(name + ": the mask is empty");
  }
}

Counts
CountValues(Execution                                    execution,
            const RegistrationImage &                    input,
            std::optional<std::size_t>                   bins,
            const std::optional<std::array<double, 2>> & range)
{
  execution.caller = "CLImageToHistogramFilter";
  const ImageView &       image = input.image;
  const std::size_t       count = bins.value_or(256);
  std::optional<BinEdges> given;
  if (range)
  {
    const auto [low, high] = *range;
    if (!(low < high) || !std::isfinite(high - low))
    {
      throw InputError("--range: needs two finite numbers, the lower first");
    }
    given = BinEdges::Even(low, high, count);
  }
  else if (!bins && BytesOf(image.type) == 1)
  {
    const double lowest = image.type == PixelType::UInt8 ? 0 : -128;
    given = BinEdges::Even(lowest - 0.5, lowest + 255.5, count);
  }
  else
  {
    CheckMarksAnything(input.mask, input.maskName);
  }
  Counts result;
  TakeCensus(execution, { image }, input.mask, image.region,
             [&](const Census & census)
             {
               const Spread spread = given ? Spread() : census.SpreadOf(0);
               if (!given && spread.count == 0)
               {
                 throw InputError(input.name + ": has no finite pixel that counts, so it has no range");
               }
               const BinEdges edges = given ? *given : BinEdges::Even(spread.low, spread.high, count);
               result = { edges.starts, census.Count({ edges }) };
               result.edges.push_back(edges.top);
             });
  return result;
}

void
SetTiles(EqualizeSettings & settings, const std::vector<std::int64_t> & tiles, int dimension)
{
  if (tiles.size() > 1 && static_cast<int>(tiles.size()) != dimension)
  {
    throw InputError("--tiles: needs one number, or one for each axis");
  }
  for (int axis = 0; axis < dimension && !tiles.empty(); ++axis)
  {
    settings.tiles[axis] = tiles[axis % tiles.size()];
  }
}

void
MatchQuantiles(Execution                execution,
               const ImageView &        source,
               const ImageView &        reference,
               const OutputView &       output,
               const QuantileSettings & settings)
{
  if (settings.points > MostMatchPoints)
  {
    throw InputError("there are more than " + std::to_string(MostMatchPoints) + " match points");
  }
  execution.caller = "CLHistogramMatchingImageFilter";
  const auto plan = [&](const Census & from, const Census * to)
  { return SegmentsBetween(KnotsOf(from, settings), KnotsOf(*to, settings)); };
  MatchIntensities(execution, source, reference, output, { plan, {}, true });
}
} // namespace clreg
