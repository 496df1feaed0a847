#include "Initialization/Race.h"

#include "Images/Contrast.h"
#include "Images/Inputs.h"
#include "Initialization/Search.h"
#include "Models/LinearModel.h"

#include <algorithm>
#include <utility>

namespace clreg
{
namespace
{
constexpr std::size_t KeptStarts = 4;
constexpr double      RivalShare = 0.6;
constexpr double      MirrorAdvantage = 1.3; // In the odds of its alignment. Two people's heads differ by less.
constexpr double      LeastMirroredAlignment = 0.3;

struct Candidate
{
  StartKind from;
  AffineMap map;
  double    score = 0;
  double    shared = 0; // The overlap, in samples.

  bool
  IsMirrored() const
  {
    return map.Determinant() < 0;
  }
};
using Candidates = std::vector<Candidate>;

void
Append(Candidates & candidates, const std::vector<AffineMap> & trials)
{
  for (const AffineMap & trial : trials)
  {
    candidates.push_back({ StartKind::Matrix, trial });
  }
}

// Overruling the headers is held against a start. So are overruling the other guesses, a large turn and a large scale.
double
TrustIn(const Candidate & candidate, int dimension)
{
  constexpr double cosineOfLargeTurn = 0.7;
  const auto       rows = candidate.map.Orientation().rows;
  const bool isTurned = !candidate.IsMirrored() && rows[0][0] + rows[1][1] + rows[2][2] < 1 + 2 * cosineOfLargeTurn;
  const bool isScaled = std::abs(std::log(MeanScaleOf(candidate.map, dimension))) > std::log(1.3);
  return (candidate.from == StartKind::Headers  ? 1.05
          : candidate.from == StartKind::Matrix ? 1 / 1.05
                                                : 1) /
         (isTurned ? 1.1 : 1) / (isScaled ? 1.1 : 1);
}

// Fits all on one level, and ranks them. Mutual information flatters a small overlap, by about a tenth of its cells
// over the voxels that fill them.
Candidates
Fitted(const Pair & pair, TransformKind model, int bins, const Level & level, const Candidates & candidates)
{
  std::vector<AffineMap> maps(candidates.size());
  std::transform(candidates.begin(), candidates.end(), maps.begin(), std::mem_fn(&Candidate::map));
  const Stage stage{ model, { { "mi", 1, { { "bins", bins } } } }, {}, { "adam", 0.9, 0.99 } };
  const auto [fits, drawn] = maps.empty() ? LinearFits{} : FitMaps(pair, stage, level, {}, maps);
  Candidates ranked;
  for (std::size_t n = 0; n < fits.size(); ++n)
  {
    if (fits[n].samples >= FewestSamples && maps[n].IsInvertible() &&
        (maps[n].Determinant() < 0) == candidates[n].IsMirrored())
    {
      Candidate &  fit = ranked.emplace_back(Candidate{ candidates[n].from, maps[n] });
      const double voxelsPerSample = static_cast<double>(CountOf(pair.fixed.At(level.shrink).image.size)) / drawn;
      const double shrinking = std::min(std::pow(MeanScaleOf(fit.map, pair.dimension), pair.dimension), 1.0);
      const double byChance = 0.1 * bins * bins / (fits[n].samples * std::min(voxelsPerSample * shrinking, 1.0));
      fit.shared = fits[n].samples * shrinking;
      fit.score = (fits[n].value * TrustIn(fit, pair.dimension) - byChance) * std::sqrt(fit.shared);
    }
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const Candidate & a, const Candidate & b) { return a.score > b.score; });
  return ranked;
}

// The best, its distinct rivals, the best of the guesses, and the best reflection.
Candidates
Shortlist(const Pair & pair, const Candidates & ranked, int shrink, double apart)
{
  Candidates kept;
  Candidates mirrored;
  bool       hasGuess = false;
  for (const Candidate & next : ranked)
  {
    const bool isFirstGuess = next.from != StartKind::Matrix && !std::exchange(hasGuess, true);
    const auto twin =
      std::find_if(kept.begin(), kept.end(),
                   [&](const Candidate & better) { return pair.VoxelsBetween(better.map, next.map, shrink) < apart; });
    const bool isClose = next.score > RivalShare * ranked.front().score;
    if (next.IsMirrored())
    {
      mirrored.insert(mirrored.end(), mirrored.empty() && isClose ? 1 : 0, next);
    }
    else if (twin != kept.end())
    {
      twin->from = isFirstGuess ? next.from : twin->from;
    }
    else if (kept.empty() || isFirstGuess || (isClose && kept.size() < KeptStarts))
    {
      kept.push_back(next);
    }
  }
  kept.insert(kept.end(), mirrored.begin(), mirrored.end());
  return kept;
}

// The guesses, and the best of many trials after a short fit.
Candidates
Entrants(const Pair & pair, TransformKind model, bool isTexture)
{
  const bool    rotates = model != TransformKind::Translation;
  const Guesses guesses = GuessesFor(pair);
  const int     shrink = pair.coarsestShrink;
  const Level   level{ shrink, 20, 0.4, std::min(pair.SampleCount(shrink, 2048), RoughSamples / 2) };
  const auto    best = [&](TransformKind kind, const Candidates & trials)
  { return Shortlist(pair, Fitted(pair, kind, 16, level, trials), shrink, 1.5); };
  Candidates trials;
  Append(trials, ShiftTrials(pair, isTexture));
  if (rotates)
  {
    Append(trials, RotationTrials(pair, guesses));
    Append(trials, MirrorTrials(pair, guesses));
  }
  Candidates entrants = best(rotates ? TransformKind::Rigid : model, trials);
  if (rotates && model != TransformKind::Rigid)
  {
    trials.clear();
    Append(trials, ScaleTrials(pair, guesses));
    const Candidates scaled = best(TransformKind::Similarity, trials);
    entrants.insert(entrants.end(), scaled.begin(),
                    scaled.begin() + std::min<std::ptrdiff_t>(scaled.end() - scaled.begin(), 2));
  }
  for (const Start & guess : guesses.starts)
  {
    if (rotates || guess.method != StartKind::Axes)
    {
      entrants.push_back({ guess.method, guess.matrix });
    }
  }
  pair.monitor.EndPhase("search");
  return entrants;
}

// Edges, which no fit has seen, have as much say as mutual information.
Placement
Winner(const Pair & pair, const Candidates & finalists)
{
  Placement best{ { StartKind::Headers } }; // From which the first stage finds that the images do not overlap.
  double    bestScore = 0;
  double    information = 0;
  double    secondScore = 0;
  for (const Candidate & next : finalists)
  {
    const bool isFirst = best.start.method == StartKind::Headers;
    if (next.IsMirrored() && (isFirst || next.score < information))
    {
      continue;
    }
    const Relation relation = RelationUnder(pair, { { next.map }, {} }, JudgingShrink(pair));
    const double   score =
      next.score * std::max(relation.alignment, 0.01) * std::sqrt(next.shared) * TrustIn(next, pair.dimension);
    if (next.IsMirrored())
    {
      best.isMirrored =
        relation.alignment > LeastMirroredAlignment && OddsOf(relation) > MirrorAdvantage * OddsOf(best.relation);
    }
    else if (!isFirst && score <= bestScore)
    {
      secondScore = std::max(secondScore, score);
    }
    else
    {
      secondScore = bestScore;
      best = { { StartKind::Matrix, next.map, next.from }, relation };
      bestScore = score;
      information = next.score;
    }
  }
  best.rivalry = bestScore > 0 ? secondScore / bestScore : 0;
  return best;
}

bool
IsFlat(const PreparedImage & image)
{
  return std::count(image.lengths.begin(), image.lengths.end(), 0.0) > 0;
}
} // namespace

