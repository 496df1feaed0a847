#include "GICOV.h"

#include "Compute/ImageJob.h"
#include "Compute/Pieces.h"
#include "Compute/Volume.h"
#include "GICOVProgram.h"
#include "Intensity/Histogram.h"
#include "Resample/Smooth.h"
#include "clregPixelValue.h"

#include <numeric>

namespace clreg
{
namespace
{
// A positive float's bits rise with it, so even bins of those are eighths of an octave.
constexpr int    LengthBins = 2039;
constexpr double BinWidth = 1 << 20;
using LengthCounts = std::array<std::uint32_t, LengthBins>;

bool
HasVarianceFloor(const Rings & rings)
{
  return rings.quartilesInFloor > 0;
}

Vector
SigmasOf(const Rings & rings)
{
  const auto sigma = [&](int axis) { return axis < rings.dimension ? rings.sigma / rings.spacing[axis] : 0; };
  return { sigma(0), sigma(1), sigma(2) };
}

// How far from its voxel a gradient reads.
Index
GradientReach(const Rings & rings)
{
  const Vector sigmas = SigmasOf(rings);
  return { SmoothingRadius(sigmas[0]) + 1, SmoothingRadius(sigmas[1]) + 1, SmoothingRadius(sigmas[2]) + 1 };
}

// What the rings sample. A device keeps a voxel's components together, and the host a plane of each. `lengths` is
// optional, and takes floats.
Buffer
GradientsOf(const Executor & executor, const PixelBuffer & input, const Rings & rings, const Buffer & lengths)
{
  const Extent size = ExtentOf(input.region.size);
  Volume       image{ ComponentOf(executor, input, 0, PixelType::Float32, input.region).pixels, size, {} };
  image = Smooth(executor, image, SigmasOf(rings));
  const auto perStepAlong = [&](int axis)
  { return axis < rings.dimension ? static_cast<float>(1 / rings.spacing[axis]) : 0; };
  const Real4<float> perStep{ perStepAlong(0), perStepAlong(1), perStepAlong(2), 0 };
  const int          components = executor.OnDevice() && rings.dimension == 3 ? 4 : rings.dimension;
  Buffer             gradients = executor.Allocate(CountOf(size) * components);
  if (executor.OnDevice())
  {
    executor.Launch(GICOVKernel("Differentiate", rings), OverItems(size), image.values, size, perStep, gradients,
                    lengths);
    return gradients;
  }
  const auto differentiateRows = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    for (auto row = static_cast<int>(begin); row < end; ++row)
    {
      for (int x = 0, n = row * size.x; x < size.x; ++x, ++n)
      {
        const float *    voxel = HostData(image.values) + n;
        const std::array differences{ DerivativeAlong(voxel, 1, x, size.x, perStep.x),
                                      DerivativeAlong(voxel, size.x, row % size.y, size.y, perStep.y),
                                      DerivativeAlong(voxel, size.x * size.y, row / size.y, size.z, perStep.z) };
        for (int axis = 0; axis < components; ++axis)
        {
          HostData(gradients)[axis * CountOf(size) + n] = differences[axis];
        }
        if (lengths)
        {
          HostData(lengths)[n] = std::sqrt(differences[0] * differences[0] + differences[1] * differences[1] +
                                           differences[2] * differences[2]);
        }
      }
    }
  };
  executor.ParallelForRows(size, differentiateRows);
  return gradients;
}

void
CountLengths(const Executor & executor, const PixelBuffer & lengths, LengthCounts & counts)
{
  const auto more = PixelCensus(executor, { { lengths.pixels, PixelType::Int32, lengths.region } })
                      .Count({ BinEdges::Even(BinWidth, (LengthBins + 1) * BinWidth, LengthBins) });
  std::transform(counts.begin(), counts.end(), more.begin(), counts.begin(), std::plus());
}

// Flat voxels say nothing of noise or of edges.
GradientSpread
SpreadOf(const LengthCounts & counts)
{
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  const auto   quantile = [&](double share)
  {
    double left = share * total;
    int    bin = 0;
    for (; left > counts[bin]; ++bin)
    {
      left -= counts[bin];
    }
    return PixelValue::Of(static_cast<std::int32_t>((bin + 1 + left / counts[bin]) * BinWidth)).As<float>();
  };
  return total > 0 ? GradientSpread{ quantile(0.25), quantile(0.999) } : GradientSpread{};
}

// The variance that no ring is taken to be below. The deviation is above the background's gradients, where noise would
// otherwise look round, and a little of the strongest edges', for images with no noise.
float
VarianceFloorOf(const LengthCounts & counts, const Rings & rings)
{
  const GradientSpread spread = SpreadOf(counts);
  const float          deviation = std::max(rings.quartilesInFloor * spread.lowerQuartile, 0.009F * spread.strongest);
  return deviation * deviation;
}

struct RowSums
{
  std::vector<float> sums, squares, counts;
};

CLREG_VECTORIZED void
ScoreRing(const float * gradients,
          Extent        size,
          int           row,
          const Rings & rings,
          int           ring,
          const Scoring scoring,
          RowSums &     own,
          float *       scores,
          float *       radii)
{
  float * sums = own.sums.data();
  float * squares = own.squares.data();
  float * counts = own.counts.data(); // First as steps up and down along the row.
  for (std::vector<float> * values : { &own.sums, &own.squares, &own.counts })
  {
    std::fill(values->begin(), values->end(), 0.0F);
  }
  for (int k = ring * scoring.samples; k < (ring + 1) * scoring.samples; ++k)
  {
    const Extent     step = rings.steps[k];
    const RingSample sample = rings.samples[k];
    const int        y = row % size.y + step.y;
    const int        z = row / size.y + step.z;
    const int        left = std::max(scoring.margin, -step.x);
    const int        count = std::min(size.x - scoring.margin, size.x - step.x) - left;
    if (y < 0 || y >= size.y || z < 0 || z >= size.z || count <= 0)
    {
      continue;
    }
    const float * alongX = gradients + (row * size.x + left + sample.offset);
    const float * alongY = alongX + CountOf(size);
    const float * alongZ = rings.dimension == 3 ? alongY + CountOf(size) : alongY; // Times 0 in 2-D.
    CLREG_SIMD
    for (int x = 0; x < count; ++x)
    {
      const float outward = alongX[x] * sample.x + alongY[x] * sample.y + alongZ[x] * sample.z;
      sums[left + x] += outward;
      squares[left + x] += outward * outward;
    }
    ++counts[left];
    --counts[left + count];
  }
  std::partial_sum(counts, counts + size.x, counts);
  const float radius = scoring.firstRadius + static_cast<float>(ring) * scoring.radiusStep;
  CLREG_SIMD
  for (int x = 0; x < size.x; ++x)
  {
    const float score = RingScore(sums[x], squares[x], counts[x], scoring);
    const bool  isBetter = Abs(score) > Abs(scores[x]);
    radii[x] = isBetter ? radius : radii[x];
    scores[x] = isBetter ? score : scores[x];
  }
}

void
ScoreGradients(const Executor &  executor,
               const Buffer &    gradients,
               Extent            size,
               const Rings &     rings,
               float             varianceFloor,
               const ScoreMaps & maps)
{
  Scoring scoring = rings.scoring;
  scoring.varianceFloor = varianceFloor;
  if (executor.OnDevice())
  {
    executor.Launch(GICOVKernel("Score", rings), OverItems(size).EachReading(2 * rings.samples.size()), gradients, size,
                    executor.Upload(rings.samples), executor.Upload(rings.steps), scoring, maps.scores, maps.radii,
                    maps.strengths);
    return;
  }
  const auto scoreRows = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    const std::vector<float> zeros(size.x + 1);
    RowSums                  sums{ zeros, zeros, zeros };
    for (auto row = static_cast<int>(begin); row < end; ++row)
    {
      float * scores = HostData(maps.scores) + row * size.x;
      float * radii = HostData(maps.radii) + row * size.x;
      std::fill_n(scores, size.x, 0.0F);
      std::fill_n(radii, size.x, 0.0F);
      const bool isScored = std::min(row % size.y, size.y - 1 - row % size.y) >= scoring.margin;
      for (int ring = 0; isScored && ring < scoring.rings; ++ring)
      {
        ScoreRing(HostData(gradients), size, row, rings, ring, scoring, sums, scores, radii);
      }
      if (maps.strengths)
      {
        std::transform(scores, scores + size.x, HostData(maps.strengths) + row * size.x,
                       [&](float score) { return StrengthOf(score, scoring); });
      }
    }
  };
  executor.ParallelFor(std::ptrdiff_t{ size.y } * size.z, 1, scoreRows);
}

