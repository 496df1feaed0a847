#include "FieldGrid.h"

#include "Compute/HostMemory.h"
#include "Compute/Text.h"
#include "Compute/Volume.h"
#include "Compute/Voxels.h"
#include "Resample/Convolve.h"
#include "Transform/CompiledChain.h"
#include "VectorFieldProgram.h"

namespace clreg
{
namespace
{
template <typename Real>
void
StoreInWorld(const Executor &  executor,
             const Quad *      moves,
             std::ptrdiff_t    count,
             const AffineMap & toWorld,
             int               components,
             Real *            vectors)
{
  const auto store = [=, rows = toWorld.rows](std::ptrdiff_t n)
  {
    for (int axis = 0; axis < 3 && axis < components; ++axis)
    {
      vectors[n * components + axis] =
        static_cast<Real>(rows[axis][0] * moves[n].x + rows[axis][1] * moves[n].y + rows[axis][2] * moves[n].z);
    }
  };
  executor.ParallelFor(count, 8192, OneByOne(store));
}
} // namespace

Workload
FieldWorkload(const ImageView & grid, double coreSecondsPerVoxel, int fields)
{
  CheckGrid(grid.region, grid.indexToWorld, "the field's grid");
  if (grid.region.Count() > MostChainKnots)
  {
    throw InputError("the field has more than " + std::to_string(MostChainKnots) + " voxels");
  }
  Workload workload;
  workload.coreSeconds = coreSecondsPerVoxel * static_cast<double>(grid.region.Count());
  workload.ignoresHistory = true; // An iteration's result depends on rounding.
  workload.details = SizeText(grid.region.size);
  workload.largestBufferBytes = grid.region.Count() * sizeof(Quad);
  workload.deviceBytes = fields * workload.largestBufferBytes;
  return workload;
}

// Stock ITK takes the first index off the last, which puts the far rim too near unless that index is 0.
FieldGrid::FieldGrid(const Executor & on, const ImageView & grid, int dimension, const Index & firstIndex)
  : executor(on)
  , size(ExtentOf(grid.region.size))
  , indexToWorld(grid.BufferToWorld())
  , m_Rim{ ExtentOf({ size.x - 1 - 2 * firstIndex[0], size.y - 1 - 2 * firstIndex[1], size.z - 1 - 2 * firstIndex[2] }),
           dimension }
{
}

Buffer
FieldGrid::Load(const std::optional<ImageView> & field) const
{
  return field ? Pack<float>(executor, { DisplacementField{ *field, {} } }).controlPoints
               : executor.Zeros<Quad>(CountOf(size));
}

// Converted on the host, so that a device needs no doubles.
void
FieldGrid::Store(const Buffer & field, const OutputView & output) const
{
  const std::ptrdiff_t total = CountOf(size);
  const std::ptrdiff_t piece = executor.OnDevice() ? std::min<std::ptrdiff_t>(total, 1 << 21) : total;
  const Buffer         onHost = executor.OnDevice() ? HostPool().Take(piece * sizeof(Quad)) : field;
  const auto           fill = [&](const PixelBuffer & vectors)
  {
    for (std::ptrdiff_t first = 0; first < total; first += piece)
    {
      const std::ptrdiff_t count = std::min(piece, total - first);
      if (executor.OnDevice())
      {
        executor.Read(onHost.get(), field, first * sizeof(Quad), count * sizeof(Quad));
      }
      const auto storeIn = [&](auto * all)
      {
        StoreInWorld(executor, HostData<Quad>(onHost), count, toWorld, vectors.components,
                     all + first * vectors.components);
      };
      vectors.type == PixelType::Float32 ? storeIn(HostData(vectors.pixels))
                                         : storeIn(HostData<double>(vectors.pixels));
    }
  };
  Produce(executor.OnHost(), output, fill);
}

Buffer
FieldGrid::Mix(
  const AffineMap & ofFirst, const Buffer & first, double ofSecond, const Buffer & second, bool clearsRim) const
{
  Buffer mixed = Allocate();
  ForEachVoxel<MixVector>(executor, { VectorFieldProgram, "MixVectors" }, size, RoundedMap<float>(ofFirst), first,
                          static_cast<float>(ofSecond), second, clearsRim ? m_Rim : FieldRim{}, mixed);
  return mixed;
}

Buffer
FieldGrid::Compose(double ofFirst, const Buffer & first, double ofSecond, const Buffer & second, bool extends) const
{
  Buffer composed = Allocate();
  ForEachVoxel<ComposeVector>(executor, { VectorFieldProgram, "ComposeVectors" }, size, static_cast<float>(ofFirst),
                              first, static_cast<float>(ofSecond), second, extends ? 1 : 0, composed);
  return composed;
}

Buffer
FieldGrid::Smooth(const Buffer & field, const AxisTaps & taps) const
{
  PixelBuffer smoothed{ field, PixelType::Float32, { {}, IndexOf(size) }, 4 };
  for (int axis = 0; axis < 3; ++axis)
  {
    smoothed = taps[axis].empty() ? smoothed : Convolve(executor, smoothed, axis, taps[axis], RepeatedEdges);
  }
  return smoothed.pixels;
}

FieldGrid::Lengths
FieldGrid::LengthsUnder(const AffineMap & map, const Buffer & field) const
{
  const VoxelTotals squares = SumOverVoxels<MeasureVector>(executor, { VectorFieldProgram, "MeasureVectors" }, size,
                                                           RoundedMap<float>(map), field);
  return { std::sqrt(squares.highest), std::sqrt(squares.first) };
}

InversionErrors
FieldGrid::Invert(const Buffer & field, const InversionSettings & settings, const Buffer & inverse) const
{
  const Buffer      misses = Allocate();
  InversionErrors   errors{ HUGE_VAL, HUGE_VAL };
  InverseCorrection correction{ 0, 0, settings.clearsRim ? m_Rim : FieldRim{} };
  for (unsigned int n = 0;
       n < settings.iterations && errors.max > settings.maxTolerance && errors.mean > settings.meanTolerance; ++n)
  {
    const VoxelTotals lengths =
      SumOverVoxels<RefineInverseVector>(executor, { VectorFieldProgram, "RefineInverseVectors" }, size, correction,
                                         RoundedMap<float>(toSpacings), field, misses, inverse);
    errors = { lengths.first / static_cast<double>(CountOf(size)), lengths.highest };
    correction.share = n == 0 ? 0.75F : 0.5F;
    correction.longest = correction.share * static_cast<float>(errors.max);
  }
  ForEachVoxel<CorrectInverseVector>(executor, { VectorFieldProgram, "CorrectInverseVectors" }, size, correction,
                                     misses, inverse);
  return errors;
}
} // namespace clreg
