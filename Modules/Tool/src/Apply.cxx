#include "Commands.h"
#include "Outputs.h"
#include "Results.h"
#include "Terminal.h"
#include "TransformFile.h"
#include "clregErrors.h"

namespace clreg
{
void
CheckOutside(const WarpOptions & options, PixelType type)
{
  const double value = options.outside.value_or(0);
  const bool   fits = VisitPixelType(type,
                                     [value](auto pixel)
                                     {
                                     using Limits = std::numeric_limits<decltype(pixel)>;
                                     return !Limits::is_integer || (value >= static_cast<double>(Limits::lowest()) &&
                                                                    value <= static_cast<double>(Limits::max()));
                                   });
  if (!fits)
  {
    throw InputError("--default: the output's pixel type cannot hold this value; choose another, or set --type");
  }
}

void
RunApply(CommonOptions common, const ApplyOptions & options)
{
  common.execution.caller = "CLResampleImageFilter";
  std::vector<std::string> inputs = PathsOfTransforms(options.transforms);
  inputs.insert(inputs.end(), { options.image, options.reference });
  CheckOutput(options.output, inputs);

  Image grid;
  Image image;
  Chain chain;
  WithMessagesHeld(
    [&]
    {
      grid = ReadImageHeader(options.reference);
      image = ReadSeries(options.image, Channels::Keep);
      if (image.dimension != grid.dimension)
      {
        throw InputError(options.image + ": is " + std::to_string(image.dimension) + "-D, but " + options.reference +
                         " is " + std::to_string(grid.dimension) + "-D");
      }
      const StoredTransform transform = ReadTransforms(options.transforms, image.dimension);
      CheckOutput(options.output, transform.files);
      chain = transform.chain;
    });
  grid.volumes = image.volumes;
  grid.volumeSpacing = image.volumeSpacing;
  const Image      output = grid.Blank(options.warp.type.value_or(image.view.type), image.kind, image.view.components);
  const NamedImage result(output, options.output);
  CheckOutside(options.warp, output.view.type);

  const ResampleSettings settings{ options.warp.interpolation.value_or(Interpolation::Linear), true,
                                   PixelValue::Nearest(options.warp.outside.value_or(0), output.view.type) };
  ImageView              volume = image.View();
  for (std::int64_t n = 0; n < image.volumes; ++n)
  {
    volume.pixels = image.ViewOf(n).pixels;
    Resample(common.execution, volume, chain, output.ViewOf(n), settings);
  }
  Warn(image.warning);
  Warn(grid.warning != image.warning ? grid.warning : "");
  SaveImages({ result }, common.execution.threads);
}
} // namespace clreg
