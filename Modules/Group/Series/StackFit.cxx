#include "Series/StackFit.h"

#include "Compute/HostMemory.h"
#include "Compute/Voxels.h"
#include "Intensity/Pointwise.h"
#include "Registration/Descent.h"
#include "Registration/Padding.h"
#include "Resample/Smooth.h"
#include "Series/EdgeSamples.h"
#include "SeriesProgram.h"
#include "Transform/CompiledChain.h"
#include "clregErrors.h"

#include <cstring>

namespace clreg
{
namespace
{
constexpr int    Runs = 512;
constexpr int    MostIterations = 40;
constexpr double SettledShareOfBlur = 0.002;
constexpr double OutlierDeviations = 3;
constexpr double LeastResidual =
  0.02; // Of the reference's deviation. Less is interpolation, and no sign of an outlier.
constexpr double LeastSeenShare = 0.1;

/** Volumes one after another, as floats on the backend. */
struct Stack
{
  Buffer    values;
  Extent    size; // Of one.
  int       count;
  AffineMap indexToWorld;

  // Along z, each volume is taken for a slice, so that none bleeds into the next.
  Buffer
  Blurred(const Executor & executor, double blur) const
  {
    const Vector sigmas = SigmasFor(blur, indexToWorld);
    const Volume inPlane =
      Smooth(executor, { values, { size.x, size.y, size.z * count }, {} }, { sigmas[0], sigmas[1], 0 });
    return Smooth(executor, { inPlane.values, { size.x * size.y, size.z, count }, {} }, { 0, sigmas[2], 0 }).values;
  }
};

// The grid of those voxels of an image, which are counted from its first.
ImageView
GridOf(const ImageView & image, const Region & part)
{
  Vector first{};
  std::copy(part.start.begin(), part.start.end(), first.begin());
  return { nullptr, image.type, { {}, part.size }, image.BufferToWorld() * AffineMap::Translation(first) };
}

void
CopyPart(const ImageView & image, const Region & part, void * target)
{
  const std::size_t pixel = BytesOf(image.type);
  const Index &     size = image.region.size;
  if (part.size == size)
  {
    std::memcpy(target, image.pixels, part.Count() * pixel);
    return;
  }
  for (std::int64_t row = 0; row < part.size[1] * part.size[2]; ++row)
  {
    const std::int64_t first =
      ((part.start[2] + row / part.size[1]) * size[1] + part.start[1] + row % part.size[1]) * size[0] + part.start[0];
    std::memcpy(static_cast<char *>(target) + row * part.size[0] * pixel,
                static_cast<const char *>(image.pixels) + first * pixel, part.size[0] * pixel);
  }
}

// Calls `visit(stack, first)`, with that part of each volume. Where the device's memory runs out, it goes on with half
// as many volumes.
template <typename TVisit>
void
ForEachStack(const Executor &               executor,
             const ImageGroup &             volumes,
             const std::vector<VolumeFit> & fits,
             const Region &                 part,
             TVisit &&                      visit)
{
  const ImageView   grid = GridOf(volumes.read(fits.front().volume).view, part);
  const std::size_t voxels = executor.OnDevice() ? 1U << 25U : std::size_t{ 1U << 21U } * executor.Threads();
  std::size_t most = std::clamp<std::size_t>(std::min<std::size_t>(voxels, 1U << 27U) / grid.region.Count(), 1, 1024);
  for (std::size_t first = 0; first < fits.size();)
  {
    const std::size_t count = std::min(most, fits.size() - first);
    const Buffer      pixels = HostPool().Take(count * grid.Bytes());
    for (std::size_t n = 0; n < count; ++n)
    {
      CopyPart(volumes.read(fits[first + n].volume).view, part, HostData<char>(pixels) + n * grid.Bytes());
    }
    ImageView all{ pixels.get(), grid.type, grid.region, {} };
    all.region.size[2] *= static_cast<std::int64_t>(count);
    try
    {
      visit(Stack{ ToFloat(executor, all).values, ExtentOf(grid.region.size), static_cast<int>(count),
                   grid.BufferToWorld() },
            first);
      executor.Finish();
      first += count;
    }
    catch (const MemoryError &)
    {
      most = count / 2;
      if (most == 0)
      {
        throw;
      }
    }
  }
}

// Inverse compositional Gauss-Newton (Baker and Matthews 2004), with less weight on outliers.
class StackLevel final : public Objective
{
public:
  StackLevel(const Executor &         executor,
             const Stack &            stack,
             const EdgeSamples &      edges,
             Buffer                   samples,
             std::vector<VolumeFit> & fits)
    : m_Executor(executor)
    , m_Stack(stack)
    , m_Edges(edges)
    , m_Samples(std::move(samples))
    , m_Values(stack.Blurred(executor, edges.blur))
    , m_Fits(fits)
    , m_States(fits.size(), { {}, static_cast<float>(edges.mean), static_cast<float>(1 / edges.deviation), 0, 1 })
  {
  }

