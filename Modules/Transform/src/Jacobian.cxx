#include "Compute/BackendChoice.h"
#include "Compute/ImageJob.h"
#include "Compute/Pieces.h"
#include "Compute/Text.h"
#include "Compute/Volume.h"
#include "JacobianMath.h"
#include "JacobianProgram.h"
#include "Transform/CompiledChain.h"
#include "clregFields.h"

namespace clreg
{
namespace
{
template <typename TPixel, typename TOutput>
void
FillDeterminants(const Executor &         executor,
                 const PixelBuffer &      field,
                 const PixelBuffer &      output,
                 const JacobianSettings & settings)
{
  using Real = std::common_type_t<TPixel, TOutput>;
  const PointMap<Real> toSpace = RoundedMap<Real>(settings.toSpace);
  const auto           edgeWeight = static_cast<Real>(settings.edgeWeight);
  const Extent         fieldSize = ExtentOf(field.region.size);
  const Extent         size = ExtentOf(output.region.size);
  const Index &        origin = field.region.start;
  const Extent         start = ExtentOf(
            { output.region.start[0] - origin[0], output.region.start[1] - origin[1], output.region.start[2] - origin[2] });
  if (executor.OnDevice())
  {
    const std::string options = "-DREAL=" + OpenCLName(PixelTypeOf<Real>()) + " -DPIXEL=" + OpenCLName(field.type) +
                                " -DOUTPUT=" + OpenCLName(output.type);
    executor.Launch({ JacobianProgram, "JacobianDeterminant", options }, OverItems(size), field.pixels,
                    field.components, fieldSize, toSpace, edgeWeight, output.pixels, start, size);
    return;
  }
  const auto fillRow = [=, vectors = HostData<TPixel>(field.pixels), components = field.components,
                        determinants = HostData<TOutput>(output.pixels)](std::ptrdiff_t row)
  {
    const int y = start.y + static_cast<int>(row % size.y);
    const int z = start.z + static_cast<int>(row / size.y);
    for (int x = 0; x < size.x; ++x)
    {
      determinants[row * size.x + x] = static_cast<TOutput>(
        DeterminantAt(vectors, components, fieldSize, { start.x + x, y, z }, &toSpace, edgeWeight));
    }
  };
  executor.ParallelForRows(size, OneByOne(fillRow));
}
} // namespace

BackendReport
JacobianDeterminant(const Execution &        execution,
                    const ImageView &        field,
                    const OutputView &       output,
                    const JacobianSettings & settings)
{
  CheckGrid(field.region, field.indexToWorld, "the field");
  const bool readsDoubles = field.type == PixelType::Float64;
  const bool writesDoubles = output.type == PixelType::Float64;
  const auto fill = readsDoubles ? (writesDoubles ? FillDeterminants<double, double> : FillDeterminants<double, float>)
                                 : (writesDoubles ? FillDeterminants<float, double> : FillDeterminants<float, float>);
  Workload   workload;
  workload.coreSeconds = 1e-8 * static_cast<double>(output.region.Count());
  workload.transferBytes = TransferBytesOf(field) + TransferBytesOf(output);
  workload.needsDoubles = readsDoubles || writesDoubles;
  workload.details = SizeText(output.region.size);
  const auto job = [&](const Executor & executor)
  {
    const auto fillPiece = [&](const PixelBuffer & piece) {
      fill(executor, FetchAtLeast(executor, field, Around(piece.region, { 1, 1, 1 }, field.region)), piece, settings);
    };
    ProduceWithinMemory(executor, output, fillPiece);
  };
  return RunOnBackend(execution, workload, job);
}

void
JacobianOfChain(Execution execution, Chain chain, const OutputView & output, const Index & size, int dimension)
{
  // An overall shift does not change the derivatives, but would cost a float digits, so it is taken out.
  const Vector origin = output.indexToWorld({});
  const Vector moved = LinearPartOf(chain)(origin);
  chain.emplace_back(AffineMap::Translation({ origin[0] - moved[0], origin[1] - moved[1], origin[2] - moved[2] }));
  const Region reached = Around(output.region, { 1, 1, 1 }, { {}, size });
  Resident     vectors;
  execution.caller = "CLTransformToDisplacementFieldFilter";
  ChainToField(execution, chain, { nullptr, output.type, reached, output.indexToWorld, dimension, &vectors },
               { false, *std::max_element(size.begin(), size.end()) });
  execution.caller = "CLDisplacementFieldJacobianDeterminantFilter";
  JacobianDeterminant(execution, { nullptr, output.type, reached, output.indexToWorld, dimension, &vectors }, output,
                      PhysicalJacobian(output.indexToWorld));
}
} // namespace clreg
