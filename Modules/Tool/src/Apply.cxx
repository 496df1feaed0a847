#include "Commands.h"
#include "IO/Outputs.h"
#include "IO/TransformFile.h"
#include "Results.h"
#include "Terminal.h"
#include "clregErrors.h"

namespace clreg
{
void
RunApply(const CommonOptions & common, const ApplyOptions & options)
{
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
  Apply(common.execution, image, chain, options.warp, output);
  Warn(image.warning);
  Warn(grid.warning != image.warning ? grid.warning : "");
  SaveImages({ result }, common.execution.threads);
}
} // namespace clreg
