#include "Commands.h"
#include "Outputs.h"
#include "Results.h"
#include "Terminal.h"
#include "TransformFile.h"
#include "clregErrors.h"
#include "clregFields.h"

#include <algorithm>

namespace clreg
{
namespace
{
// An overall shift does not change the slopes, but would cost a float digits, so it is taken out.
void
FillDeterminants(Execution execution, Chain chain, int dimension, const OutputView & determinants)
{
  const Vector origin = determinants.indexToWorld({});
  const Vector moved = LinearPartOf(chain)(origin);
  chain.emplace_back(AffineMap::Translation({ origin[0] - moved[0], origin[1] - moved[1], origin[2] - moved[2] }));

  Resident         vectors;
  const OutputView field{ nullptr,   determinants.type, determinants.region, determinants.indexToWorld,
                          dimension, &vectors };
  ChainToField(execution, chain, field, {});
  execution.caller = "CLDisplacementFieldJacobianDeterminantFilter";
  JacobianDeterminant(execution, { nullptr, field.type, field.region, field.indexToWorld, dimension, &vectors },
                      determinants, PhysicalJacobian(field.indexToWorld));
}

void
CheckHasSlopes(const Image & grid, const std::string & path)
{
  const Index & size = grid.view.region.size;
  if (*std::min_element(size.begin(), size.begin() + grid.dimension) < 2)
  {
    throw InputError(path + ": is one voxel thick, so it has no slope along that axis");
  }
}
} // namespace

void
RunField(CommonOptions common, const FieldOptions & options, FieldProduct product)
{
  common.execution.caller = "CLTransformToDisplacementFieldFilter";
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
  const bool  isJacobian = product == FieldProduct::Jacobian;
  const Image output =
    isJacobian ? grid.Blank(options.type) : grid.Blank(options.type, PixelKind::Vector, grid.dimension);
  const NamedImage result(output, options.output);
  std::size_t      unreached = 0;
  if (isJacobian)
  {
    CheckHasSlopes(grid, options.reference);
    FillDeterminants(common.execution, chain, grid.dimension, output.view);
  }
  else
  {
    unreached = ChainToField(common.execution, chain, output.view, { product == FieldProduct::Inverse }).unreached;
  }
  SaveImages({ result }, common.execution.threads);
  if (unreached > 0)
  {
    WarnOfUnreached(unreached, output.view.region.Count(), "voxels");
  }
}
} // namespace clreg
