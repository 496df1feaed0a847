#include "Metric/SampledMoments.h"
#include "Terms/Terms.h"

namespace clreg
{
namespace
{
using RuleMaker = MomentRule (*)(const Term &, const Pair &);

MomentRule
RuleOfMetric(const Term & term, const Pair & pair)
{
  return pair.RuleFor(MetricOf({ term }));
}

// Labels have no settings, and are compared as they are.
MomentRule
RuleOfSquares(const Term & term, const Pair & /*pair*/)
{
  return term.settings.empty() ? MomentRule{ CLREG_SQUARES, 1, 0 }
                               : MomentRule{ CLREG_SQUARES, static_cast<float>(term.settings.at("gain")),
                                             static_cast<float>(term.settings.at("offset")) };
}

template <RuleMaker VRuleOf>
BoundTerm
MomentsForLink(const Term & term, const LinkState & link)
{
  return Similarity(term, link,
                    std::make_shared<GlobalMoments>(link.pair.executor, link.fixed,
                                                    static_cast<int>(CountOf(link.grid.voxels)),
                                                    VRuleOf(term, link.pair)));
}

template <RuleMaker VRuleOf>
BoundTerm
MomentsForSamples(const Term & term, const SampleState & state)
{
  return Similarity(term, state,
                    std::make_shared<SampledMoments>(state.pair.executor, state.samples, state.moving.image,
                                                     state.moving.mask, VRuleOf(term, state.pair)));
}

// Their derivative needs no sums, so another similarity's pass can carry it.
BoundTerm
SquaresForLink(const Term & term, const LinkState & link)
{
  const MomentRule rule = RuleOfSquares(term, link.pair);
  const double     byFixed = 2 * term.weight * rule.gain;
  const Vector     derivative{ byFixed, -byFixed * rule.gain, -byFixed * rule.offset };
  BoundTerm        bound = MomentsForLink<RuleOfSquares>(term, link);
  bound.addGradient = [derivative, &link, alone = bound.addGradient]
  {
    if (!link.gradient.Fuse(derivative))
    {
      alone();
    }
  };
  return bound;
}

Term
ReversedSquares(const Term & term)
{
  const double gain = term.settings.at("gain");
  return gain == 0 ? term
                   : Term{ term.name,
                           term.weight * gain * gain,
                           { { "gain", 1 / gain }, { "offset", -term.settings.at("offset") / gain } },
                           term.channel };
}
} // namespace

TermKind
CorrelationTerm()
{
  return { "ncc", Metric::Correlation, {}, MomentsForLink<RuleOfMetric>, MomentsForSamples<RuleOfMetric> };
}

TermKind
MeanSquaresTerm()
{
  return { "mse", Metric::MeanSquares, {}, MomentsForLink<RuleOfMetric>, MomentsForSamples<RuleOfMetric> };
}

TermKind
SquaredDifferencesTerm()
{
  return { "ssd",
           Metric::MeanSquares,
           { { "gain", 1, -1e6, 1e6 }, { "offset", 0, -1e6, 1e6 } },
           SquaresForLink,
           MomentsForSamples<RuleOfSquares>,
           TermInput::Intensities,
           ReversedSquares };
}

TermKind
LabelsTerm()
{
  return { "labels", Metric::MeanSquares, {}, SquaresForLink, MomentsForSamples<RuleOfSquares>, TermInput::Labels };
}
} // namespace clreg
