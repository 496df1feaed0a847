#include "Plan/Trials.h"

#include "Initialization/Starts.h"
#include "Models/SplineModel.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr int    TrialLinks = 2;
constexpr int    TrialIterations = 10;
constexpr double ClearlyMoreAlignment = 0.03;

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

// Forward only, and on the levels that are coarser than the one that judges it.
Evidence
Tried(const Pair & pair, Stage stage, PackedChain chain)
{
  const Monitor::Aside aside(pair.monitor);
  const int            judging = FineJudgingShrink(pair);
  const auto           isTooFine = [judging](const Level & level) { return level.shrink <= judging; };
  stage.levels.erase(std::remove_if(stage.levels.begin() + 1, stage.levels.end(), isTooFine), stage.levels.end());
  for (Level & level : stage.levels)
  {
    level.links = std::min(level.links, TrialLinks);
    level.iterations = TrialIterations;
  }
  Pair unguided = pair;
  unguided.guides = std::make_shared<Guides>();
  FitSplines(unguided, WithoutConsistency(stage), chain);
  return EvidenceUnder(pair, chain, judging);
}

// A free fit gains more than a stiff one even from noise, or by dragging one contrast's edges onto another's. So it
// must gain much more by both measures, the more so the less the edges agree in sign.
bool
IsFreedomEarned(const Evidence & none, const Evidence & stiff, const Evidence & free)
{
  const double needed = std::min(1 + 2 * (1 - std::abs(stiff.relation.agreement)), 1.6);
  const auto   earns = [needed](double before, double ofStiff, double ofFree)
  { return ofFree - before > needed * std::max(ofStiff - before, 0.0); };
  return earns(none.information, stiff.information, free.information) &&
         earns(none.relation.alignment, stiff.relation.alignment, free.relation.alignment);
}

double
ScoreOf(const Evidence & evidence)
{
  return evidence.information * evidence.relation.alignment;
}
} // namespace

PlausibleStart
PlausibleStartOf(const Pair & pair)
{
  const int  shrink = JudgingShrink(pair);
  const auto weighed = [&](const Start & start) {
    return PlausibleStart{ start, EvidenceUnder(pair, { { start.matrix }, {} }, shrink) };
  };
  const PlausibleStart headers = weighed({ StartKind::Headers });
  if (pair.VoxelsBetween({}, BetweenCentres(pair), 1) < 0.01)
  {
    return headers;
  }
  const PlausibleStart centres = weighed({ StartKind::Centres, BetweenCentres(pair) });
  const auto           score = [](const PlausibleStart & one)
  { return std::max(one.evidence.relation.alignment, 0.0) * std::sqrt(one.evidence.relation.overlap); };

  // Images of two sizes that share their first voxel have lost their origins.
  const bool areTrusted =
    headers.evidence.relation.overlap > 0.3 && pair.VoxelsBetween({}, MapOf({ StartKind::Origins }, pair), 1) > 0.01;
  return score(centres) > score(headers) + (areTrusted ? 1 : -2) * ClearlyMoreAlignment ? centres : headers;
}

bool
LinearFitHelps(double moved, const Evidence & evidence, const Evidence & plausible, bool deforms)
{
  const double odds = OddsOf(evidence.relation) / OddsOf(plausible.relation);
  if (moved < 0.5)
  {
    // Interpolation alone changes the measures as much as such a move, unless the images are the same. So it is kept,
    // if no deformation will make up for it.
    return deforms ? odds > 1.05 : odds > 1 || plausible.relation.alignment < 0.9999;
  }
  const auto needed = [moved](double most) { return 1 + std::min(0.02 * moved * moved, most); };
  return !SaysLittle(evidence.relation) &&
         (odds > needed(0.25) || evidence.information > needed(0.18) * plausible.information);
}

DeformationChoice
ChooseDeformation(const Pair &                 pair,
                  const RegistrationSettings & settings,
                  const Stage &                open,
                  const PackedChain &          before,
                  const Evidence &             none,
                  bool                         maySkipLinear)
{
  const IntensityLine line = IntensityLineUnder(pair, before);
  const auto          drivenBy = [&](Metric metric)
  {
    const Stage stage = Planner(pair, settings).Completed(open, metric, { line, none.relation.alignment });
    return before.controlPoints ? WithoutConsistency(stage) : stage; // There is no reverse to go on from.
  };
  if (settings.metric != Metric::Auto)
  {
    return { drivenBy(settings.metric) };
  }
  const Stage             free = drivenBy(Metric::LocalCorrelation);
  std::optional<Evidence> ofFree;
  if (none.relation.agreement < PlainAgreement)
  {
    const Stage    stiff = drivenBy(Metric::MutualInformation);
    const Evidence ofStiff = Tried(pair, stiff, before);
    ofFree = Tried(pair, free, before);
    if (ofStiff.relation.agreement < PlainAgreement && !IsFreedomEarned(none, ofStiff, *ofFree))
    {
      return { stiff };
    }
  }

  // Where organs slide, a linear fit drags what stood still along with them.
  constexpr double tie = 0.995;
  return { free, maySkipLinear && ScoreOf(Tried(pair, free, { { AffineMap() }, {} })) >
                                    tie * ScoreOf(ofFree ? *ofFree : Tried(pair, free, before)) };
}

bool
DeformationHelps(const Evidence & before, const Evidence & after, bool followsGuess)
{
  if (followsGuess)
  {
    return after.relation.alignment > before.relation.alignment + 2 * ClearlyMoreAlignment;
  }
  return OddsOf(after.relation) > 1.01 * OddsOf(before.relation) || after.information > 1.01 * before.information;
}
} // namespace clreg
