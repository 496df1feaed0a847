#include "Commands.h"
#include "IO/Outputs.h"
#include "IO/TransformFile.h"
#include "Results.h"
#include "Terminal.h"

namespace clreg
{
void
RunField(const CommonOptions & common, const FieldOptions & options, FieldProduct product)
{
  std::vector<std::string> inputs = PathsOfTransforms(options.transforms);
  inputs.push_back(options.reference);
  CheckOutput(options.output, inputs);

  Image grid;
  Chain chain;
  WithMessagesHeld(
    [&]
    {
      grid = ReadImageHeader(options.reference);
      const StoredTransform transform = ReadTransforms(options.transforms, grid.dimension);
      CheckOutput(options.output, transform.files);
      chain = transform.chain;
      Warn(grid.warning);
    });
  const NamedImage  result(BlankField(grid, product, options.type, options.reference), options.output);
  const std::size_t unreached = FillField(common.execution, chain, product, result.image);
  SaveImages({ result }, common.execution.threads);
  Warn(UnreachedWarning(unreached, grid.view.region.Count(), "voxels"));
}
} // namespace clreg
