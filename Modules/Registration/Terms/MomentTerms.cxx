#include "Metric/SampledMoments.h"
#include "Terms/Terms.h"

namespace clreg
{
namespace
{
MomentRule
RuleOf(const Term & term, const Pair & pair)
{
  return term.name == "ssd" ? MomentRule{ CLREG_SQUARES, static_cast<float>(term.settings.at("gain")),
                                          static_cast<float>(term.settings.at("offset")) }
                            : pair.RuleFor(MetricOf({ term }));
}

LinkTerm
MomentsForLink(const Term & term, const LinkState & link)
{
  return Similarity(term, std::make_shared<GlobalMoments>(link.pair.executor, link.fixed,
                                                          static_cast<int>(CountOf(link.grid.voxels)),
                                                          RuleOf(term, link.pair)));
}

std::unique_ptr<SampledMetric>
MomentsForSamples(const Term & term, const SampleState & state)
{
  return std::make_unique<SampledMoments>(state.pair.executor, state.samples, state.moving.image, state.moving.mask,
                                          RuleOf(term, state.pair));
}
} // namespace

TermKind
CorrelationTerm()
{
  return { "ncc", Metric::Correlation, {}, MomentsForLink, MomentsForSamples };
}

TermKind
MeanSquaresTerm()
{
  return { "mse", Metric::MeanSquares, {}, MomentsForLink, MomentsForSamples };
}

// Its derivative needs no sums, so another similarity's pass can carry it.
TermKind
SquaredDifferencesTerm()
{
  const auto forLink = [](const Term & term, const LinkState & link) -> LinkTerm
  {
    const double gain = term.settings.at("gain");
    const double byFixed = 2 * term.weight * gain;
    const Vector derivative{ byFixed, -byFixed * gain, -byFixed * term.settings.at("offset") };
    return [derivative, alone = MomentsForLink(term, link)](LinkGradient & gradient)
    {
      if (!gradient.Fuse(derivative))
      {
        alone(gradient);
      }
    };
  };
  return {
    "ssd", Metric::MeanSquares, { { "gain", 1, -1e6, 1e6 }, { "offset", 0, -1e6, 1e6 } }, forLink, MomentsForSamples
  };
}

// ByImages turns it into `ssd` on each plane of the labels.
TermKind
LabelsTerm()
{
  return { "labels", Metric::MeanSquares, {}, MomentsForLink, MomentsForSamples };
}
} // namespace clreg
