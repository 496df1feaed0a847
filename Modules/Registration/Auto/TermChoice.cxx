#include "Auto/TermChoice.h"

#include "Auto/Tuning.h"
#include "Quality/Verdict.h"

#include <algorithm>

namespace clreg
{
namespace
{
Tuning::Penalties
PenaltiesFor(Metric metric, int dimension)
{
  if (metric != Metric::LocalCorrelation)
  {
    return metric == Metric::MutualInformation ? Tuned.terms.ofInformation : Tuned.terms.ofOthers;
  }
  Tuning::Penalties penalties = Tuned.terms.ofLocalCorrelation;
  penalties.diffusion *= dimension == 2 ? Tuned.terms.inAPlane : 1;
  penalties.strain *= dimension == 2 ? Tuned.terms.inAPlane : 1;
  return penalties;
}

// Local correlation is blind to brightness, which in one contrast also says where things lie. So squared differences
// join it, weighed as a Gaussian likelihood would: less where anatomy leaves a large residual.
double
WeightOfSquares(const IntensityLine & line)
{
  const auto   fading = [](double value, double harmless) { return std::clamp(2 - value / harmless, 0.0, 1.0); };
  const double residual = std::max(line.residual, Tuned.terms.leastResidual);
  return line.gain <= 0 || line.correlation < 0 ? 0
                                                : fading(line.bend, Tuned.terms.harmlessBend) *
                                                    fading(line.shading, Tuned.terms.harmlessShadingShare * residual) *
                                                    Tuned.terms.weightPerPrecision / residual;
}
} // namespace

bool
Likeness::IsOneContrast() const
{
  // Edges of one sign are not enough: nuclei and the cells around them have those.
  const auto [less, more] = std::minmax({ std::abs(agreement), std::abs(line.correlation) });
  return more > Tuned.choices.oneContrast && less > LikeContrast;
}

bool
Likeness::HasUnexplainedEdges() const
{
  return std::abs(line.correlation) > std::max(LikeContrast, Tuned.choices.unexplainedRatio * alignment);
}

std::vector<Term>
SimilaritiesFor(Metric metric, bool isOurChoice, const IntensityLine & line)
{
  const auto correlation = [](double covarianceFloor, int radius) -> Term
  {
    return { "lncc",
             1,
             { { "variance_floor", Tuned.terms.varianceFloor },
               { "covariance_floor", covarianceFloor },
               { "emphasis", Tuned.terms.emphasis },
               { "radius", radius },
               { "coarse_radius", 1 } } };
  };
  if (metric == Metric::LocalCorrelation)
  {
    return { correlation(std::copysign(Tuned.terms.covarianceFloor, line.correlation + LikeContrast), 2),
             { "ssd", WeightOfSquares(line), { { "gain", line.gain }, { "offset", line.offset } } } };
  }
  // Between contrasts each makes up for the other: one is misled by shading, and the other by noise.
  return metric == Metric::MutualInformation && isOurChoice ? std::vector<Term>{ { "mi" }, correlation(0, 1) }
                                                            : std::vector<Term>{ { NameOf(metric) } };
}

// Local correlation pins down each window, so it can carry a dense grid: less so where blur has left it little to see,
// or where a linear map has left little but noise. A metric of the whole image, or one between contrasts, says less
// about each place.
double
VoxelsPerCell(Metric metric, int shrink, bool isCoarsest, const Likeness & likeness)
{
  if (metric != Metric::LocalCorrelation)
  {
    return metric == Metric::MutualInformation ? 8 : 6;
  }
  const double explained = std::clamp((likeness.alignment - 0.5) / 0.2, 0.0, 1.0);
  return shrink == 1 ? 3 + explained : shrink == 2 ? 2.5 + explained : isCoarsest ? 3.6 : 3;
}

Term
LinearTermFor(Metric metric)
{
  return { NameOf(metric == Metric::Correlation || metric == Metric::MeanSquares ? metric
                                                                                 : Metric::MutualInformation) };
}

Term
EdgeTerm()
{
  return { "ngf", Tuned.choices.edgeWeight };
}

void
ChooseSplineTerms(
  Stage & stage, const Pair & pair, const RegistrationSettings & settings, Metric metric, const IntensityLine & line)
{
  const Tuning::Penalties penalties = PenaltiesFor(metric, pair.dimension);
  stage.terms = SimilaritiesFor(metric, settings.metric == Metric::Auto, line);
  stage.terms.push_back({ "diffusion", settings.smoothness * penalties.diffusion });
  stage.terms.push_back({ "strain",
                          settings.smoothness * penalties.strain,
                          { { "knee", Tuned.terms.knee }, { "volume", Tuned.terms.volume } } });
  stage.terms.push_back({ "consistency", settings.quality == Quality::Fast ? 0 : penalties.consistency });
  stage.terms.erase(
    std::remove_if(stage.terms.begin(), stage.terms.end(), [](const Term & term) { return term.weight <= 0; }),
    stage.terms.end());

  bool isSymmetric = true;
  for (Level & level : stage.levels)
  {
    const auto voxels =
      std::max(CountOf(pair.fixed.At(level.shrink).image.size), CountOf(pair.moving.At(level.shrink).image.size));
    isSymmetric = isSymmetric && (voxels <= Tuned.levels.mostSymmetricVoxels || settings.quality == Quality::Best);
    const std::map<std::string, double> factors{
      { "ssd", level.shrink > CoarsestShrinkWithSquares ? 0 : 1 },
      { "diffusion", std::pow(level.shrink, metric == Metric::LocalCorrelation ? Tuned.terms.diffusionGrowth : 0) },
      { "consistency", isSymmetric ? 1 : 0 }
    };
    for (const Term & term : stage.terms)
    {
      if (const auto factor = factors.find(term.name); factor != factors.end() && factor->second != 1)
      {
        level.weights.emplace(term.name, factor->second * term.weight);
      }
    }
  }
}
} // namespace clreg
