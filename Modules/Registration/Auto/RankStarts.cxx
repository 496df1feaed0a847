#include "Auto/RankStarts.h"

#include "Auto/Candidates.h"
#include "Auto/RankByEdges.h"
#include "Auto/Search.h"
#include "Images/Contrast.h"
#include "Images/Inputs.h"
#include "Quality/IntensityLine.h"
#include "Quality/Verdict.h"

#include <algorithm>
#include <utility>

namespace clreg
{
namespace
{

// Best first. Mutual information flatters a small overlap, which is taken off.
Candidates
Fitted(const Pair & pair, const Round & round)
{
  const Fit                       fitted = Solved(pair, round, { { "mi", 1, { { "bins", round.effort.bins } } } });
  const Candidates &              candidates = round.candidates;
  const std::vector<SampledFit> & fits = fitted.similarities;
  const std::vector<AffineMap> &  maps = fitted.maps;

  Candidates ranked;
  for (std::size_t n = 0; n < fits.size(); ++n)
  {
    if (fits[n].samples >= FewestSamples && maps[n].IsInvertible() &&
        (maps[n].Determinant() < 0) == candidates[n].IsMirrored())
    {
      Candidate &  fit = ranked.emplace_back(Candidate{ candidates[n].from, maps[n] });
      const double voxelsPerSample =
        static_cast<double>(CountOf(pair.fixed.At(round.shrink).image.size)) / fitted.drawnSamples;
      const double shrinking = ShrinkingOf(fit, pair.dimension);
      const double byChance = Tuned.search.informationByChance * round.effort.bins * round.effort.bins /
                              (fits[n].samples * std::min(voxelsPerSample * shrinking, 1.0));
      fit.shared = fits[n].samples * shrinking;
      fit.score = (fits[n].value * TrustIn(fit, pair.dimension) - byChance) * std::sqrt(fit.shared);
    }
  }
  SortByScore(ranked);
  return ranked;
}

// The best, others that are distinct and close to it, the best of the guesses, and the best reflection.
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
    const bool isClose = next.score > Tuned.search.runnerUpShare * ranked.front().score;
    if (next.IsMirrored())
    {
      mirrored.insert(mirrored.end(), mirrored.empty() && isClose ? 1 : 0, next);
    }
    else if (twin != kept.end())
    {
      twin->from = isFirstGuess ? next.from : twin->from;
    }
    else if (kept.empty() || isFirstGuess || (isClose && kept.size() < Tuned.search.keptStarts))
    {
      kept.push_back(next);
    }
  }
  kept.insert(kept.end(), mirrored.begin(), mirrored.end());
  return kept;
}

// The guesses, and the best of many trials after a short fit.
Candidates
Entrants(const Pair & pair, TransformKind model)
{
  const bool    rotates = model != TransformKind::Translation;
  const Guesses guesses = GuessesFor(pair);
  const int     shrink = pair.coarsestShrink;
  const int     samples = std::min(pair.SampleCount(shrink, Tuned.search.trialSamples), RoughSamples / 2);
  Round         unscaled{ rotates ? TransformKind::Rigid : model, Tuned.search.trials, shrink, samples, {}, false };
  Round         scaled{ TransformKind::Similarity, Tuned.search.trials, shrink, samples, {}, false };
  Append(unscaled.candidates, ShiftTrials(pair));
  if (rotates)
  {
    Append(unscaled.candidates, RotationTrials(pair, guesses));
    Append(unscaled.candidates, MirrorTrials(pair, guesses));
  }
  if (rotates && model != TransformKind::Rigid)
  {
    Append(scaled.candidates, ScaleTrials(pair, guesses));
  }
  Candidates       entrants = Shortlist(pair, Fitted(pair, unscaled), shrink, Tuned.search.distinctVoxels);
  const Candidates bestScaled = Shortlist(pair, Fitted(pair, scaled), shrink, Tuned.search.distinctVoxels);
  std::copy_n(bestScaled.begin(), std::min(bestScaled.size(), Tuned.search.keptStarts / 2),
              std::back_inserter(entrants));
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
    if (next.IsMirrored() && (isFirst || next.score * std::pow(Tuned.search.trustInHeaders, 2) < information))
    {
      continue;
    }
    const Relation relation = RelationUnder(pair, { { next.map }, {} }, JudgingShrink(pair), !next.IsMirrored());
    const double   score =
      next.score * std::max(relation.alignment, 0.01) * std::sqrt(next.shared) * TrustIn(next, pair.dimension);
    if (next.IsMirrored())
    {
      best.mirroredAlignment = relation.alignment;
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
  best.runnerUpRatio = bestScore > 0 ? secondScore / bestScore : 0;
  return best;
}

// A fit can lend smooth images a correlation, so more is asked under that than under the centres.
bool
AreAlike(const Pair & pair, const AffineMap & fitted)
{
  const auto correlationUnder = [&](const AffineMap & map) {
    return std::abs(IntensityLineUnder(pair, { { map }, {} }).correlation);
  };
  return correlationUnder(BetweenCentres(pair)) > LikeContrast || correlationUnder(fitted) > Tuned.choices.oneContrast;
}

bool
AreOfOneDimension(const Pair & pair)
{
  const auto isFlat = [](const PreparedImage & image)
  { return std::count(image.lengths.begin(), image.lengths.end(), 0.0) > 0; };
  return pair.dimension == 2 || !(isFlat(pair.fixed) || isFlat(pair.moving));
}

} // namespace