  CostValues
  Differentiate(Wanted /*wanted*/) override
  {
    m_Sums = Sums();
    return {};
  }

  // The first only matches the values.
  bool
  Step(int iteration) override
  {
    bool moves = false;
    for (std::size_t n = 0; n < m_Fits.size(); ++n)
    {
      m_States[n].isActive = m_States[n].isActive != 0 && StepVolume(n, &m_Sums[n * MatchSums], iteration > 0) ? 1 : 0;
      moves = moves || m_States[n].isActive != 0;
    }
    return moves;
  }

  // With no weight taken off outliers, which would flatter a bad fit.
  void
  Correlate()
  {
    for (StackedVolume & state : m_States)
    {
      state = { {}, state.offset, state.perGain, 0, 1 };
    }
    const std::vector<float> sums = Sums();
    for (std::size_t n = 0; n < m_Fits.size(); ++n)
    {
      m_Fits[n].correlation = MomentsOf(&sums[n * MatchSums]).correlation;
    }
  }

private:
  struct Match
  {
    double gain = 1, offset = 0, correlation = 0;
  };

  Match
  MomentsOf(const float * sums) const
  {
    const double weight = sums[SumOfWeights];
    const double a = sums[SumOfFixed] / weight;
    const double b = sums[SumOfMoving] / weight;
    const double ofA = sums[SumOfFixedSquares] / weight - a * a;
    const double ofB = sums[SumOfMovingSquares] / weight - b * b;
    if (!(weight > LeastSeenShare * static_cast<double>(m_Edges.samples.size()) && ofA > 0 && ofB > 1e-5 * b * b))
    {
      return {};
    }
    const double gain = std::sqrt(ofB / ofA);
    return { gain, b - gain * a, (sums[SumOfProducts] / weight - a * b) / (gain * ofA) };
  }

  // Returns whether the volume needs another.
  bool
  StepVolume(std::size_t n, const float * sums, bool moves)
  {
    const Match     match = MomentsOf(sums);
    StackedVolume & state = m_States[n];
    state.offset += static_cast<float>(match.offset / state.perGain);
    state.perGain /= static_cast<float>(match.gain);
    if (match.correlation <= 0 || !moves)
    {
      return match.correlation > 0;
    }
    const double variance = std::max<double>(sums[SumOfResiduals] / sums[SumOfWeights], LeastResidual * LeastResidual);
    state.outlierRate = static_cast<float>(1 / (OutlierDeviations * OutlierDeviations * variance));
    const AffineMap move = m_Edges.MoveFor(sums);
    double          length = 0;
    for (int entry = 0; entry < 12; ++entry)
    {
      length = std::max(length, std::abs(move.rows[entry / 4][entry % 4] - (entry % 5 == 0 ? 1 : 0)));
    }
    if (!(length < 0.25)) // Of the image's radius: far beyond what a gradient can tell.
    {
      return false;
    }
    m_Fits[n].map = m_Fits[n].map * m_Edges.frameToWorld * move.Inverse() * m_Edges.frameToWorld.Inverse();
    return length * m_Edges.frameToWorld.Scales()[0] > SettledShareOfBlur * m_Edges.blur;
  }

  std::vector<float>
  Sums()
  {
    const AffineMap toIndex = m_Stack.indexToWorld.Inverse();
    for (std::size_t n = 0; n < m_Fits.size(); ++n)
    {
      m_States[n].toIndex = RoundedMap<float>(toIndex * m_Fits[n].map * m_Edges.frameToWorld);
    }
    const std::size_t count = m_Fits.size() * MatchSums;
    const Buffer      partials = m_Executor.Allocate(count * Runs);
    const Buffer      sums = m_Executor.Allocate(count);
    ForEachVoxel<MatchRun>(m_Executor, { SeriesProgram, "MatchRuns" }, { Runs, m_Stack.count, 1 }, m_Stack.size,
                           MarginsOf(m_Stack.size), static_cast<int>(m_Edges.samples.size()), m_Samples, m_Values,
                           m_Executor.Upload(m_States), partials);
    ForEachVoxel<AddRuns>(m_Executor, { SeriesProgram, "AddAllRuns" }, { MatchSums, m_Stack.count, 1 }, Runs, partials,
                          sums);
    return m_Executor.Download(sums, count);
  }

