#include "Auto/Trials.h"

#include "Auto/Tuning.h"
#include "Images/Starts.h"
#include "Solver/Solver.h"

#include <algorithm>

namespace clreg
{
namespace
{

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
Tried(Pair pair, Stage stage, const PackedChain & before)
{
  const Monitor::Aside aside(pair.monitor);
  const auto isTooFine = [judging = FineJudgingShrink(pair)](const Level & level) { return level.shrink <= judging; };
  stage.levels.erase(std::remove_if(stage.levels.begin() + 1, stage.levels.end(), isTooFine), stage.levels.end());
  for (Level & level : stage.levels)
  {
    level.links = std::min(level.links, Tuned.trials.links);
    level.iterations = Tuned.trials.iterations;
  }
  pair.guides = std::make_shared<Guides>();
  return EvidenceUnder(pair, Solve({ pair, WithoutConsistency(stage), before }).chain, FineJudgingShrink(pair));
}

// A free fit gains more than a stiff one even from noise, or by dragging one contrast's edges onto another's. So it
// must gain much more by both measures, the more so the less the edges agree in sign.
bool
PrefersFlexibleFit(const Evidence & none, const Evidence & stiff, const Evidence & free)
{
  const double needed = std::min(1 + 2 * (1 - std::abs(stiff.relation.agreement)), Tuned.trials.mostGainAskedOfFreeFit);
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
  const bool areTrusted = headers.evidence.relation.overlap > Tuned.trials.trustedOverlap &&
                          pair.VoxelsBetween({}, MapOf({ StartKind::Origins }, pair), 1) > 0.01;
  return score(centres) > score(headers) + (areTrusted ? 1 : -2) * Tuned.trials.clearlyMoreAlignment ? centres
                                                                                                     : headers;
}

bool
LinearFitHelps(double moved, const Evidence & evidence, const Evidence & plausible, bool deforms)
{
  const double odds = OddsOf(evidence.relation) / OddsOf(plausible.relation);
  if (moved < Tuned.trials.subvoxelMove)
  {
    // Interpolation alone changes the measures as much as such a move, unless the images are the same. So it is kept,
    // if no deformation will make up for it.
    return deforms ? odds > Tuned.trials.oddsForSubvoxelMove : odds > 1 || plausible.relation.alignment < 0.9999;
  }
  const auto needed = [moved](double most)
  { return 1 + std::min(Tuned.trials.gainPerSquaredVoxel * moved * moved, most); };
  return !SaysLittle(evidence.relation) &&
         (odds > needed(Tuned.trials.mostOddsAsked) ||
          evidence.information > needed(Tuned.trials.mostInformationAsked) * plausible.information);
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
  if (none.relation.agreement < Tuned.trials.plainAgreement)
  {
    const Stage    stiff = drivenBy(Metric::MutualInformation);
    const Evidence ofStiff = Tried(pair, stiff, before);
    ofFree = Tried(pair, free, before);
    if (ofStiff.relation.agreement < Tuned.trials.plainAgreement && !PrefersFlexibleFit(none, ofStiff, *ofFree))
    {
      return { stiff };
    }
  }

  // Where organs slide, a linear fit drags what stood still along with them.
  return { free, maySkipLinear && ScoreOf(Tried(pair, free, { { AffineMap() }, {} })) >
                                    Tuned.trials.tie * ScoreOf(ofFree ? *ofFree : Tried(pair, free, before)) };
}

bool
DeformationHelps(const Evidence & before, const Evidence & after, bool followsGuess)
{
  if (followsGuess)
  {
    return after.relation.alignment > before.relation.alignment + 2 * Tuned.trials.clearlyMoreAlignment;
  }
  return OddsOf(after.relation) > Tuned.trials.gainOfDeformation * OddsOf(before.relation) ||
         after.information > Tuned.trials.gainOfDeformation * before.information;
}
} // namespace clreg
