#include "Plan/TermChoice.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr double LeastAgreementOfOneContrast = 0.8;
constexpr double OneContrastFloor = 4e-4; // A deviation of 2% of the range.

// Local correlation is blind to brightness, which in one contrast also says where things lie. So squared differences
// join it, weighed as a Gaussian likelihood would: less where shading or anatomy leaves a large residual.
constexpr double WeightPerPrecision = 0.1;
constexpr double LeastResidual = 0.004;
constexpr double WeightThatDoublesThePenalty = 10;

// Squared differences would shift edges where the values relate by a curve, or where blur has mixed them.
constexpr double HarmlessBend = 0.001;
constexpr int    CoarsestShrinkWithSquares = 2;
} // namespace

// Local correlation pins down each window, so it can carry a dense grid. A metric of the whole image, or one between
// contrasts, says less about each place, and a dense grid would follow its noise. Each has its own scale.
MetricPreset
PresetOf(Metric metric)
{
  return metric == Metric::LocalCorrelation    ? MetricPreset{ 3, 0.25, 0.25 }
         : metric == Metric::MutualInformation ? MetricPreset{ 10, 3, 1 }
                                               : MetricPreset{ 6, 0.1, 0.1 };
}

Term
LinearTermFor(Metric metric)
{
  return { NameOf(metric == Metric::Correlation || metric == Metric::MeanSquares ? metric
                                                                                 : Metric::MutualInformation) };
}

Metric
SplineMetricFor(const RegistrationSettings & settings, const Relation & relation)
{
  const bool isOneContrast = relation.agreement >= LeastAgreementOfOneContrast;
  return settings.metric != Metric::Auto ? settings.metric
         : isOneContrast                 ? Metric::LocalCorrelation
                                         : Metric::MutualInformation;
}

void
ChooseSplineTerms(Stage & stage, const RegistrationSettings & settings, const Relation & relation)
{
  const Metric metric = SplineMetricFor(settings, relation);
  const double diffusion = settings.smoothness * PresetOf(metric).diffusion;
  stage.terms = { { NameOf(metric) }, { "diffusion", diffusion } };
  if (metric != Metric::LocalCorrelation || relation.agreement < LeastAgreementOfOneContrast)
  {
    return;
  }
  const double straightness = std::clamp(2 - relation.bend / HarmlessBend, 0.0, 1.0);
  const double weight = straightness * WeightPerPrecision / std::max(relation.residual, LeastResidual);
  stage.terms = { { "lncc", 1, { { "variance_floor", OneContrastFloor }, { "covariance_floor", OneContrastFloor } } },
                  { "ssd", weight, { { "gain", relation.gain }, { "offset", relation.offset } } },
                  { "diffusion", diffusion * (1 + weight / WeightThatDoublesThePenalty) } };
  for (Level & level : stage.levels)
  {
    if (level.shrink > CoarsestShrinkWithSquares)
    {
      level.weights = { { "ssd", 0 }, { "diffusion", diffusion } };
    }
  }
}
} // namespace clreg