  const Executor &           m_Executor;
  const Stack &              m_Stack;
  const EdgeSamples &        m_Edges;
  Buffer                     m_Samples;
  Buffer                     m_Values;
  std::vector<VolumeFit> &   m_Fits;
  std::vector<StackedVolume> m_States;
  std::vector<float>         m_Sums;
};
} // namespace

void
FitStack(const Executor &         executor,
         const ImageGroup &       volumes,
         const FloatImage &       reference,
         TransformKind            model,
         bool                     isNear,
         std::vector<VolumeFit> & fits)
{
  // Padding stands still while the subject moves. A mean has none of its own, so it is cut as the volumes are.
  const HeldImage one = volumes.read(fits.front().volume);
  const Region    part = UnpaddedRegionOf(executor.OnHost(), one.view);
  const bool      sharesGrid =
    reference.region.size == one.view.region.size && reference.indexToWorld.rows == one.view.BufferToWorld().rows;
  const Region ofReference = sharesGrid ? part : UnpaddedRegionOf(executor.OnHost(), reference.View());
  FloatImage   unpadded;
  unpadded.region = { {}, ofReference.size };
  unpadded.indexToWorld = GridOf(reference.View(), ofReference).indexToWorld;
  unpadded.pixels.resize(ofReference.Count());
  CopyPart(reference.View(), ofReference, unpadded.pixels.data());

  const std::vector<double> blurs = BlursFor(unpadded);
  std::vector<EdgeSamples>  levels;
  std::vector<Buffer>       samples;
  for (auto blur = isNear ? blurs.end() - 1 : blurs.begin(); blur != blurs.end(); ++blur)
  {
    if (EdgeSamples edges(executor.OnHost(), unpadded, *blur, model); !edges.samples.empty())
    {
      samples.push_back(executor.Upload(edges.samples));
      levels.push_back(std::move(edges));
    }
  }
  std::vector<VolumeFit> fitted = fits; // A device that fails must leave the starts as they were.
  ForEachStack(executor, volumes, fits, part,
               [&](const Stack & stack, std::size_t first)
               {
                 std::vector<VolumeFit> some(&fits[first], &fits[first] + stack.count);
                 for (std::size_t n = 0; n < levels.size(); ++n)
                 {
                   StackLevel level(executor, stack, levels[n], samples[n], some);
                   Descend(level, MostIterations);
                   if (n + 1 == levels.size())
                   {
                     level.Correlate();
                   }
                 }
                 std::copy(some.begin(), some.end(), &fitted[first]);
               });
  fits = fitted;
}

void
AverageStack(const Executor &               executor,
             const ImageGroup &             volumes,
             const std::vector<VolumeFit> & fits,
             FloatImage &                   mean)
{
  const std::size_t voxels = mean.region.Count();
  const Buffer      sums = executor.Zeros(voxels);
  const Buffer      counts = executor.Zeros(voxels);
  ForEachStack(executor, volumes, fits, UnpaddedRegionOf(executor.OnHost(), volumes.read(fits.front().volume).view),
               [&](const Stack & stack, std::size_t first)
               {
                 std::vector<StackedVolume> states(stack.count);
                 for (std::size_t n = 0; n < states.size(); ++n)
                 {
                   states[n].toIndex =
                     RoundedMap<float>(stack.indexToWorld.Inverse() * fits[first + n].map * mean.indexToWorld);
                 }
                 ForEachVoxel<AddStackAt>(executor, { SeriesProgram, "AddStack" }, ExtentOf(mean.region.size),
                                          stack.size, stack.count, stack.values, executor.Upload(states), sums, counts);
               });
  mean.pixels = executor.Download(sums, voxels);
  const std::vector<float> seen = executor.Download(counts, voxels);
  std::transform(mean.pixels.begin(), mean.pixels.end(), seen.begin(), mean.pixels.begin(),
                 [](float sum, float count) { return count > 0 ? sum / count : NAN; });
}
} // namespace clreg