void
ScoreWhole(const Executor &   executor,
           const ImageView &  input,
           const Rings &      rings,
           const OutputView & scores,
           const OutputView & radii)
{
  const PixelBuffer pixels = Fetch(executor, input);
  const auto        fillScores = [&](const PixelBuffer & first)
  {
    const auto fillRadii = [&](const PixelBuffer & second) {
      Score(executor, pixels, rings, { first.pixels, second.pixels, {} });
    };
    Produce(executor, radii, fillRadii);
  };
  Produce(executor, scores, fillScores);
}

// The floor depends on the whole image, so it takes a pass of its own.
float
VarianceFloorInPieces(const Executor & executor, const ImageView & input, const Rings & rings)
{
  LengthCounts counts{};
  ForEachPiece(input.region,
               [&](const Region & piece)
               {
                 const Region      read = Around(piece, GradientReach(rings), input.region);
                 const PixelBuffer lengths = AllocatePixels(executor, PixelType::Float32, read);
                 GradientsOf(executor, FetchRegion(executor, input, read), rings, lengths.pixels);
                 CountLengths(executor, ComponentOf(executor, lengths, 0, lengths.type, piece), counts);
               });
  return VarianceFloorOf(counts, rings);
}

void
ScoreInPieces(
  const Executor & executor, const ImageView & input, Rings rings, const OutputView & scores, const OutputView & radii)
{
  const float varianceFloor = HasVarianceFloor(rings) ? VarianceFloorInPieces(executor, input, rings) : 0;
  Index       reach = GradientReach(rings);
  for (int axis = 0; axis < 3; ++axis)
  {
    reach[axis] += std::max<std::int64_t>(IndexOf(rings.scoring.reach)[axis], rings.scoring.margin);
  }
  const Assembly allScores(executor, scores);
  const Assembly allRadii(executor, radii);
  ForEachPiece(input.region,
               [&](const Region & piece)
               {
                 const Region      read = Around(piece, reach, input.region);
                 const PixelBuffer ownScores = AllocatePixels(executor, PixelType::Float32, read);
                 const PixelBuffer ownRadii = AllocatePixels(executor, PixelType::Float32, read);
                 LayOn(rings, read.size);
                 ScoreGradients(executor, GradientsOf(executor, FetchRegion(executor, input, read), rings, {}),
                                ExtentOf(read.size), rings, varianceFloor, { ownScores.pixels, ownRadii.pixels, {} });
                 allScores.Add(ComponentOf(executor, ownScores, 0, PixelType::Float32, piece));
                 allRadii.Add(ComponentOf(executor, ownRadii, 0, PixelType::Float32, piece));
               });
  allScores.Publish();
  allRadii.Publish();
}
} // namespace

