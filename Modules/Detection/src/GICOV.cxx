#include "GICOV.h"

#include "GICOVProgram.h"
#include "Histogram.h"
#include "ImageJob.h"
#include "Smooth.h"
#include "clregPixelValue.h"

#include <numeric>

namespace clreg
{
namespace
{
// A device keeps a voxel's components together. The host keeps a plane of each.
Buffer
Differentiate(const Executor & executor, const Volume & image, const Rings & rings, const Buffer & lengths)
{
  const Extent size = image.size;
  const auto   perStepAlong = [&](int axis)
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
  executor.ParallelForRows(
    size,
    [&](std::ptrdiff_t begin, std::ptrdiff_t end)
    {
      for (auto row = static_cast<int>(begin); row < end; ++row)
      {
        for (int x = 0, n = row * size.x; x < size.x; ++x, ++n)
        {
          const float *    voxel = HostData(image.values) + n;
          const std::array slopes{ SlopeAlong(voxel, 1, x, size.x, perStep.x),
                                   SlopeAlong(voxel, size.x, row % size.y, size.y, perStep.y),
                                   SlopeAlong(voxel, size.x * size.y, row / size.y, size.z, perStep.z) };
          for (int axis = 0; axis < components; ++axis)
          {
            HostData(gradients)[axis * CountOf(size) + n] = slopes[axis];
          }
          if (lengths)
          {
            HostData(lengths)[n] = std::sqrt(slopes[0] * slopes[0] + slopes[1] * slopes[1] + slopes[2] * slopes[2]);
          }
        }
      }
    });
  return gradients;
}

// The deviation that no ring is taken to be below: well above the background's slopes, where noise would otherwise
// look round, and a little of the strongest edges', for images with no noise. Flat voxels say nothing of either.
float
DeviationFloor(const Executor & executor, const Buffer & lengths, const Region & region)
{
  // A positive float's bits rise with it, so even bins of those are eighths of an octave.
  constexpr int    bins = 2039;
  constexpr double width = 1 << 20;
  const auto       counts = PixelCensus(executor, { { lengths, PixelType::Int32, region } })
                        .Count({ BinEdges::Even(width, (bins + 1) * width, bins) });
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  const auto   quantile = [&](double share)
  {
    double left = share * total;
    int    bin = 0;
    for (; left > counts[bin]; ++bin)
    {
      left -= counts[bin];
    }
    return PixelValue::Of(static_cast<std::int32_t>((bin + 1 + left / counts[bin]) * width)).As<float>();
  };
  return total > 0 ? std::max(8 * quantile(0.25), 0.02F * quantile(0.999)) : 0;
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
} // namespace

Kernel
GICOVKernel(const char * name, const Rings & rings)
{
  return { GICOVProgram, name, "-DDIMENSION=" + std::to_string(rings.dimension) };
}

void
Score(const Executor & executor, const PixelBuffer & input, const Rings & rings, const ScoreMaps & maps)
{
  const Extent size = ExtentOf(input.region.size);
  Scoring      scoring = rings.scoring;
  Volume       image{ ComponentOf(executor, input, 0, PixelType::Float32, input.region).pixels, size, {} };
  Buffer       gradients;
  if (scoring.squares != 0)
  {
    gradients = Differentiate(executor, image, rings, {});
  }
  else
  {
    const auto sigma = [&](int axis)
    { return axis < rings.dimension ? rings.smallestRadius / 4 / rings.spacing[axis] : 0; };
    image = Smooth(executor, image, { sigma(0), sigma(1), sigma(2) });
    gradients = Differentiate(executor, image, rings, maps.scores);
    const float deviation = DeviationFloor(executor, maps.scores, input.region);
    scoring.varianceFloor = deviation * deviation;
  }
  if (executor.OnDevice())
  {
    executor.Launch(GICOVKernel("Score", rings), OverItems(size), gradients, size, executor.Upload(rings.samples),
                    executor.Upload(rings.steps), scoring, maps.scores, maps.radii, maps.strengths);
  }
  else
  {
    ScoreOnHost(executor, gradients, size, rings, scoring, maps);
  }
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
                        const PixelBuffer pixels = Fetch(executor, input);
                        Produce(executor, scores,
                                [&](const PixelBuffer & first)
                                {
                                  Produce(executor, radii,
                                          [&](const PixelBuffer & second) {
                                            Score(executor, pixels, rings, { first.pixels, second.pixels, {} });
                                          });
                                });
                      });
}
} // namespace clreg