Placement
Race(const Pair & given, TransformKind model, const std::vector<Start> & rivals, bool flattens)
{
  // Samples of the smaller image all count wherever it lies, so it is the one to move about. A slice keeps its plane.
  if (2 * given.moving.room < given.fixed.room &&
      (given.dimension == 2 || !(IsFlat(given.fixed) || IsFlat(given.moving))))
  {
    std::vector<Start> reversed = rivals;
    for (Start & rival : reversed)
    {
      rival.matrix = rival.matrix.Inverse();
    }
    Placement found = Race(given.Swapped(), model, reversed, flattens);
    found.start.matrix = found.start.matrix.Inverse();
    found.unscaled = found.unscaled.Inverse();
    return found;
  }

  const int           coarsest = given.coarsestShrink;
  const int           next = JudgingShrink(given);
  const auto          seen = [&](int shrink) { return flattens ? Flattened(given, shrink) : Stretched(given, shrink); };
  const Pair          pair = seen(coarsest);
  const TransformKind rigid = model == TransformKind::Translation ? model : TransformKind::Rigid;
  const Candidates heat = Fitted(pair, rigid, MostBins, { coarsest, 60, 0.1, pair.SampleCount(coarsest, RoughSamples) },
                                 Entrants(pair, model, flattens));
  pair.monitor.EndLevel(rigid, coarsest);

  Candidates finalists = Shortlist(pair, heat, coarsest, 1.5);
  for (const Start & rival : rivals)
  {
    finalists.push_back({ rival.from, rival.matrix });
  }
  finalists =
    Fitted(seen(next), model, MostBins, { next, 60, 0.15, pair.SampleCount(next, RoughSamples / 2) }, finalists);
  Placement found = Winner(given, Shortlist(pair, finalists, next, 2));
  found.start.matrix.rows[2] = pair.dimension == 2 ? AffineMap().rows[2] : found.start.matrix.rows[2];
  pair.monitor.EndLevel(model, next);
  const auto unscaled = std::find_if(heat.begin(), heat.end(),
                                     [](const Candidate & one) { return std::abs(one.map.Determinant() - 1) < 1e-3; });
  found.unscaled = unscaled != heat.end() ? unscaled->map : found.start.matrix;
  return found;
}
} // namespace clreg
