#include "Outputs.h"
#include "Results.h"
#include "StageInput.h"
#include "itkCLMatchPlan.h"

#include <iostream>

namespace clreg
{
void
RunHistogram(CommonOptions common, const HistogramOptions & options)
{
  common.execution.caller = "CLImageToHistogramFilter";
  const std::size_t       bins = options.bins.value_or(256);
  std::optional<BinEdges> given;
  if (options.range)
  {
    const auto [low, high] = *options.range;
    if (!(low < high) || !std::isfinite(high - low))
    {
      throw InputError("--range: needs two finite numbers, the lower first");
    }
    given = BinEdges::Even(low, high, bins);
  }
  const StageInput input(options.files);
  const ImageView  image = input.image.View();
  if (!given && !options.bins && BytesOf(image.type) == 1)
  {
    const double lowest = image.type == PixelType::UInt8 ? 0 : -128;
    given = BinEdges::Even(lowest - 0.5, lowest + 255.5, bins);
  }
  if (!given)
  {
    input.CheckMaskMarksAnything(options.files);
  }
  BinEdges                   edges;
  std::vector<std::uint32_t> counts;
  TakeCensus(common.execution, { image }, input.mask, image.region,
             [&](const Census & census)
             {
               const Spread spread = given ? Spread() : census.SpreadOf(0);
               if (!given && spread.count == 0)
               {
                 throw InputError(options.files.image + ": has no finite pixel that counts, so it has no range");
               }
               edges = given ? *given : BinEdges::Even(spread.low, spread.high, bins);
               counts = census.Count({ edges });
             });
  std::cout.precision(15);
  std::cout << "lower,upper,count\n";
  for (std::size_t bin = 0; bin < bins; ++bin)
  {
    std::cout << edges.starts[bin] << ',' << (bin + 1 < bins ? edges.starts[bin + 1] : edges.top) << ',' << counts[bin]
              << '\n';
  }
}

void
RunEqualize(CommonOptions common, const EqualizeOptions & options)
{
  common.execution.caller = "CLHistogramEqualizationImageFilter";
  const StageInput input(options.files);
  input.CheckMaskMarksAnything(options.files);
  EqualizeSettings settings = options.settings;
  if (options.tiles.size() > 1 && static_cast<int>(options.tiles.size()) != input.image.dimension)
  {
    throw InputError("--tiles: needs one number, or one for each axis");
  }
  for (int axis = 0; axis < input.image.dimension && !options.tiles.empty(); ++axis)
  {
    settings.tiles[axis] = options.tiles[axis % options.tiles.size()];
  }
  const NamedImage output(input.image.Blank(options.files.type.value_or(input.image.view.type)), options.files.output);
  Equalize(common.execution, input.image.View(), input.mask, output.image.view, settings);
  SaveImages({ output }, common.execution.threads);
}

void
RunMatch(CommonOptions common, const MatchOptions & options)
{
  common.execution.caller = "CLHistogramMatchingImageFilter";
  CheckOutput(options.files.output, { options.reference });
  const StageInput input(options.files);
  const StageInput reference({ options.reference, {}, {}, {} });
  const auto       knotsOf = [&](const Census & census)
  {
    const auto   histogram = itk::Statistics::Histogram<double>::New();
    const double threshold = FillForMatching<double>(*histogram, census, options.bins, options.startsAtMean);
    return MatchKnotsOf(*histogram, threshold, options.points);
  };
  const MatchSteps steps{ [&](const Census & source, const Census * other)
                          { return SegmentsBetween(knotsOf(source), knotsOf(*other)); },
                          {},
                          true };
  const NamedImage output(input.image.Blank(options.files.type.value_or(reference.image.view.type)),
                          options.files.output);
  MatchIntensities(common.execution, input.image.View(), reference.image.View(), output.image.view, steps);
  SaveImages({ output }, common.execution.threads);
}

void
RunMath(CommonOptions common, const MathOptions & options)
{
  common.execution.caller = "CLScalarArithmeticImageFilter";
  const StageInput input(options.files, options.settings.values.size() > 1 ? Channels::KeepAll : Channels::Keep);
  const Image &    image = input.image;
  const NamedImage output(image.Blank(options.files.type.value_or(image.view.type), image.kind, image.view.components),
                          options.files.output);
  Calculate(common.execution, image.View(), input.mask, output.image.view, options.settings);
  SaveImages({ output }, common.execution.threads);
}
} // namespace clreg
