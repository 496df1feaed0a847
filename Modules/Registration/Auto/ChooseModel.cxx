#include "Auto/ChooseModel.h"

#include "Auto/Trials.h"
#include "Auto/Tuning.h"
#include "Compute/Text.h"
#include "Images/Starts.h"
#include "Quality/Verdict.h"
#include "Terms/Terms.h"

namespace clreg
{
namespace
{
// What to believe when the images say nothing. Images of two sizes that share their first voxel have lost their
// origins.
Start
PlausibleStartOf(const Pair & pair)
{
  const AffineMap centres = BetweenCentres(pair);
  if (pair.VoxelsBetween({}, centres, 1) < 0.01)
  {
    return { StartKind::Headers };
  }
  const Relation byHeaders = RelationUnder(pair, { { AffineMap() }, {} }, JudgingShrink(pair));
  const Relation byCentres = RelationUnder(pair, { { centres }, {} }, JudgingShrink(pair));
  const auto     score = [](const Relation & one) { return std::max(one.alignment, 0.0) * std::sqrt(one.overlap); };
  const bool     areTrusted =
    byHeaders.overlap > LeastOverlap && pair.VoxelsBetween({}, MapOf({ StartKind::Origins }, pair), 1) > 0.01;
  return score(byCentres) > score(byHeaders) + (areTrusted ? 1 : -2) * Tuned.choices.slight
           ? Start{ StartKind::Matrix, centres, StartKind::Centres }
           : Start{ StartKind::Headers };
}

// About the middle of the fixed image.
AffineMap
NearestRigid(const Pair & pair, const AffineMap & map)
{
  const Vector middle = pair.fixed.boxToWorld({ 0.5, 0.5, 0.5 });
  return AffineMap::Translation(map(middle)) * map.Orientation() * AffineMap::Translation(middle).Inverse();
}

std::string
Chose(const Trial & chosen, const Trial & other)
{
  const Gain        gain = chosen.Over(other);
  const double      percent = 100 * std::expm1(gain.Whole());
  const std::string figure = Figure(std::abs(percent), 0) + (percent > 0 ? "% better than " : "% worse than ");
  return "chose " + chosen.name + ". On voxels kept out of the fit, it matched " +
         (std::abs(gain.Whole()) > std::max(gain.error, 0.01) ? figure : "about as well as ") + other.name;
}

std::string
Kept(const Trial & kept)
{
  return "chose " + kept.name + ". On voxels kept out of the fit, nothing more flexible matched clearly better";
}

class ModelChooser
{
public:
  ModelChooser(const Pair &                 pair,
               const RegistrationSettings & settings,
               const Stage &                open,
               const Placement &            placement)
    : m_Pair(pair)
    , m_Placement(placement)
    , m_MustDeform(settings.metric != Metric::Auto)
    , m_Trials(pair, settings, open)
    , m_Plausible(PlausibleStartOf(pair))
    , m_Guess(
        m_Trials.Scored(IsByHeaders() ? "the position that the headers give" : "the position with the centres aligned",
                        { { m_Plausible.matrix }, {} }))
  {
  }

  ModelChoice
  Choose() const
  {
    const AffineMap found = m_Placement.start.matrix;
    const bool      isFaint =
      m_Placement.relation.alignment < LeastAlignment && m_Placement.runnerUpRatio > MostRunnerUpRatio;
    if (m_Placement.areSmooth || (IsByHeaders() && (isFaint || SaysLittle(m_Placement.relation))))
    {
      return NearTheGuess();
    }
    const Trial                affine = m_Trials.Linear(TransformKind::Affine, m_Placement.hasOneContrast, found);
    const bool                 areAlike = std::abs(m_Placement.relation.agreement) > LikeContrast;
    const std::optional<Trial> bent = areAlike ? std::optional(m_Trials.Deformation(affine)) : std::nullopt;
    if (bent && bent->Over(affine).Whole() > 2 * Tuned.choices.clearGain)
    {
      return Deforming(*bent, affine, TransformKind::Affine, affine); // A rigid map would do worse still.
    }

    const Trial rigid = m_Trials.Linear(TransformKind::Rigid, m_Placement.hasOneContrast, NearestRigid(m_Pair, found));
    const bool  hasDrifted = affine.Over(rigid).Harms();
    const Trial & linear = hasDrifted ? rigid : affine;
    const Trial   best = bent && !hasDrifted ? *bent : m_Trials.Deformation(linear);
    // Few subjects are affine and no more, so one that is not rigid needs to gain less by a deformation.
    const bool isAffine = affine.Beats(rigid);
    const bool helps =
      (isAffine ? best.Beats(affine, Tuned.choices.shareAfterAffine) : best.Beats(rigid)) && best.Beats(m_Guess, 0);
    if (m_MustDeform || helps)
    {
      return Deforming(best, linear, hasDrifted ? TransformKind::Rigid : TransformKind::Affine, rigid);
    }
    return isAffine ? ModelChoice{ StartAt(affine), TransformKind::Affine, {}, Chose(affine, rigid) }
                    : RigidOrHeaders(rigid);
  }

private:
  bool
  IsByHeaders() const
  {
    return m_Plausible.method == StartKind::Headers;
  }

