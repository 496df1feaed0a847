#include "Compute/Parallel.h"
#include "Compute/Text.h"
#include "Detection/PointGrid.h"
#include "Group/Assignment.h"
#include "Tracking/Film.h"

namespace clreg
{
namespace
{
constexpr double CostOfMissedFrame = 0.1; // Of the cost of no link.
constexpr int    LeastLife = 3;           // Of a daughter, in sightings, unless the film ends.

// Daughters part to either side of their mother. A stranger that appears beside a cell has 0.5.
constexpr double MostLopsided = 0.35;

// Beyond this share of the distance between neighbours, the nearest cell is often another one.
constexpr double LongestClearStep = 0.35;

Vector
Beyond(const Vector & from, const Vector & to, double share)
{
  return { to[0] + share * (to[0] - from[0]), to[1] + share * (to[1] - from[1]), to[2] + share * (to[2] - from[2]) };
}

/** Jaqaman et al. (2008): an assignment between each two frames, and then over the whole film for gaps and for
 * divisions. Each costs the square of a distance, and leaving a spot alone costs that of its reach. */
class Linker
{
public:
  Linker(Film & film, int threads)
    : reach(std::max(4 * film.step, 1.5 * film.radius))
    , m_Film(film)
    , m_Spots(film.spots)
    , m_Threads(threads)
  {
    // The first links show how far cells keep their course, which the second then allow for.
    for (int pass = 0; pass < 2; ++pass)
    {
      m_Persistence = Persistence();
      std::vector<int> nexts(m_Spots.size(), -1);
      ParallelFor(threads, film.Frames() - 1, 1,
                  OneByOne([&](std::ptrdiff_t frame) { LinkToNextFrame(static_cast<int>(frame), nexts); }));
      for (Spot & spot : m_Spots)
      {
        spot.previous = spot.next = -1;
      }
      Join(nexts);
    }
    Join(AssignStarts([this](int from, int to) { return CostOfGap(from, to); }));
    const std::vector<int> daughters = AssignStarts([this](int from, int to) { return CostOfDivision(from, to); });
    for (int n = 0; n < static_cast<int>(daughters.size()); ++n)
    {
      if (daughters[n] >= 0)
      {
        m_Spots[daughters[n]].mother = m_Spots[m_Spots[n].next].mother = n;
      }
    }
  }

  double reach;

private:
  // The share of one step that the next repeats, by least squares.
  double
  Persistence() const
  {
    double products = 0;
    double squares = 0;
    for (const Spot & spot : m_Spots)
    {
      for (int axis = 0; axis < 3 && spot.previous >= 0 && spot.next >= 0; ++axis)
      {
        const double before = spot.place[axis] - m_Spots[spot.previous].place[axis];
        products += before * (m_Spots[spot.next].place[axis] - spot.place[axis]);
        squares += before * before;
      }
    }
    return squares > 0 ? std::clamp(products / squares, 0.0, 1.0) : 0;
  }

  // A bright cell does not become a dark one.
  double
  CostOfLink(int from, int to) const
  {
    const Spot & a = m_Spots[from];
    const Spot & b = m_Spots[to];
    const Spot & before = m_Spots[a.previous >= 0 ? a.previous : from];
    const double share = a.previous >= 0 ? m_Persistence * (b.frame - a.frame) / (a.frame - before.frame) : 0;
    const double miss = DistanceBetween(Beyond(before.place, a.place, share), b.place);
    return (a.cell.score < 0) == (b.cell.score < 0) ? miss * miss + std::pow(a.cell.radius - b.cell.radius, 2)
                                                    : HUGE_VAL;
  }

  void
  LinkToNextFrame(int frame, std::vector<int> & nexts) const
  {
    const int                       first = m_Film.starts[frame];
    const int                       after = m_Film.starts[frame + 1];
    const PointGrid                 places((1 + m_Persistence) * reach, m_Film.PlacesIn(frame + 1));
    std::vector<std::vector<Offer>> offers(after - first);
    for (int n = first; n < after; ++n)
    {
      places.ForEachNear(m_Spots[n].place,
                         [&](int column, double /*distance*/) {
                           offers[n - first].push_back({ column, CostOfLink(n, after + column) });
                         });
    }
    const std::vector<int> columns = Assign(offers, m_Film.starts[frame + 2] - after, reach * reach);
    std::transform(columns.begin(), columns.end(), nexts.begin() + first,
                   [=](int column) { return column < 0 ? -1 : after + column; });
  }

  void
  Join(const std::vector<int> & nexts)
  {
    for (int n = 0; n < static_cast<int>(nexts.size()); ++n)
    {
      if (nexts[n] >= 0)
      {
        m_Spots[n].next = nexts[n];
        m_Spots[nexts[n]].previous = n;
      }
    }
  }

  // What is left over may lie farther apart, since it can no longer push a row of neighbours along.
  double
  WideReach() const
  {
    return 2 * reach;
  }

