#include "Auto/Candidates.h"

#include "Images/Inputs.h"
#include "Quality/Verdict.h"
#include "Terms/Terms.h"

#include <algorithm>

namespace clreg
{
void
Append(Candidates & candidates, const std::vector<AffineMap> & trials)
{
  for (const AffineMap & trial : trials)
  {
    candidates.push_back({ StartKind::Matrix, trial });
  }
}

void
SortByScore(Candidates & candidates)
{
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate & a, const Candidate & b) { return a.score > b.score; });
}

double
ShrinkingOf(const Candidate & candidate, int dimension)
{
  return std::min(std::pow(MeanScaleOf(candidate.map, dimension), dimension), 1.0);
}

double
TrustIn(const Candidate & candidate, int dimension)
{
  const auto rows = candidate.map.Orientation().rows;
  const bool isTurned =
    !candidate.IsMirrored() && rows[0][0] + rows[1][1] + rows[2][2] < 1 + std::sqrt(2.0); // By 45 degrees.
  const bool isScaled = std::abs(std::log(MeanScaleOf(candidate.map, dimension))) > std::log(LargeScale);
  return (candidate.from == StartKind::Headers  ? Tuned.search.trustInHeaders
          : candidate.from == StartKind::Matrix ? 1 / Tuned.search.trustInHeaders
                                                : 1) /
         std::pow(Tuned.search.trustInHeaders, (isTurned ? 2 : 0) + (isScaled ? 2 : 0));
}

Fit
Solved(const Pair & pair, const Round & round, const std::vector<Term> & terms)
{
  const Level     level{ round.shrink, round.effort.iterations, round.effort.step, round.samples };
  const Optimizer adam{ "adam", Tuned.meanDecay, UsualSquareDecay };
  Problem         problem{ pair, { round.model, terms, { level }, adam }, {}, {}, round.isTimed };
  std::for_each(problem.stage.terms.begin(), problem.stage.terms.end(), FillSettings);
  std::transform(round.candidates.begin(), round.candidates.end(), std::back_inserter(problem.starts),
                 std::mem_fn(&Candidate::map));
  return Solve(problem);
}

} // namespace clreg
