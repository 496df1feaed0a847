#include "Compute/BackendChoice.h"
#include "Compute/Pieces.h"
#include "Compute/Text.h"
#include "Compute/Volume.h"
#include "DisplacementProgram.h"
#include "InverseMath.h"
#include "Transform/ChainCut.h"
#include "Transform/MapGrid.h"
#include "clregFields.h"

#include <atomic>

namespace clreg
{
namespace
{
constexpr int UsualSearchSteps = 8;

template <typename Real>
CompiledChain<Real>
CompileOn(const Executor & executor, const Chain & chain, const AffineMap & indexToWorld)
{
  return Compile<Real>(Pack<Real>(executor, chain), indexToWorld, indexToWorld.Inverse());
}

/** A chain from a grid's indices back to them. */
template <typename Real>
struct GridChain
{
  CompiledChain<Real> compiled;
  PointMap<Real>      toWorld;
  Extent              start;
  Extent              size;

  GridChain(CompiledChain<Real> chain, const AffineMap & indexToWorld, const Region & region)
    : compiled(std::move(chain))
    , toWorld(RoundedMap<Real>(indexToWorld.WithoutOffset()))
    , start(ExtentOf(region.start))
    , size(ExtentOf(region.size))
  {
  }

  template <typename... TResults>
  void
  Launch(const Executor &       executor,
         const char *           name,
         int                    evaluations,
         PixelType              output,
         const PointMap<Real> & linear,
         const TResults &... results) const
  {
    executor.Launch(
      { DisplacementProgram, name, "-DREAL=" + OpenCLName(PixelTypeOf<Real>()) + " -DOUTPUT=" + OpenCLName(output) },
      OverItems(size).EachReading(evaluations * compiled.ReadsPerPoint() + 3), compiled.UploadLinks(executor),
      compiled.LinkCount(), compiled.controlPoints, linear, toWorld, start, size, results...);
  }

  /** Calls `visit(offset, move)` for a block of the region's voxels that has moved to `points`. */
  template <typename TVisit>
  void
  ForEachMove(const PointBlock<Real> & points, std::ptrdiff_t offset, TVisit && visit) const
  {
    const std::ptrdiff_t row = offset / size.x;
    const Extent         first{ start.x + static_cast<int>(offset % size.x), start.y + static_cast<int>(row % size.y),
                        start.z + static_cast<int>(row / size.y) };
    for (int n = 0; n < points.count; ++n)
    {
      visit(offset + n, MapPoint(&toWorld, points.x[n] - static_cast<Real>(first.x + n),
                                 points.y[n] - static_cast<Real>(first.y), points.z[n] - static_cast<Real>(first.z)));
    }
  }

