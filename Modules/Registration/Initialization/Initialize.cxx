#include "Initialization/Initialize.h"

#include "Initialization/Search.h"
#include "Models/LinearModel.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr double      HeaderAdvantage = 1.05;
constexpr std::size_t KeptStarts = 4;
constexpr double      RivalShare = 0.6;

struct Candidate
{
  Start     start;
  AffineMap fitted = start.matrix;
};

std::vector<Candidate>
CandidatesOf(const std::vector<Start> & starts)
{
  std::vector<Candidate> candidates(starts.size());
  std::transform(starts.begin(), starts.end(), candidates.begin(),
                 [](const Start & start) { return Candidate{ start }; });
  return candidates;
}

// Mutual information flatters a small overlap, by about a tenth of its cells over the voxels that fill them, so that
// is held against a start. So is overruling the headers, and overruling the other guesses too.
double
ScoreOf(StartKind method, SampledFit fit, double bins, double voxelsPerSample)
{
  const double trust = method == StartKind::Headers  ? HeaderAdvantage
                       : method == StartKind::Matrix ? 1 / HeaderAdvantage
                                                     : 1;
  const double byChance = 0.1 * bins * bins / (fit.samples * std::min(voxelsPerSample, 1.0));
  return (fit.value * trust - byChance) * std::sqrt(fit.samples);
}

bool
AreAlike(const AffineMap & a, const AffineMap & b, const AffineMap & boxToWorld, double tolerance)
{
  constexpr std::array corners{ Vector{ 0, 0, 0 }, Vector{ 1, 1, 0 }, Vector{ 1, 0, 1 }, Vector{ 0, 1, 1 } };
  return std::all_of(corners.begin(), corners.end(),
                     [&](const Vector & corner)
                     {
                       const Vector u = a(boxToWorld(corner));
                       const Vector v = b(boxToWorld(corner));
                       return std::hypot(u[0] - v[0], u[1] - v[1], u[2] - v[2]) < tolerance;
                     });
}

// Fits all on one level. Returns the best, and then its distinct rivals.
std::vector<Candidate>
Race(const Pair & pair, const Stage & stage, const Level & level, const std::vector<Candidate> & candidates)
{
  std::vector<AffineMap> maps(candidates.size());
  std::transform(candidates.begin(), candidates.end(), maps.begin(), std::mem_fn(&Candidate::fitted));
  const auto [fits, drawn] = FitMaps(pair, stage, level, {}, maps);
  const double voxelsPerSample = static_cast<double>(CountOf(pair.fixed.At(level.shrink).image.size)) / drawn;
  std::multimap<double, Candidate, std::greater<>> ranked;
  for (std::size_t n = 0; n < fits.size(); ++n)
  {
    if (const Start & start = candidates[n].start; fits[n].samples >= FewestSamples)
    {
      ranked.emplace(ScoreOf(start.method, fits[n], stage.terms[0].settings.at("bins"), voxelsPerSample),
                     Candidate{ start, maps[n] });
    }
  }

  std::vector<Candidate> kept;
  for (auto next = ranked.begin(); next != ranked.end() && kept.size() < KeptStarts; ++next)
  {
    const auto isTwin = [&](const Candidate & better) {
      return AreAlike(better.fitted, next->second.fitted, pair.fixed.boxToWorld, 2 * level.shrink * pair.finestSpacing);
    };
    if (kept.empty() ||
        (next->first > RivalShare * ranked.begin()->first && std::none_of(kept.begin(), kept.end(), isTwin)))
    {
      kept.push_back(next->second);
    }
  }
  return kept;
}

std::vector<Candidate>
AllCandidates(const Pair & pair, const Planner & planner, const Stage & first, Guesses guesses)
{
  const bool rotates = first.model != TransformKind::Translation;
  if (!rotates && guesses.starts.back().method == StartKind::Axes)
  {
    guesses.starts.pop_back();
  }
  const Stage search = planner.SearchStage(first);
  for (const Candidate & found :
       Race(pair, search, search.levels[0],
            CandidatesOf(TrialsAround(guesses.anchor, guesses.pivot, pair.fixed, pair.moving, rotates))))
  {
    guesses.starts.push_back({ StartKind::Matrix, found.fitted });
  }
  pair.monitor.EndPhase("search");
  return CandidatesOf(guesses.starts);
}
} // namespace

std::size_t
Initialize(const Pair & pair, const Planner & planner, Plan & plan, Deformation & total)
{
  const StartKind    method = plan.start.method;
  const ImageLevel & fixed = pair.fixed.At(pair.coarsestShrink);
  const ImageLevel & moving = pair.moving.At(pair.coarsestShrink);
  if (method == StartKind::Matrix)
  {
    total.linear = plan.start.matrix;
  }
  else if (method == StartKind::Origins)
  {
    total.linear = AffineMap::Translation(moving.image.indexToWorld({})) *
                   AffineMap::Translation(fixed.image.indexToWorld({})).Inverse();
  }
  else if (method == StartKind::Centres || method == StartKind::Centroids || method == StartKind::Axes)
  {
    const auto [starts, anchor, pivot] = GuessesFor(pair.executor, fixed, moving);
    total.linear =
      method == StartKind::Centroids ? anchor : (method == StartKind::Axes ? starts.back() : starts[1]).matrix;
  }
  if (method != StartKind::Best)
  {
    return 0;
  }

  Stage &                stage = plan.stages[0];
  std::vector<Candidate> rivals =
    Race(pair, stage, stage.levels[0], AllCandidates(pair, planner, stage, GuessesFor(pair.executor, fixed, moving)));
  if (rivals.empty())
  {
    plan.start = { StartKind::Headers }; // From which the stage finds that the images do not overlap.
    return 0;
  }
  const bool isClose = rivals.size() > 1 && stage.levels.size() < MostLevels;
  if (isClose)
  {
    const Level &                runOff = *stage.levels.insert(stage.levels.begin() + 1, planner.RunOffLevel());
    const std::vector<Candidate> winners = Race(pair, stage, runOff, rivals);
    rivals = winners.empty() ? rivals : winners;
  }
  pair.monitor.EndLevel(stage.model, stage.levels[0].shrink);
  plan.start = rivals[0].start;
  total.linear = rivals[0].fitted;
  return isClose ? 2 : 1;
}
} // namespace clreg