  // Gives each spot the first spot of a track that starts within a few frames, or -1.
  std::vector<int>
  AssignStarts(const std::function<double(int, int)> & costOf) const
  {
    const double                    ofNone = WideReach() * WideReach();
    std::vector<std::vector<Offer>> offers(m_Spots.size());
    const auto                      offerFrom = [&](std::ptrdiff_t number)
    {
      const auto      frame = static_cast<int>(number);
      const PointGrid places((1 + m_Persistence) * WideReach(), m_Film.PlacesIn(frame));
      for (int to = m_Film.starts[frame + 1]; to < m_Film.starts[std::min(frame + 1 + LongestGap, m_Film.Frames())];
           ++to)
      {
        const auto offer = [&](int n, double /*distance*/)
        {
          const int    from = m_Film.starts[frame] + n;
          const double cost = costOf(from, to) + CostOfMissedFrame * ofNone * (m_Spots[to].frame - frame - 1);
          offers[from].insert(offers[from].end(), cost < ofNone ? 1 : 0, { to, cost });
        };
        m_Spots[to].previous < 0 ? places.ForEachNear(m_Spots[to].place, offer) : void();
      }
    };
    ParallelFor(m_Threads, m_Film.Frames(), 1, OneByOne(offerFrom));
    return Assign(offers, static_cast<int>(m_Spots.size()), ofNone);
  }

  double
  CostOfGap(int from, int to) const
  {
    return m_Spots[from].next < 0 ? CostOfLink(from, to) : HUGE_VAL;
  }

  bool
  Lives(int spot) const
  {
    int sightings = 1;
    for (; sightings < LeastLife && m_Spots[spot].next >= 0; ++sightings)
    {
      spot = m_Spots[spot].next;
    }
    return sightings == LeastLife || m_Spots[spot].frame + 1 == m_Film.Frames();
  }

  // The mother's track has gone on with one daughter. The two are compared where both have been seen.
  double
  CostOfDivision(int mother, int daughter) const
  {
    int sister = m_Spots[mother].next;
    if (sister < 0 || !Lives(sister) || !Lives(daughter) || std::isinf(CostOfLink(mother, daughter)))
    {
      return HUGE_VAL;
    }
    while (m_Spots[sister].frame < m_Spots[daughter].frame && m_Spots[sister].next >= 0)
    {
      sister = m_Spots[sister].next;
    }
    const Vector & one = m_Spots[daughter].place;
    const Vector & other = m_Spots[sister].place;
    const double   offset = DistanceBetween(Beyond(one, other, -0.5), m_Spots[mother].place);
    return offset <= MostLopsided * DistanceBetween(one, other) ? 4 * offset * offset : HUGE_VAL;
  }

  const Film &        m_Film;
  std::vector<Spot> & m_Spots;
  int                 m_Threads;
  double              m_Persistence = 0;
};

void
JudgeLinks(const Film & film, Tracks & tracks)
{
  const auto linked =
    std::count_if(film.spots.begin(), film.spots.end(), [](const Spot & spot) { return spot.next >= 0; });
  if (film.spots.empty())
  {
    tracks.reasons.emplace_back("no cell was found; if there are some, give their radii or a lower threshold");
  }
  else if (2 * linked < film.starts[film.Frames() - 1])
  {
    tracks.reasons.emplace_back("most cells were not found again in a later frame");
  }
  if (film.step > LongestClearStep * film.spacing)
  {
    tracks.reasons.push_back("from one frame to the next, cells move " + Figure(100 * film.step / film.spacing, 0) +
                             "% or more of the way to their neighbours, so tracks may be swapped");
  }
  tracks.verdict = tracks.reasons.empty() ? Verdict::Good : Verdict::Doubtful;
}
} // namespace

Tracks
LinkCells(const std::vector<std::vector<Cell>> & ofFrames, const std::vector<Vector> & drifts, int threads)
{
  Film   film(ofFrames, drifts);
  Tracks tracks;
  tracks.drifts = drifts;
  tracks.reach = Linker(film, threads).reach;
  int count = 0;
  for (const Spot & spot : film.spots)
  {
    const bool goesOn = spot.previous >= 0 && spot.mother < 0;
    const int  id = goesOn ? tracks.cells[spot.previous].id : ++count;
    const int  parent = goesOn             ? tracks.cells[spot.previous].parent
                        : spot.mother >= 0 ? tracks.cells[spot.mother].id
                                           : 0;
    tracks.cells.push_back({ spot.cell, spot.frame, id, parent });
  }
  std::sort(tracks.cells.begin(), tracks.cells.end(),
            [](const TrackedCell & a, const TrackedCell & b)
            { return std::pair(a.frame, a.id) < std::pair(b.frame, b.id); });
  JudgeLinks(film, tracks);
  return tracks;
}
} // namespace clreg
