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
ForLink(const Term & term, const LinkState & link)
{
  return Similarity(term, std::make_shared<GlobalMoments>(link.pair.executor, link.fixed,
                                                          static_cast<int>(CountOf(link.grid.voxels)),
                                                          RuleOf(term, link.pair)));
}

std::unique_ptr<SampledMetric>
ForSamples(const Term & term, const SampleState & state)
{
  return std::make_unique<SampledMoments>(state.pair.executor, state.samples, state.moving.image, state.moving.mask,
                                          RuleOf(term, state.pair));
}
} // namespace

TermKind
CorrelationTerm()
{
  return { "ncc", Metric::Correlation, {}, ForLink, ForSamples };
}

TermKind
MeanSquaresTerm()
{
  return { "mse", Metric::MeanSquares, {}, ForLink, ForSamples };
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
    return [derivative, alone = ForLink(term, link)](LinkGradient & gradient)
    {
      if (!gradient.Fuse(derivative))
      {
        alone(gradient);
      }
    };
  };
  return { "ssd", Metric::MeanSquares, { { "gain", 1, -1e6, 1e6 }, { "offset", 0, -1e6, 1e6 } }, forLink, ForSamples };
}
} // namespace clreg
