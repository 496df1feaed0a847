#include "Auto/Trials.h"

#include "Auto/Candidates.h"
#include "Auto/Tuning.h"
#include "Quality/Verdict.h"
#include "Solver/Solver.h"
#include "Terms/Terms.h"

#include <algorithm>

namespace clreg
{
namespace
{
std::string
NameOfDeformation(Metric metric)
{
  switch (metric)
  {
    case Metric::MutualInformation:
      return "a stiff deformation";
    case Metric::SelfSimilarity:
      return "a moderately flexible deformation";
    case Metric::LocalCorrelation:
      return "a free deformation";
    default:
      return std::string("a deformation by ") + NameOf(metric);
  }
}

// That might suit the images, from that of the stiffest deformation to that of the freest. Between smooth images of two
// kinds, any but the stiffest would align what it likes.
std::vector<Metric>
MetricsFor(const Likeness & likeness, int dimension, bool areSmooth, const std::function<bool()> & haveOutlinesInCommon)
{
  const bool isUnexplained = likeness.HasUnexplainedEdges();
  if (likeness.IsOneContrast() || (isUnexplained && areSmooth))
  {
    return { Metric::LocalCorrelation };
  }
  if (isUnexplained && dimension == 2)
  {
    // Two stains of one subject may have only their coarse outlines in common, and correlation would drag the rest.
    return haveOutlinesInCommon() ? std::vector{ Metric::MutualInformation, Metric::LocalCorrelation }
                                  : std::vector{ Metric::LocalCorrelation };
  }
  const bool areUnlike = (std::abs(likeness.agreement) + std::abs(likeness.line.correlation)) / 2 < LikeContrast &&
                         likeness.alignment < WeakAlignment;
  std::vector<Metric> metrics;
  metrics.insert(metrics.end(), isUnexplained ? 0 : 1, Metric::MutualInformation);
  metrics.insert(metrics.end(), areUnlike && !areSmooth ? 1 : 0, Metric::SelfSimilarity);
  // With neither values nor edges in common, correlation would follow speckle and noise.
  const bool shareLittle = areUnlike && !isUnexplained && std::abs(likeness.line.correlation) < LikeContrast;
  metrics.insert(metrics.end(), areSmooth || shareLittle ? 0 : 1, Metric::LocalCorrelation);
  return metrics;
}

Stage
WithoutConsistency(Stage stage)
{
  const auto isIt = [](const Term & term) { return term.name == "consistency"; };
  stage.terms.erase(std::remove_if(stage.terms.begin(), stage.terms.end(), isIt), stage.terms.end());
  for (Level & level : stage.levels)
  {
    level.weights.erase("consistency");
  }
  return stage;
}

// Always leaves one.
Stage
OnLevels(Stage stage, int coarsest, int finest)
{
  std::vector<Level> & levels = stage.levels;
  const auto           isTooFine = [finest](const Level & level) { return level.shrink < finest; };
  const auto           isTooCoarse = [coarsest](const Level & level) { return level.shrink > coarsest; };
  levels.erase(std::remove_if(levels.begin() + 1, levels.end(), isTooFine), levels.end());
  levels.erase(std::remove_if(levels.begin(), levels.end() - 1, isTooCoarse), levels.end() - 1);
  return stage;
}

} // namespace

Gain
Trial::Over(const Trial & other) const
{
  return { score, other.score };
}

bool
Trial::Beats(const Trial & stiffer, double share) const
{
  const Gain gain = Over(stiffer);
  return !gain.Harms() && gain.Whole() > (isExpected ? -gain.error : share * Tuned.choices.clearGain - gain.error / 2);
}

bool
Trial::ClearlyBeats(const Trial & other) const
{
  const Gain gain = Over(other);
  return !gain.Harms() && gain.Whole() - gain.error > Tuned.choices.clearGain;
}

Trials::Trials(const Pair & pair, const RegistrationSettings & settings, const Stage & open)
  : m_Pair(pair)
  , m_Settings(settings)
  , m_Open(open)
  , m_HeldOut(pair)
  , m_Aside(pair.monitor)
{
}

Trial
Trials::Scored(const std::string & name, const PackedChain & chain) const
{
  return { name, chain, m_HeldOut.ScoreOf(chain) };
}

Trial
Trials::Linear(TransformKind model, bool isOneContrast, const AffineMap & start) const
{
  const int   shrink = FineJudgingShrink(m_Pair);
  const Round round{
    model, Tuned.search.finalists, shrink, m_Pair.SampleCount(shrink, RoughSamples), { { StartKind::Matrix, start } }
  };
  std::vector<Term> terms{ { "mi" } };
  terms.insert(terms.end(), isOneContrast ? 0 : 1, EdgeTerm());
  return Scored(model == TransformKind::Rigid ? "a rigid transform" : "an affine transform",
                { { Solved(m_HeldOut.training, round, terms).maps.front() }, {} });
}

Trial
Trials::Deformation(const Trial & before, bool areSmooth) const
{
  const Relation relation = RelationUnder(m_Pair, before.chain, FineJudgingShrink(m_Pair));
  const Likeness likeness{ IntensityLineUnder(m_Pair, before.chain), relation.alignment, relation.agreement };
  const auto     haveOutlinesInCommon = [&]
  {
    return RelationAboveNoise(m_Pair, before.chain, RelationUnder(m_Pair, before.chain, JudgingShrink(m_Pair)))
      .has_value();
  };
  std::vector<Trial> trials;
  for (const Metric metric : m_Settings.metric != Metric::Auto
                               ? std::vector{ m_Settings.metric }
                               : MetricsFor(likeness, m_Pair.dimension, areSmooth, haveOutlinesInCommon))
  {
    // In one contrast, the first link shows most of the gain.
    trials.push_back(Rough(StageFor(metric, likeness, before.chain), before.chain,
                           likeness.IsOneContrast() ? 1 : Tuned.levels.ofOthers.links));
  }
  const auto isBeaten = [&](const Trial & other) { return trials.back().ClearlyBeats(other); };
  if (!isBeaten(before) || !std::all_of(trials.begin(), trials.end() - 1, isBeaten))
  {
    std::transform(trials.begin(), trials.end(), trials.begin(),
                   [&](const Trial & rough) { return Refined(rough, before); });
  }
  Trial best = trials.front();
  for (auto freer = trials.begin() + 1; freer != trials.end(); ++freer)
  {
    // Correlation drags one contrast's edges onto another's, which the score can mistake for a gain.
    const bool isModerate = best.deformation && MetricOf(best.deformation->terms) == Metric::SelfSimilarity;
    best = (isModerate ? freer->ClearlyBeats(best) : freer->Beats(best)) || best.Over(before).Harms() ? *freer : best;
  }
  // Where the contrast explains nothing, a small part may have moved, and the held-out blocks may all lie elsewhere.
  best.isExpected = likeness.HasUnexplainedEdges() || (std::abs(likeness.agreement) > Tuned.choices.oneContrast &&
                                                       std::abs(likeness.line.correlation) > Tuned.choices.oneContrast);
  return best;
}

Trial
Trials::Rough(const Stage & stage, const PackedChain & before, int links) const
{
  return Deformed(stage, before, MostShrink, JudgingShrink(m_Pair), links);
}

Stage
Trials::StageFor(Metric metric, const Likeness & likeness, const PackedChain & before) const
{
  Stage stage = Planner(m_Pair, m_Settings).Completed(m_Open, metric, likeness);
  if (metric == Metric::SelfSimilarity && m_Settings.metric == Metric::Auto && m_Open.levels.empty())
  {
    // Its descriptors cost several times as much as the other terms, and add little on the finest levels.
    stage = OnLevels(stage, MostShrink, std::max(FineJudgingShrink(m_Pair), 2));
  }
  return before.controlPoints ? WithoutConsistency(stage) : stage; // There is no reverse to go on from.
}

// Only the finest level that judges shows a small deformation. Coarse ones can do harm, where they see shading and no
// structure, or slip by a period of a fine texture.
Trial
Trials::Refined(const Trial & rough, const Trial & before) const
{
  const int   fine = FineJudgingShrink(m_Pair);
  const Stage stage = rough.deformation.value_or(m_Open);
  if (rough.Over(before).Harms() && stage.levels.front().shrink > JudgingShrink(m_Pair) && m_Open.levels.empty() &&
      !m_Settings.guidance.HasGuides())
  {
    return Deformed(OnLevels(stage, JudgingShrink(m_Pair), 1), before.chain, MostShrink, fine);
  }
  return fine < JudgingShrink(m_Pair) ? Deformed(stage, rough.chain, fine, fine) : rough;
}

Trial
Trials::Deformed(const Stage & stage, const PackedChain & before, int coarsest, int finest, int links) const
{
  Stage brief = WithoutConsistency(OnLevels(stage, coarsest, finest));
  for (Level & level : brief.levels)
  {
    level.links = std::min(level.links, links);
    level.iterations = Tuned.levels.ofOthers.iterations;
  }
  Trial trial = Scored(NameOfDeformation(MetricOf(stage.terms)), Solve({ m_HeldOut.training, brief, before }).chain);
  trial.deformation = stage;

  return trial;
}
} // namespace clreg