Kernel
GICOVKernel(const char * name, const Rings & rings)
{
  return { GICOVProgram, name, "-DDIMENSION=" + std::to_string(rings.dimension) };
}

void
Score(const Executor & executor, const PixelBuffer & input, const Rings & rings, const ScoreMaps & maps)
{
  const Buffer gradients = GradientsOf(executor, input, rings, HasVarianceFloor(rings) ? maps.scores : Buffer());
  LengthCounts counts{};
  if (HasVarianceFloor(rings))
  {
    CountLengths(executor, { maps.scores, PixelType::Float32, input.region }, counts);
  }
  ScoreGradients(executor, gradients, ExtentOf(input.region.size), rings, VarianceFloorOf(counts, rings), maps);
}

GradientSpread
SpreadOfGradients(const Executor & executor, const PixelBuffer & input, const Rings & rings)
{
  const PixelBuffer lengths = AllocatePixels(executor, PixelType::Float32, input.region);
  GradientsOf(executor, input, rings, lengths.pixels);
  LengthCounts counts{};
  CountLengths(executor, lengths, counts);
  return SpreadOf(counts);
}

Workload
WorkloadOfScores(const ImageView & input, const Rings & rings)
{
  return WorkloadOver(input, 2e-8 + 2e-10 * static_cast<double>(rings.samples.size()));
}

BackendReport
ScoreRoundness(const Execution &     execution,
               const ImageView &     input,
               const OutputView &    scores,
               const OutputView &    radii,
               const GICOVSettings & settings)
{
  const Rings rings = RingsFor(input, settings);
  Workload    workload = WorkloadOfScores(input, rings);
  workload.transferBytes += TransferBytesOf(scores) + TransferBytesOf(radii);
  return RunOnBackend(execution, workload,
                      [&](const Executor & executor)
                      {
                        if (!Fits([&] { ScoreWhole(executor, input, rings, scores, radii); }))
                        {
                          ScoreInPieces(executor, input, rings, scores, radii);
                        }
                      });
}
} // namespace clreg
