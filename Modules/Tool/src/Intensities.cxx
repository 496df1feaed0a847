#include "IO/Outputs.h"
#include "Results.h"
#include "StageInput.h"

#include <iostream>

namespace clreg
{
void
RunHistogram(const CommonOptions & common, const HistogramOptions & options)
{
  const StageInput input(options.files);
  const auto [edges, counts] =
    CountValues(common.execution, { input.image.View(), input.mask, options.files.image, options.files.mask },
                options.bins, options.range);
  std::cout.precision(15);
  std::cout << "lower,upper,count\n";
  for (std::size_t bin = 0; bin < counts.size(); ++bin)
  {
    std::cout << edges[bin] << ',' << edges[bin + 1] << ',' << counts[bin] << '\n';
  }
}

void
RunEqualize(CommonOptions common, const EqualizeOptions & options)
{
  common.execution.caller = "CLHistogramEqualizationImageFilter";
  const StageInput input(options.files);
  CheckMarksAnything(input.mask, options.files.mask);
  EqualizeSettings settings = options.settings;
  SetTiles(settings, options.tiles, input.image.dimension);
  const NamedImage output(input.image.Blank(options.files.type.value_or(input.image.view.type)), options.files.output);
  Equalize(common.execution, input.image.View(), input.mask, output.image.view, settings);
  SaveImages({ output }, common.execution.threads);
}

void
RunMatch(const CommonOptions & common, const MatchOptions & options)
{
  CheckOutput(options.files.output, { options.reference });
  const StageInput input(options.files);
  const StageInput reference({ options.reference, {}, {}, {} });
  const NamedImage output(input.image.Blank(options.files.type.value_or(reference.image.view.type)),
                          options.files.output);
  MatchQuantiles(common.execution, input.image.View(), reference.image.View(), output.image.view, options.settings);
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
