#include "Commands/MaskedImage.h"
#include "Warping/Losses.h"
#include "clregArithmetic.h"
#include "clregEqualize.h"
#include "clregErrors.h"
#include "clregHistogram.h"
#include "clregMatching.h"

#include <cmath>
#include <numeric>

namespace clreg
{
namespace
{
using Range = std::array<double, 2>;

struct HistogramValues : FilterFiles
{
  std::optional<std::size_t> bins;
  std::optional<Range>       range;
};

struct EqualizeValues : FilterFiles
{
  EqualizeSettings          settings;
  std::vector<std::int64_t> tiles;
};

struct MatchValues : FilterFiles
{
  std::string reference;
  std::size_t bins = 1024;
  std::size_t points = 99;
  bool        startsAtMean = false;
};

struct MathValues : FilterFiles
{
  ArithmeticSettings settings;
};

void
Histogram(Context & context, const HistogramValues & values)
{
  const MaskedImage       input(context, values);
  const ImageView         image = input.image.View();
  const std::size_t       count = values.bins.value_or(256);
  std::optional<BinEdges> given;
  if (values.range)
  {
    const auto [low, high] = *values.range;
    given = low < high && std::isfinite(high - low)
              ? BinEdges::Even(low, high, count)
              : throw InputError("--range: needs two finite numbers, the lower first");
  }
  else if (!values.bins && BytesOf(image.type) == 1)
  {
    const double lowest = image.type == PixelType::UInt8 ? 0 : -128;
    given = BinEdges::Even(lowest - 0.5, lowest + 255.5, count);
  }
  else
  {
    input.CheckMarksAnything(values.mask);
  }

  const auto tabulate = [&](const Census & census)
  {
    const Spread spread = given ? Spread() : census.SpreadOf(0);
    if (!given && spread.count == 0)
    {
      throw InputError(values.image + ": has no finite pixel that counts, so it has no range");
    }
    const BinEdges                   edges = given ? *given : BinEdges::Even(spread.low, spread.high, count);
    const std::vector<std::uint32_t> counts = census.Count({ edges });
    context.madeRows.resize(counts.size());
    for (std::size_t bin = 0; bin < counts.size(); ++bin)
    {
      context.madeRows[bin] = { edges.starts[bin], bin + 1 < counts.size() ? edges.starts[bin + 1] : edges.top,
                                static_cast<double>(counts[bin]) };
    }
  };
  context.execution.caller = "CLImageToHistogramFilter";
  TakeCensus(context.execution, { image }, input.mask, image.region, tabulate);
  context.SaveRows(context.onOutput ? "-" : "", "lower,upper,count", 15);
}

void
Equalized(Context & context, const EqualizeValues & values)
{
  const MaskedImage input(context, values);
  input.CheckMarksAnything(values.mask);
  if (values.tiles.size() > 1 && static_cast<int>(values.tiles.size()) != input.image.dimension)
  {
    throw InputError("--tiles: needs one number, or one for each axis");
  }
  EqualizeSettings settings = values.settings;
  for (int axis = 0; axis < input.image.dimension && !values.tiles.empty(); ++axis)
  {
    settings.tiles[axis] = values.tiles[axis % values.tiles.size()];
  }
  const Image output = context.Make(input.image.Blank(values.type.value_or(input.image.view.type)), values.output);
  context.execution.caller = "CLHistogramEqualizationImageFilter";
  Equalize(context.execution, input.image.View(), input.mask, output.view, settings);
  context.Save();
}

// The lowest value, the first that counts, the quantiles, and the highest value.
std::vector<double>
KnotsOf(const Census & census, const MatchValues & settings)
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

// With straight lines between evenly spaced quantiles, as stock ITK's matching finds them.
void
Match(Context & context, const MatchValues & values)
{
  context.CheckOutput(values.output, { values.image, values.reference });
  const Image image = context.ReadImage(values.image);
  const Image reference = context.ReadImage(values.reference);
  const Image output = context.Make(image.Blank(values.type.value_or(reference.view.type)), values.output);
  const auto  plan = [&](const Census & from, const Census * to)
  { return SegmentsBetween(KnotsOf(from, values), KnotsOf(*to, values)); };
  context.execution.caller = "CLHistogramMatchingImageFilter";
  MatchIntensities(context.execution, image.View(), reference.View(), output.view, { plan, {}, true });
  context.Save();
  context.Warn(RangeWarning(reference, output.view.type));
}

void
Math(Context & context, const MathValues & values)
{
  const MaskedImage input(context, values, values.settings.values.size() > 1 ? Channels::KeepAll : Channels::Keep);
  const Image &     image = input.image;
  const Image       output =
    context.Make(image.Blank(values.type.value_or(image.view.type), image.kind, image.view.components), values.output);
  context.execution.caller = "CLScalarArithmeticImageFilter";
  Calculate(context.execution, image.View(), input.mask, output.view, values.settings);
  context.Save();
  if (ReachesItsLimits(output))
  {
    const Image exact = image.Blank(PixelType::Float64, image.kind, image.view.components);
    Calculate({ Backend::CPU, context.execution.threads, {}, {} }, image.View(), input.mask, exact.view,
              values.settings);
    context.Warn(RangeWarning(exact, output.view.type));
  }
}

template <typename TTarget>
Option
BinsOption(TTarget & bins, const std::string & usual)
{
  return Count(
    "--bins", 1, 1 << 24, [&bins](int count) { bins = count; }, "Default: " + usual);
}
} // namespace

std::vector<Command>
IntensityCommands()
{
  const auto ofHistogram = [](HistogramValues & values)
  {
    return values.With({ BinsOption(values.bins, "256"),
                         Value<Range>("--range", values.range, "Default: from the lowest value to the highest"),
                         MaskOption(values, "count") },
                       "");
  };
  const auto ofEqualize = [](EqualizeValues & values)
  {
    return values.With(
      { BinsOption(values.settings.bins, "one for each integer value, or 4096; adaptive, up to 256"),
        Value<Range>("--range", values.settings.outputRange,
                     "Of the output. Default: an 8- or 16-bit type's; 0 to 1 for floats"),
        MaskOption(values, "count"), TypeOption(values.type, "the input's"),
        Value<bool>("--adaptive", values.settings.isAdaptive, "In tiles, with limited contrast (CLAHE)"),
        Needing("adaptive", Value<std::vector<std::int64_t>>("--tiles", values.tiles,
                                                             "Along every axis, or along each. Default: 8")),
        Needing("adaptive",
                Value<double>("--clip-limit", values.settings.clipLimit, "Times a tile's mean count. Default: 3")) });
  };
  const auto ofMatch = [](MatchValues & values)
  {
    return values.With(
      { Required(Value<std::string>("-r,--reference", values.reference, "The image whose intensities to take")),
        BinsOption(values.bins, "1024"),
        Count(
          "--points", 0, MostMatchPoints, [&values](int count) { values.points = count; },
          "How many quantiles to match. Default: 99"),
        Value<bool>("--above-mean", values.startsAtMean, "Leave a dark background out of the quantiles"),
        TypeOption(values.type, "the reference's") });
  };
  const auto ofMath = [](MathValues & values)
  {
    const Names<Operation> operations{ { "subtract", Operation::Subtract },
                                       { "subtract-from", Operation::SubtractFrom },
                                       { "add", Operation::Add },
                                       { "multiply", Operation::Multiply },
                                       { "divide", Operation::Divide } };
    return values.With(
      { Required(Choice("OPERATION", operations, values.settings.operation, "What to do with the values")),
        Required(Value<std::vector<double>>("VALUE", values.settings.values, "One for each channel")),
        MaskOption(values, "change"), TypeOption(values.type, "the input's") });
  };
  return { Declare("histogram", "Print lower,upper,count for each bin", ofHistogram, Histogram),
           Declare("equalize", "Spread the intensities evenly", ofEqualize, Equalized),
           Declare("match", "Give IMAGE the histogram of a reference", ofMatch, Match),
           Declare("math", "Combine each channel with a number", ofMath, Math) };
}
} // namespace clreg
