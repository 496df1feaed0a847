#include "Auto/IntensityLine.h"

#include "Metric/SampledMoments.h"
#include "Quality/Relation.h"

#include <algorithm>
#include <numeric>

namespace clreg
{
namespace
{
constexpr int         BlocksAcross = 4;
constexpr std::size_t MostRanked = 3000; // The device waits while they are sorted.

// In each block, the squares that a gain of its own would explain.
double
ShadingOf(const ProbeRule & rule, const std::vector<Probe> & probes, double gain, double offset)
{
  std::array<std::array<double, 2>, std::size_t{ BlocksAcross } * BlocksAcross * BlocksAcross> blocks{};
  const Extent                                                                                 size = rule.size;
  for (int n = 0; n < rule.count; ++n)
  {
    const Probe & probe = probes[n];
    const int     voxel = n * rule.step;
    const auto    along = [](unsigned int at, unsigned int length) { return at % length * BlocksAcross / length; };
    auto & [product, square] =
      blocks[(along(voxel / size.x / size.y, size.z) * BlocksAcross + along(voxel / size.x, size.y)) * BlocksAcross +
             along(voxel, size.x)];
    product +=
      (probe.fixed - gain * probe.warped - offset) * probe.warped; // A probe that does not count has no warped value.
    square += probe.warped * probe.warped;
  }
  double explained = 0;
  for (const auto & [product, square] : blocks)
  {
    explained += square > 0 ? product * product / square : 0;
  }
  return explained;
}

// The gain is the ratio of the deviations, which misalignment does not shrink as it would a regression's.
void
MeasureResiduals(const Overlay & overlay, IntensityLine & line)
{
  const std::vector<Probe> probes = overlay.Probes();
  std::vector<double>      fixed;
  std::vector<double>      warped;
  for (const Probe & probe : probes)
  {
    // A blank background fits any line.
    if (SquareOf(probe.ofFixed) + SquareOf(probe.ofWarped) > 0)
    {
      fixed.push_back(probe.fixed);
      warped.push_back(probe.warped);
    }
  }
  const auto count = static_cast<double>(fixed.size());
  const auto centre = [count](std::vector<double> & values)
  {
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    std::transform(values.begin(), values.end(), values.begin(), [mean](double value) { return value - mean; });
    return mean;
  };
  const auto covariance = [](const std::vector<double> & a, const std::vector<double> & b)
  { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / static_cast<double>(a.size()); };
  const double fixedMean = centre(fixed);
  const double warpedMean = centre(warped);
  const double variance = covariance(fixed, fixed);
  if (variance > 0 && covariance(warped, warped) > 0)
  {
    const double gain = std::sqrt(variance / covariance(warped, warped));
    line.residual = 2 * (variance - gain * covariance(fixed, warped));
    line.shading = ShadingOf(overlay.rule, probes, gain, fixedMean - gain * warpedMean) / count;
    const auto quantiles = [](const std::vector<double> & values)
    {
      std::vector<double> some;
      for (std::size_t n = 0; n < values.size(); n += 1 + values.size() / MostRanked)
      {
        some.push_back(values[n]);
      }
      std::sort(some.begin(), some.end());
      return some;
    };
    fixed = quantiles(fixed);
    warped = quantiles(warped);
    line.bend =
      covariance(fixed, fixed) - 2 * gain * covariance(fixed, warped) + gain * gain * covariance(warped, warped);
  }
}
} // namespace

IntensityLine
IntensityLineUnder(const Pair & pair, const PackedChain & chain)
{
  // A coarse level's line would be off by its blur.
  const ImageLevel & moving = pair.moving.At(1);
  SampledMoments     moments(pair.executor, pair.SamplesOn(1, RoughSamples, chain, moving.image.indexToWorld.Inverse()),
                             moving.image, moving.mask, pair.RuleFor(Metric::Correlation));
  moments.Evaluate(pair.executor.Upload(std::vector{ ToPointMap<float>({}) }));
  const MomentFit fit = moments.Result();
  IntensityLine   line{ fit.gain, fit.offset };
  MeasureResiduals(Overlay(pair, chain, JudgingShrink(pair)), line);
  return line;
}
} // namespace clreg
