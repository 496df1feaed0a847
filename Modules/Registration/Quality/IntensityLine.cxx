#include "Quality/IntensityLine.h"

#include "Metric/SampledMoments.h"
#include "Quality/Relation.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr int BlocksAcross = 4;
constexpr int RankedBins = 1024;

using ValueCounts = std::array<int, RankedBins + 1>;

// In each block, the squares that a gain of its own would explain.
double
ShadingOf(const ProbeRule & rule, const std::vector<Probe> & probes, double gain, double offset)
{
  std::array<std::array<double, 2>, std::size_t{ BlocksAcross } * BlocksAcross * BlocksAcross> blocks{};
  const Extent                                                                                 size = rule.size;
  for (int n = 0, x = 0, row = 0; n < rule.count; row += x / size.x, x %= size.x)
  {
    const int first =
      (row / size.y * BlocksAcross / size.z * BlocksAcross + row % size.y * BlocksAcross / size.y) * BlocksAcross;
    for (; x < size.x && n < rule.count; x += rule.step, ++n)
    {
      const Probe & probe = probes[n]; // One that does not count has no warped value.
      auto & [product, square] = blocks[first + x * BlocksAcross / size.x];
      product += (probe.fixed - gain * probe.warped - offset) * probe.warped;
      square += probe.warped * probe.warped;
    }
  }
  double explained = 0;
  for (const auto & [product, square] : blocks)
  {
    explained += square > 0 ? product * product / square : 0;
  }
  return explained;
}

// The squares that the line leaves between values of equal rank. Both have as many values.
double
BendOf(ValueCounts fixed, ValueCounts warped, double gain, double offset)
{
  double squares = 0;
  for (int a = 0, b = 0; a <= RankedBins && b <= RankedBins; ++(fixed[a] == 0 ? a : b))
  {
    const int    paired = std::min(fixed[a], warped[b]);
    const double miss = (a - gain * b) / RankedBins - offset;
    squares += paired * miss * miss;
    fixed[a] -= paired;
    warped[b] -= paired;
  }
  return squares;
}

// The gain is the ratio of the deviations, which misalignment does not shrink as it would a regression's.
void
MeasureResiduals(const Overlay & overlay, IntensityLine & line)
{
  const std::vector<Probe> probes = overlay.Probes();
  ValueCounts              fixed{};
  ValueCounts              warped{};
  std::array<double, 6>    sums{};
  for (const Probe & probe : probes)
  {
    // A blank background fits any line.
    if (SquareOf(probe.ofFixed) + SquareOf(probe.ofWarped) > 0)
    {
      const double a = probe.fixed;
      const double b = probe.warped;
      sums = { sums[0] + 1, sums[1] + a, sums[2] + b, sums[3] + a * a, sums[4] + b * b, sums[5] + a * b };
      ++fixed[static_cast<int>(Clamp(2 * a, 0.0, 2.0) * RankedBins + 1) / 2];
      ++warped[static_cast<int>(Clamp(2 * b, 0.0, 2.0) * RankedBins + 1) / 2];
    }
  }
  const double count = sums[0];
  const double fixedMean = sums[1] / count;
  const double warpedMean = sums[2] / count;
  const double fixedVariance = sums[3] / count - fixedMean * fixedMean;
  const double warpedVariance = sums[4] / count - warpedMean * warpedMean;
  if (fixedVariance > 0 && warpedVariance > 0)
  {
    const double covariance = sums[5] / count - fixedMean * warpedMean;
    const double gain = std::sqrt(fixedVariance / warpedVariance);
    const double offset = fixedMean - gain * warpedMean;
    line.residual = 2 * (fixedVariance - gain * covariance);
    line.correlation = covariance / std::sqrt(fixedVariance * warpedVariance);
    line.shading = ShadingOf(overlay.rule, probes, gain, offset) / count;
    line.bend = BendOf(fixed, warped, gain, offset) / count;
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
