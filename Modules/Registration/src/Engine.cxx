#include "Engine.h"

#include "Compute/Text.h"
#include "Diagnostics/Warnings.h"
#include "Initialization/Initialize.h"
#include "Models/LinearModel.h"
#include "Models/SplineModel.h"
#include "Terms/Terms.h"

namespace clreg
{
namespace
{
// Open terms are counted as local correlation, which takes longest.
void
ExpectWork(const Pair & pair, const Planner & planner, const Plan & plan)
{
  const auto voxelsOn = [&pair](int shrink) { return static_cast<double>(CountOf(pair.fixed.At(shrink).image.size)); };
  Relation   oneContrast;
  oneContrast.agreement = 1;
  for (std::size_t n = 0; n < plan.stages.size(); ++n)
  {
    for (const Level & level : planner.Completed(plan, n, oneContrast).levels)
    {
      pair.monitor.Expect(level.iterations * (level.samples + level.links * voxelsOn(level.shrink)));
    }
  }
  pair.monitor.Expect(3 * voxelsOn(1)); // For the search and the final warp.
}

// Coarse levels cannot see a fine texture. Where nothing else guides them they drift, and if the texture repeats, the
// fine levels lock on to the wrong period. So where the levels were ours to choose, a stage that loses similarity is
// tried again without them.
Information
Deform(const Pair & pair, Stage & stage, bool choseLevels, PackedChain & chain, RegistrationReport & report)
{
  PackedChain  spare = chain;
  const double before = pair.SimilarityUnder(chain).mutual;
  FitSplines(pair, stage, chain);
  const Information after = pair.SimilarityUnder(chain);
  if (after.mutual >= LeastKeptSimilarity * before)
  {
    return after;
  }
  if (constexpr int fineLevels = 2; choseLevels && stage.levels.size() > fineLevels)
  {
    Stage fine = stage;
    fine.levels.erase(fine.levels.begin(), fine.levels.end() - fineLevels);
    FitSplines(pair, fine, spare);
    if (const Information again = pair.SimilarityUnder(spare); again.mutual >= LeastKeptSimilarity * before)
    {
      stage = fine;
      chain = spare;
      return again;
    }
  }
  report.warnings.push_back("the deformation did harm: it lowered mutual information from " + Figure(before, 2) +
                            " to " + Figure(after.mutual, 2) + ", so an affine transform may be better");
  return after;
}

// A deformation can make any edges parallel, so they are compared after the last linear stage, or else the first stage.
std::size_t
StageToJudge(const Plan & plan)
{
  std::size_t n = plan.stages.size() - 1;
  while (n > 0 && plan.stages[n].model == TransformKind::BSpline)
  {
    --n;
  }
  return n;
}

Relation
Judge(const Pair & pair, const PackedChain & chain, RegistrationReport & report)
{
  const Relation relation = RelationUnder(pair, chain);
  report.overlap = relation.overlap;
  report.edgeAlignment = relation.alignment;
  report.edgeSharpness = relation.sharpness;
  report.contrastAgreement = relation.agreement;
  return relation;
}
} // namespace

bool
RunPlan(const Pair & pair, const RegistrationSettings & settings, PackedChain & chain, RegistrationReport & report)
{
  const Planner planner(pair, settings);
  Plan &        plan = report.plan = planner.Draft();
  ExpectWork(pair, planner, plan);
  chain.steps.emplace_back(AffineMap());
  report.similarityBefore = pair.SimilarityUnder(chain).mutual;
  pair.monitor.EndPhase("prepare");

  Deformation total{ chain };
  Relation    relation;
  Information deformed{};
  for (std::size_t n = 0; n < plan.stages.size(); ++n)
  {
    Stage &    stage = plan.stages[n];
    const bool choosesLevels = stage.levels.empty();
    if (stage.terms.empty() && n != StageToJudge(plan) + 1)
    {
      relation = RelationUnder(pair, total.Whole());
    }
    stage = planner.Completed(plan, n, relation);
    if (planner.Widens(stage))
    {
      report.warnings.push_back(stage.name +
                                ": the B-spline grid was widened, since control points stay two voxels apart");
    }

    const std::size_t levelsDone = n == 0 ? Initialize(pair, planner, plan, total) : 0;
    if (stage.model == TransformKind::BSpline || (n > 0 && !stage.continues))
    {
      total.Settle();
    }
    if (stage.model == TransformKind::BSpline)
    {
      deformed = Deform(pair, stage, choosesLevels, total.settled, report);
    }
    else if (!FitLinear(pair, stage, levelsDone, total))
    {
      return false;
    }
    relation = n == StageToJudge(plan) ? Judge(pair, total.Whole(), report) : relation;
  }

  chain = total.Whole();
  const Information after = plan.stages.back().model == TransformKind::BSpline ? deformed : pair.SimilarityUnder(chain);
  report.similarityAfter = after.mutual;
  report.start = plan.start.method == StartKind::Matrix ? "search" : NameOf(plan.start.method);
  report.metric = MetricOf(plan.stages.back().terms);
  return after.samples > 0;
}
} // namespace clreg