  Start
  StartAt(const Trial & trial) const
  {
    return { StartKind::Matrix, LinearPartOf(trial.chain), m_Placement.start.from };
  }

  // For images in which no place stands out. One near the headers needs less to back it than one anywhere.
  ModelChoice
  NearTheGuess() const
  {
    if (!m_Placement.areSmooth)
    {
      if (const Trial rigid = m_Trials.Linear(TransformKind::Rigid, false, {}); rigid.ClearlyBeats(m_Guess))
      {
        const Trial   best = m_Trials.Deformation(rigid);
        const Trial & chosen = m_MustDeform || best.Beats(rigid) ? best : rigid;
        return { { StartKind::Matrix, LinearPartOf(rigid.chain), StartKind::Headers },
                 TransformKind::Rigid,
                 chosen.deformation,
                 Chose(chosen, m_Guess) };
      }
    }
    const Trial best = m_Trials.Deformation(m_Guess, m_Placement.areSmooth);
    const bool  deforms = m_MustDeform || best.Beats(m_Guess);
    return { m_Plausible,
             {},
             deforms ? best.deformation : std::nullopt,
             "chose " + m_Guess.name + (deforms ? " and " + best.name : "") +
               ", since no rigid or affine fit was clearly better than the others" };
  }

  // Headers are a witness too. A move of under a voxel can gain only so much, and less is asked of it.
  ModelChoice
  RigidOrHeaders(const Trial & rigid) const
  {
    const Gain   gain = rigid.Over(m_Guess);
    const double moved = m_Pair.VoxelsBetween({}, LinearPartOf(rigid.chain), FineJudgingShrink(m_Pair));
    if (IsByHeaders() && gain.Whole() - gain.error <= Tuned.choices.clearGain * std::min(2 * moved * moved, 1.0))
    {
      return { m_Plausible, {}, {}, Kept(m_Guess) };
    }
    return { StartAt(rigid), TransformKind::Rigid, {}, Kept(rigid) };
  }

  // Where organs slide, a linear fit drags what stood still along with them. So one that gained little over the headers
  // is left out, if the deformation does as well without it.
  ModelChoice
  Deforming(const Trial & best, const Trial & linear, TransformKind model, const Trial & other) const
  {
    const Stage  stage = best.deformation.value_or(Stage());
    const double gain = linear.Over(m_Guess).Whole();
    if (IsByHeaders() && MetricOf(stage.terms) == Metric::LocalCorrelation && gain < Tuned.choices.slightLinearGain &&
        RelationUnder(m_Pair, m_Guess.chain, JudgingShrink(m_Pair)).alignment > m_Placement.relation.alignment / 2 &&
        (gain < Tuned.choices.clearGain ||
         m_Trials.Rough(stage, linear.chain).Over(m_Trials.Rough(stage, m_Guess.chain)).Whole() < Tuned.choices.slight))
    {
      return { m_Plausible,
               {},
               stage,
               Chose(best, other) + ". It starts from the headers' position, which did as well as a linear fit" };
    }
    return { StartAt(linear), model, stage, Chose(best, other) };
  }

  const Pair &      m_Pair;
  const Placement & m_Placement;
  bool              m_MustDeform;
  Trials            m_Trials;
  Start             m_Plausible;
  Trial             m_Guess;
};
} // namespace

ModelChoice
ChooseModel(const Pair & pair, const RegistrationSettings & settings, const Stage & open, const Placement & placement)
{
  return ModelChooser(pair, settings, open, placement).Choose();
}

ModelChoice
ChooseDeformation(const Pair &                 pair,
                  const RegistrationSettings & settings,
                  const Stage &                open,
                  const PackedChain &          before,
                  bool                         mayBeNone)
{
  const Trials trials(pair, settings, open);
  const Trial  none = trials.Scored("no deformation", before);
  const Trial  best = trials.Deformation(none);
  const bool   deforms = !mayBeNone || settings.metric != Metric::Auto || best.Beats(none);
  return { {}, {}, deforms ? best.deformation : std::nullopt, deforms ? Chose(best, none) : Kept(none) };
}
} // namespace clreg
