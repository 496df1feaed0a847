#include "Plan/MetricChoice.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr double LeastAgreementOfOneContrast = 0.8;
constexpr float  OneContrastFloor = 4e-4F; // A deviation of 2% of the range.

// Local correlation is blind to brightness, which in one contrast also says where things lie. So squared differences
// join it, weighed as a Gaussian likelihood would: less where shading or anatomy leaves a large residual.
constexpr double PullPerPrecision = 0.1;
constexpr double LeastResidual = 0.004;
constexpr double PullThatDoublesThePenalty = 10;

// Squared differences would shift edges where the values relate by a curve, or where blur has mixed them.
constexpr double HarmlessBend = 0.001;
constexpr int    CoarsestPulledShrink = 2;
} // namespace

Stage
SplineStageFor(const Schedule & schedule, const RegistrationSettings & settings, const Relation & relation)
{
  const bool   isOneContrast = relation.agreement >= LeastAgreementOfOneContrast;
  const Metric suited = isOneContrast ? Metric::LocalCorrelation : Metric::MutualInformation;
  const Metric metric = settings.metric == Metric::Auto ? suited : settings.metric;
  Stage        stage = schedule.DefaultSplineStage(settings, metric);
  if (metric == Metric::LocalCorrelation && isOneContrast)
  {
    const double straightness = std::clamp(2 - relation.bend / HarmlessBend, 0.0, 1.0);
    const double weight = straightness * PullPerPrecision / std::max(relation.residual, LeastResidual);
    const double gradient = 2 * weight * relation.gain;
    for (SplineRound & round : stage.splines)
    {
      round.correlation.varianceFloor = round.correlation.bonus = OneContrastFloor;
      if (round.shrink <= CoarsestPulledShrink)
      {
        round.correlation.pull = { static_cast<float>(gradient), static_cast<float>(-gradient * relation.gain),
                                   static_cast<float>(-gradient * relation.offset) };
        round.smoothness *= 1 + weight / PullThatDoublesThePenalty;
      }
    }
  }
  return stage;
}
} // namespace clreg
