#include "Auto/RankByEdges.h"

#include "Auto/Candidates.h"
#include "Auto/EdgeSearch.h"
#include "Auto/Search.h"
#include "Auto/TermChoice.h"
#include "Images/Inputs.h"
#include "Quality/Verdict.h"

#include <algorithm>

namespace clreg
{
namespace
{
// The headers' and the best so far, and as many turns and scales as the model has and a search can afford.
std::vector<AffineMap>
PosesToSearch(const Pair & pair, TransformKind model, const AffineMap & best)
{
  std::vector<AffineMap> poses{ AffineMap(), best };
  if (model != TransformKind::Translation && pair.dimension == 2)
  {
    const std::vector<AffineMap> turns = RotationTrials(pair, {});
    poses.insert(poses.end(), turns.begin(), turns.end());
  }
  if (model != TransformKind::Translation && model != TransformKind::Rigid)
  {
    for (const double scale : SearchedScales)
    {
      const bool isAffordable = pair.dimension == 2 || std::max(scale, 1 / scale) < LargeScale;
      poses.insert(poses.end(), isAffordable ? 1 : 0,
                   AffineMap::Scaling({ scale, scale, pair.dimension == 2 ? 1 : scale }));
    }
  }
  return poses;
}

// An alignment means the more, the more voxels of the coarser image it holds over.
double
SignificanceOf(const Pair & pair, const Candidate & candidate)
{
  const Relation relation = RelationUnder(pair, { { candidate.map }, {} }, JudgingShrink(pair));
  return relation.alignment * std::sqrt(relation.overlap * ShrinkingOf(candidate, pair.dimension)) *
         TrustIn(candidate, pair.dimension);
}

// Among places that are all significant, overlap earns nothing: two people's scans seldom cover the same, and a free
// fit would squash one into the other.
double
AlignmentOnTwoLevels(const Pair & pair, const Candidate & candidate)
{
  const PackedChain chain{ { candidate.map }, {} };
  const Relation    coarse = RelationUnder(pair, chain, JudgingShrink(pair));
  const Relation    fine = RelationUnder(pair, chain, FineJudgingShrink(pair));
  return std::sqrt(std::max(coarse.alignment, 0.0) * std::max(fine.alignment, 0.0)) *
         std::min(2 * coarse.overlap, 1.0) * TrustIn(candidate, pair.dimension);
}

void
Refit(const Pair & pair, TransformKind model, const std::vector<Term> & terms, int shrink, Candidates & candidates)
{
  const Fit fit = Solved(
    pair, { model, Tuned.search.finalists, shrink, pair.SampleCount(shrink, RoughSamples / 2), candidates }, terms);
  for (std::size_t n = 0; n < candidates.size(); ++n)
  {
    candidates[n].map = fit.maps[n].IsInvertible() && fit.maps[n].Determinant() > 0 ? fit.maps[n] : candidates[n].map;
  }
}

// The score of the best other place, as a share of the first's.
double
RunnerUpRatioOf(const Pair & pair, const Candidates & ranked)
{
  const auto isElsewhere = [&](const Candidate & next)
  { return pair.VoxelsBetween(ranked.front().map, next.map, JudgingShrink(pair)) > SamePosition; };
  const auto other = std::find_if(ranked.begin(), ranked.end(), isElsewhere);
  return ranked.front().score <= 0 ? 1 : other == ranked.end() ? 0 : other->score / ranked.front().score;
}

// Edges that peak where the headers lead have a second witness.
bool
PeaksNearHeaders(const Pair & pair, const Candidate & candidate)
{
  if (candidate.from != StartKind::Headers)
  {
    return false;
  }
  const Relation relation = RelationUnder(pair, { { candidate.map }, {} }, JudgingShrink(pair), true);
  return relation.peak > LeastSharpness * relation.alignment;
}
} // namespace

// Rigid fits come first, since they gain least by chance. Two people may need the whole model before one place stands
// out.
Placement
RankByEdges(const Pair & pair, TransformKind model, Placement found)
{
  const Monitor::Aside aside(pair.monitor);
  Candidates           ranked{ { StartKind::Headers, {} }, { StartKind::Centres, BetweenCentres(pair) } };
  Append(ranked, SearchEdges(pair, PosesToSearch(pair, model, found.start.matrix), Tuned.search.keptStarts));
  Refit(pair, RigidAtMost(model), { { "ngf" } }, JudgingShrink(pair), ranked);
  ranked.push_back({ found.start.from, found.start.matrix });
  for (Candidate & candidate : ranked)
  {
    candidate.score = SignificanceOf(pair, candidate);
  }
  SortByScore(ranked);
  if (RunnerUpRatioOf(pair, ranked) > MostRunnerUpRatio && !PeaksNearHeaders(pair, ranked.front()))
  {
    // The whole model may yet improve a rigid fit, so more stay in.
    const auto isFarBehind = [least = std::pow(Tuned.search.runnerUpShare, 2) *
                                      ranked.front().score](const Candidate & next) { return next.score < least; };
    ranked.erase(std::find_if(ranked.begin() + 1, ranked.end(), isFarBehind), ranked.end());
    Refit(pair, model, { { "mi" }, EdgeTerm() }, FineJudgingShrink(pair), ranked);
    for (Candidate & candidate : ranked)
    {
      candidate.score = AlignmentOnTwoLevels(pair, candidate);
    }
    SortByScore(ranked);
  }
  const Relation relation = RelationUnder(pair, { { ranked.front().map }, {} }, JudgingShrink(pair), true);
  if (IsByChance(relation.alignment, relation.voxels))
  {
    return found;
  }
  found.start = { StartKind::Matrix, ranked.front().map, ranked.front().from };
  found.relation = relation;
  found.runnerUpRatio = RunnerUpRatioOf(pair, ranked);
  return found;
}
} // namespace clreg
