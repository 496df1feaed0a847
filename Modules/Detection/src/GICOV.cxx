#include "GICOV.h"

#include "Compute/ImageJob.h"
#include "Compute/Pieces.h"
#include "Compute/Volume.h"
#include "GICOVProgram.h"
#include "Gradients.h"

#include <numeric>

namespace clreg
{
namespace
{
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
ScoreOnHost(const Executor &  executor,
            const Buffer &    gradients,
            Extent            size,
            const Rings &     rings,
            const Scoring &   scoring,
            const ScoreMaps & maps)
{
  executor.ParallelFor(std::ptrdiff_t{ size.y } * size.z, 1,
                       [&](std::ptrdiff_t begin, std::ptrdiff_t end)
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
                       });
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
  }
  else
  {
    ScoreOnHost(executor, gradients, size, rings, scoring, maps);
  }
}

void
ScoreWhole(const Executor &   executor,
           const ImageView &  input,
           const Rings &      rings,
           const OutputView & scores,
           const OutputView & radii)
{
  const PixelBuffer pixels = Fetch(executor, input);
  Produce(executor, scores,
          [&](const PixelBuffer & first)
          {
            Produce(executor, radii,
                    [&](const PixelBuffer & second) {
                      Score(executor, pixels, rings, { first.pixels, second.pixels, {} });
                    });
          });
}

// The floor depends on the whole image, so it takes a pass of its own.
float
VarianceFloorInPieces(const Executor & executor, const ImageView & input, const Rings & rings)
{
  LengthCensus census;
  ForEachPiece(input.region,
               [&](const Region & piece)
               {
                 const Region      read = Around(piece, GradientReach(rings), input.region);
                 const PixelBuffer lengths = AllocatePixels(executor, PixelType::Float32, read);
                 GradientsOf(executor, FetchRegion(executor, input, read), rings, lengths.pixels);
                 census.Add(executor, ComponentOf(executor, lengths, 0, lengths.type, piece));
               });
  return census.VarianceFloor();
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
  LengthCensus census;
  if (HasVarianceFloor(rings))
  {
    census.Add(executor, { maps.scores, PixelType::Float32, input.region });
  }
  ScoreGradients(executor, gradients, ExtentOf(input.region.size), rings, census.VarianceFloor(), maps);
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