  void
  Store(const PointBlock<Real> & points, std::ptrdiff_t offset, const PixelBuffer & field) const
  {
    const auto store = [&, components = field.components](auto * vectors)
    {
      ForEachMove(points, offset,
                  [&](std::ptrdiff_t voxel, Point<Real> move)
                  {
                    const std::array values{ move.x, move.y, move.z };
                    for (int axis = 0; axis < 3 && axis < components; ++axis)
                    {
                      vectors[voxel * components + axis] =
                        static_cast<std::remove_pointer_t<decltype(vectors)>>(values[axis]);
                    }
                  });
    };
    field.type == PixelType::Float32 ? store(HostData<float>(field.pixels)) : store(HostData<double>(field.pixels));
  }
};

template <typename Real>
void
FillForwards(const Executor & executor, const GridChain<Real> & chain, const PixelBuffer & field)
{
  if (executor.OnDevice())
  {
    chain.Launch(executor, "Displacements", 1, field.type, chain.compiled.last, field.pixels, field.components);
    return;
  }
  ForEachMappedBlock<Real>(executor, chain.compiled, chain.start, chain.size,
                           [&](const PointBlock<Real> & points, std::ptrdiff_t offset)
                           { chain.Store(points, offset, field); });
}

template <typename Real>
std::size_t
FillBackwards(const Executor &        executor,
              const GridChain<Real> & chain,
              const PointMap<Real> &  undoLast,
              const PixelBuffer &     field)
{
  if (executor.OnDevice())
  {
    const Buffer unreached = executor.Zeros<Unsigned>(1);
    chain.Launch(executor, "InverseDisplacements", UsualSearchSteps, field.type, undoLast, field.pixels,
                 field.components, unreached);
    return executor.Download<Unsigned>(unreached, 1).front();
  }
  const Extent             start = chain.start;
  const Extent             size = chain.size;
  std::atomic<std::size_t> unreached = 0;
  const auto               fillRow = [&](std::ptrdiff_t row)
  {
    const std::ptrdiff_t slice = row / size.y;
    PointBlock<Real>     points;
    for (int x = 0; x < size.x; x += BlockSize)
    {
      points.count = std::min(BlockSize, size.x - x);
      for (int n = 0; n < points.count; ++n)
      {
        points.Set(n, MapPoint(&undoLast, static_cast<Real>(start.x + x + n), static_cast<Real>(start.y + row % size.y),
                               static_cast<Real>(start.z + slice)));
      }
      unreached += BackThroughLinks(chain.compiled, points);
      chain.Store(points, row * size.x + x, field);
    }
  };
  executor.ParallelForRows(size, OneByOne(fillRow));
  return unreached;
}

template <typename Real>
void
FillField(const Executor & executor, const Chain & chain, const OutputView & field)
{
  const AffineMap & grid = field.indexToWorld;
  const auto        fillWhole = [&](const PixelBuffer & vectors) {
    FillForwards<Real>(executor, { CompileOn<Real>(executor, chain, grid), grid, vectors.region }, vectors);
  };
  if (!Fits([&] { Produce(executor, field, fillWhole); }))
  {
    const CompiledChain<Real> whole = CompileOn<Real>(executor.OnHost(), chain, grid);
    const auto                fillPiece = [&](const PixelBuffer & piece) {
      FillForwards<Real>(executor, { CutChain(executor, whole, piece.region).chain, grid, piece.region }, piece);
    };
    ProduceInPieces(executor, field, fillPiece);
  }
}

// A search may end anywhere, so each piece needs all the control points.
template <typename Real>
std::size_t
FillInverse(const Executor & executor, const Chain & chain, const OutputView & field)
{
  const AffineMap &         grid = field.indexToWorld;
  const CompiledChain<Real> compiled = CompileOn<Real>(executor, chain, grid);
  const PointMap<Real>      undoLast = ToPointMap<Real>(grid.Inverse() * LinearPartOf(chain).Inverse() * grid);
  std::size_t               unreached = 0;
  const auto                fill = [&](const PixelBuffer & vectors) {
    unreached += FillBackwards<Real>(executor, { compiled, grid, vectors.region }, undoLast, vectors);
  };
  ProduceWithinMemory(executor, field, fill);
  return unreached;
}

float
LargestSquaredMove(const Executor & executor, const GridChain<float> & chain)
{
  if (executor.OnDevice())
  {
    const Buffer largest = executor.Zeros(1);
    chain.Launch(executor, "LargestSquaredMove", 1, PixelType::Float32, chain.compiled.last, largest);
    return executor.Download(largest, 1).front();
  }
  std::atomic<float> largest = 0;
  const auto         measure = [&](const PointBlock<float> & points, std::ptrdiff_t offset)
  {
    float own = 0;
    chain.ForEachMove(points, offset,
                      [&own](std::ptrdiff_t, Point<float> move) { own = std::max(own, Dot(move, move)); });
    for (float seen = largest; own > seen && !largest.compare_exchange_weak(seen, own);)
    {
    }
  };
  ForEachMappedBlock<float>(executor, chain.compiled, chain.start, chain.size, measure);
  return largest;
}

// As the field's own pixels.
std::vector<char>
MovesOfPinned(const PinnedVoxels & pinned, const OutputView & field)
{
  std::vector<char> bytes(pinned.voxels.size() * field.components * BytesOf(field.type));
  const auto        fill = [&](auto * move)
  {
    for (std::size_t n = 0; n < pinned.voxels.size(); ++n)
    {
      Vector own{};
      std::copy(pinned.voxels[n].begin(), pinned.voxels[n].end(), own.begin());
      own = field.indexToWorld(own);
      move = std::transform(pinned.targets[n].begin(), pinned.targets[n].begin() + field.components, own.begin(), move,
                            std::minus());
    }
  };
  field.type == PixelType::Float64 ? fill(reinterpret_cast<double *>(bytes.data()))
                                   : fill(reinterpret_cast<float *>(bytes.data()));
  return bytes;
}

Workload
WorkloadOf(const Chain & chain, const AffineMap & indexToWorld, const Region & region, bool inverts)
{
  constexpr double searchSeconds = 3e-7;
  CheckGrid(region, indexToWorld, "the field's grid");
  Workload workload;
  workload.coreSeconds = static_cast<double>(region.Count()) *
                         (5e-9 + (inverts ? searchSeconds * Compile<float>(LayOut(chain), {}, {}).LinkCount()
                                          : CoreSecondsPerVoxel(chain, indexToWorld)));
  workload.details = SizeText(region.size);
  return workload;
}
} // namespace

FieldReport
ChainToField(const Execution & execution, const Chain & chain, const OutputView & field, const FieldSettings & settings)
{
  Workload workload = WorkloadOf(chain, field.indexToWorld, field.region, settings.inverts);
  workload.transferBytes = TransferBytesOf(field) + static_cast<double>(4 * BytesOf(field.type) * KnotCountOf(chain));
  workload.needsDoubles = field.type == PixelType::Float64 ||
                          std::max(FarthestIndex(field.region), settings.longestWholeAxis) > LongestFloatAxis;
  FieldReport report;
  const auto  job = [&](const Executor & executor)
  {
    if (settings.inverts)
    {
      report.unreached = (workload.needsDoubles ? FillInverse<double> : FillInverse<float>)(executor, chain, field);
    }
    else
    {
      ProducePatched(executor, field, settings.pinned.voxels, MovesOfPinned(settings.pinned, field).data(),
                     [&](const OutputView & whole)
                     { (workload.needsDoubles ? FillField<double> : FillField<float>)(executor, chain, whole); });
    }
  };
  report.backend = RunOnBackend(execution, workload, job);
  return report;
}

BackendReport
LargestMove(const Execution & execution, const Chain & chain, const ImageView & grid, double & distance)
{
  Workload workload = WorkloadOf(chain, grid.indexToWorld, grid.region, false);
  workload.ignoresHistory = true; // An optimiser's step depends on it.
  const auto job = [&](const Executor & executor)
  {
    const CompiledChain<float> compiled = CompileOn<float>(executor, chain, grid.indexToWorld);
    distance = std::sqrt(LargestSquaredMove(executor, { compiled, grid.indexToWorld, grid.region }));
  };
  return RunOnBackend(execution, workload, job);
}
} // namespace clreg
