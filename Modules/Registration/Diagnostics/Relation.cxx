#include "Diagnostics/Relation.h"

#include "Metric/SampledMoments.h"
#include "Resample/Warp.h"

#include <algorithm>
#include <numeric>

namespace clreg
{
namespace
{
constexpr int MostProbes = 12000;
constexpr int Shift = 2;

struct Gradients
{
  Vector fixed;
  Vector warped;
};

double
Dot(const Vector & a, const Vector & b)
{
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

class Overlay
{
public:
  Overlay(const Pair & pair, const PackedChain & chain, int shrink, bool usesMasks)
    : m_Grid(pair.fixed.At(shrink).image)
    , m_Spacing(m_Grid.indexToWorld.Scales())
  {
    const Executor &   executor = pair.executor;
    const ImageLevel & moving = pair.moving.At(shrink);
    const auto         warped = [&](const Buffer & values, Interpolation interpolation)
    {
      Buffer result = executor.Allocate(CountOf(m_Grid.size));
      Warp(executor, { values, PixelType::Float32, { {}, IndexOf(moving.image.size) } },
           Compile<float>(chain, m_Grid.indexToWorld, moving.image.indexToWorld.Inverse()),
           { result, PixelType::Float32, { {}, IndexOf(m_Grid.size) } },
           { interpolation, true, PixelValue::Nearest(CLREG_LEFT_OUT, PixelType::Float32) });
      return result;
    };
    m_Fixed = executor.Download(m_Grid.values, CountOf(m_Grid.size));
    m_Warped = executor.Download(warped(moving.image.values, Interpolation::Linear), m_Fixed.size());
    if (!usesMasks)
    {
      return;
    }
    for (const Buffer & mask :
         { pair.fixed.At(shrink).mask, moving.mask ? warped(moving.mask, Interpolation::Nearest) : Buffer() })
    {
      const std::vector<float> included = executor.Download(mask, mask ? m_Fixed.size() : 0);
      std::transform(included.begin(), included.end(), m_Warped.begin(), m_Warped.begin(),
                     [](float inside, float value) { return inside > 0 ? value : CLREG_LEFT_OUT; });
    }
  }

  bool
  Counts(std::int64_t voxel) const
  {
    return m_Warped[voxel] > CLREG_LEFT_OUT / 2;
  }

  std::array<double, 2>
  ValuesAt(std::int64_t voxel) const
  {
    return { m_Fixed[voxel], m_Warped[voxel] };
  }

  // Differences between the neighbours that count.
  Gradients
  GradientsAt(std::int64_t voxel) const
  {
    Gradients    gradients{};
    const Index  size = IndexOf(m_Grid.size);
    std::int64_t step = 1;
    for (int axis = 0; axis < 3; step *= size[axis++])
    {
      const std::int64_t at = voxel / step % size[axis];
      const std::int64_t before = at > 0 && Counts(voxel - step) ? voxel - step : voxel;
      const std::int64_t after = at + 1 < size[axis] && Counts(voxel + step) ? voxel + step : voxel;
      gradients.fixed[axis] = (m_Fixed[after] - m_Fixed[before]) / m_Spacing[axis];
      gradients.warped[axis] = (m_Warped[after] - m_Warped[before]) / m_Spacing[axis];
    }
    return gradients;
  }

  // The fixed image's gradient with the warped one's from a little to one of six sides.
  std::optional<Gradients>
  ShiftedGradients(std::int64_t voxel, const Gradients & own, std::size_t side) const
  {
    const Index        size = IndexOf(m_Grid.size);
    const std::size_t  axis = side / 2;
    const std::int64_t step = Index{ 1, size[0], size[0] * size[1] }[axis];
    const std::int64_t shift = side % 2 == 0 ? Shift : -Shift;
    const std::int64_t at = voxel / step % size[axis] + shift;
    if (at < 0 || at >= size[axis] || !Counts(voxel + shift * step))
    {
      return {};
    }
    return Gradients{ own.fixed, GradientsAt(voxel + shift * step).warped };
  }

private:
  const Volume &     m_Grid;
  Vector             m_Spacing;
  std::vector<float> m_Fixed;
  std::vector<float> m_Warped;
};

// Each voxel weighs as much as the geometric mean of its two gradients, so that flat regions say nothing.
Relation
CompareEdges(const std::vector<Gradients> & probes)
{
  double                weights = 0;
  double                parallel = 0;
  double                signedParallel = 0;
  std::array<Vector, 3> fixedSpread{};
  std::array<Vector, 3> warpedSpread{};
  for (const auto & [fixed, warped] : probes)
  {
    const double fixedSquare = Dot(fixed, fixed);
    const double warpedSquare = Dot(warped, warped);
    if (fixedSquare > 0 && warpedSquare > 0)
    {
      const double lengths = std::sqrt(fixedSquare * warpedSquare);
      const double cosine = Dot(fixed, warped) / lengths;
      const double weight = std::sqrt(lengths);
      weights += weight;
      parallel += weight * cosine * cosine;
      signedParallel += weight * cosine * std::abs(cosine);
      for (int entry = 0; entry < 9; ++entry)
      {
        fixedSpread[entry / 3][entry % 3] += weight * fixed[entry / 3] * fixed[entry % 3] / fixedSquare;
        warpedSpread[entry / 3][entry % 3] += weight * warped[entry / 3] * warped[entry % 3] / warpedSquare;
      }
    }
  }
  Relation relation;
  if (parallel > 0)
  {
    // What shuffling one image's directions would leave, which is more where both have a grain.
    const double chance =
      std::inner_product(fixedSpread.begin(), fixedSpread.end(), warpedSpread.begin(), 0.0, std::plus(), Dot) /
      (weights * weights);
    relation.alignment = (parallel / weights - chance) / std::max(1 - chance, 1e-6);
    relation.agreement = signedParallel / parallel;
  }
  return relation;
}

// The gain is the ratio of the deviations, which misalignment does not shrink as it would a regression's.
void
MeasureResiduals(const Executor & executor, std::vector<double> fixed, std::vector<double> warped, Relation & relation)
{
  const auto count = static_cast<double>(fixed.size());
  const auto centre = [count](std::vector<double> & values)
  {
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    std::transform(values.begin(), values.end(), values.begin(), [mean](double value) { return value - mean; });
  };
  const auto covariance = [count](const std::vector<double> & a, const std::vector<double> & b)
  { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / count; };
  centre(fixed);
  centre(warped);
  const double variance = covariance(fixed, fixed);
  if (variance > 0 && covariance(warped, warped) > 0)
  {
    const double gain = std::sqrt(variance / covariance(warped, warped));
    relation.residual = 2 * (variance - gain * covariance(fixed, warped));
    const std::array both{ &fixed, &warped }; // The device waits meanwhile.
    executor.ParallelFor(2, 1, OneByOne([&both](std::ptrdiff_t n) { std::sort(both[n]->begin(), both[n]->end()); }));
    relation.bend = 2 * (variance - gain * covariance(fixed, warped));
  }
}

Relation
CoarseRelation(const Pair & pair, const PackedChain & chain, bool usesMasks)
{
  const int              shrink = std::max(pair.coarsestShrink / 2, 1);
  const Volume &         grid = pair.fixed.At(shrink).image;
  const Overlay          overlay(pair, chain, shrink, usesMasks);
  std::vector<Gradients> probes;
  std::vector<Gradients> shifted;
  std::vector<double>    fixedValues;
  std::vector<double>    warpedValues;
  const std::int64_t     step = ScatteredStep(grid.size, MostProbes);
  for (std::int64_t voxel = 0; voxel < CountOf(grid.size); voxel += step)
  {
    if (overlay.Counts(voxel))
    {
      fixedValues.push_back(overlay.ValuesAt(voxel)[0]);
      warpedValues.push_back(overlay.ValuesAt(voxel)[1]);
      probes.push_back(overlay.GradientsAt(voxel));
      if (const std::optional<Gradients> beside = overlay.ShiftedGradients(voxel, probes.back(), probes.size() % 6))
      {
        shifted.push_back(*beside);
      }
    }
  }

  Relation     relation = CompareEdges(probes);
  const double shared = static_cast<double>(probes.size() * step) * std::abs(grid.indexToWorld.Determinant());
  relation.overlap = std::min(shared / std::min(pair.fixed.room, pair.moving.room), 1.0);
  relation.sharpness = relation.alignment > 0 ? 1 - CompareEdges(shifted).alignment / relation.alignment : 0;
  MeasureResiduals(pair.executor, fixedValues, warpedValues, relation);
  return relation;
}
} // namespace

Relation
RelationUnder(const Pair & pair, const PackedChain & chain)
{
  Relation relation = CoarseRelation(pair, chain, true);
  if (pair.fixed.At(1).mask || pair.moving.At(1).mask)
  {
    // A tight mask leaves out the very edges that show the fit.
    if (const Relation whole = CoarseRelation(pair, chain, false); whole.alignment > relation.alignment)
    {
      relation.alignment = whole.alignment;
      relation.sharpness = whole.sharpness;
    }
  }

  // A coarse level's line would be off by its blur.
  const ImageLevel & moving = pair.moving.At(1);
  SampledMoments     moments(pair.executor, pair.SamplesOn(1, 32768, chain, moving.image.indexToWorld.Inverse()),
                             moving.image, moving.mask, pair.RuleFor(Metric::Correlation));
  moments.Evaluate(pair.executor.Upload(std::vector{ ToPointMap<float>({}) }));
  const MomentFit line = moments.Result();
  relation.gain = line.gain;
  relation.offset = line.offset;
  return relation;
}
} // namespace clreg