bool
Placement::StandsOut() const
{
  return relation.alignment > LeastAlignment && runnerUpRatio < MostRunnerUpRatio;
}

bool
Placement::IsConfirmed() const
{
  return relation.alignment > 2 * LeastAlignment && relation.peak > LeastSharpness * relation.alignment &&
         relation.agreement > LikeContrast && runnerUpRatio < DecisiveRunnerUpRatio;
}

Placement
RankStarts(const Pair & given, TransformKind model, const std::vector<Start> & further)
{
  // Samples of the smaller image all count wherever it lies, so it is the one to move about. A slice keeps its plane.
  if (2 * given.moving.room < given.fixed.room && AreOfOneDimension(given))
  {
    std::vector<Start> reversed = further;
    for (Start & start : reversed)
    {
      start.matrix = start.matrix.Inverse();
    }
    Placement found = RankStarts(given.Swapped(), model, reversed);
    found.start.matrix = found.start.matrix.Inverse();
    found.unscaled = found.unscaled.Inverse();
    return found;
  }

  const int           coarsest = given.coarsestShrink;
  const int           next = JudgingShrink(given);
  const Pair          pair = Stretched(given, coarsest);
  const TransformKind rigid = RigidAtMost(model);
  const Tuning::Round careful{ Tuned.search.finalists.iterations, Tuned.search.shortlistStep,
                               Tuned.search.finalists.bins };
  const Candidates    shortlist =
    Fitted(pair, { rigid, careful, coarsest, pair.SampleCount(coarsest, RoughSamples), Entrants(pair, model) });

  Candidates finalists = Shortlist(pair, shortlist, coarsest, Tuned.search.distinctVoxels);
  if (!finalists.empty() && model != TransformKind::Translation)
  {
    // A subject that is nearly symmetric fits best mirrored just where it fits best as it is.
    const Vector    middle = pair.fixed.boxToWorld({ 0.5, 0.5, 0.5 });
    const AffineMap best = finalists.front().map;
    for (const AffineMap & mirror : MirrorTrials(pair, { {}, {}, best(middle) }))
    {
      Append(finalists, { mirror * best });
    }
  }
  for (const Start & start : further)
  {
    finalists.push_back({ start.from, start.matrix });
  }
  finalists = Fitted(Stretched(given, next),
                     { model, Tuned.search.finalists, next, pair.SampleCount(next, RoughSamples / 2), finalists });
  Placement found = Winner(given, Shortlist(pair, finalists, next, Tuned.search.distinctVoxels));
  if (found.relation.alignment < WeakAlignment && found.start.method != StartKind::Headers && AreOfOneDimension(given))
  {
    found.areSmooth = AreSmooth(given) && !AreAlike(given, found.start.matrix);
    found = found.areSmooth || found.IsConfirmed() ? found : RankByEdges(given, model, found);
  }
  found.start.matrix.rows[2] = pair.dimension == 2 ? AffineMap().rows[2] : found.start.matrix.rows[2];
  const auto unscaled = std::find_if(shortlist.begin(), shortlist.end(),
                                     [](const Candidate & one) { return std::abs(one.map.Determinant() - 1) < 1e-3; });
  found.unscaled = unscaled != shortlist.end() ? unscaled->map : found.start.matrix;
  return found;
}
} // namespace clreg
