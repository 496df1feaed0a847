#include "Compute/Parallel.h"

#include "Compute/System.h"
#include "Team.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

namespace clreg
{
namespace
{
struct IdleTeams
{
  std::mutex          mutex;
  std::vector<Team *> teams; // The last to work is the first to be asked, since it may still be awake.
};

// Threads do not survive a fork, so the child starts with none.
IdleTeams *&
Idle()
{
  static IdleTeams * idle = []
  {
    CallInForkedChildren([] { Idle() = new IdleTeams; });
    return new IdleTeams;
  }();
  return idle;
}

void
Dismiss(Team * team)
{
  const std::scoped_lock lock(Idle()->mutex);
  Idle()->teams.push_back(team);
}

std::unique_ptr<Team, void (*)(Team *)>
HireTeam()
{
  const std::scoped_lock lock(Idle()->mutex);
  if (Idle()->teams.empty())
  {
    return { new Team, Dismiss };
  }
  Team * team = Idle()->teams.back();
  Idle()->teams.pop_back();
  return { team, Dismiss };
}
} // namespace

void
ParallelFor(int threads, std::ptrdiff_t count, std::ptrdiff_t grain, const RangeBody & body)
{
  // Several ranges for each thread even out cores of different speeds.
  const std::ptrdiff_t ranges = std::min(count / std::max<std::ptrdiff_t>(grain, 1), std::ptrdiff_t{ 4 } * threads);
  if (threads < 2 || ranges < 2 || Team::IsAtWork())
  {
    body(0, count);
    return;
  }
  HireTeam()->Run(threads, count, ranges, body);
}

void
ParallelCopy(int threads, void * target, const void * source, std::size_t bytes)
{
  ParallelFor(
    threads, static_cast<std::ptrdiff_t>(bytes), 1 << 18,
    [=](std::ptrdiff_t begin, std::ptrdiff_t end)
    { std::memcpy(static_cast<char *>(target) + begin, static_cast<const char *>(source) + begin, end - begin); });
}
} // namespace clreg
