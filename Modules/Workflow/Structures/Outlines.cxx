#include "Structures/Outlines.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace clreg
{
namespace
{
// In samples.
constexpr int    Bisections = 7;
constexpr double OutlineTolerance = 0.02;

struct Crack // Between a sample inside and its neighbour outside.
{
  int x, y, dx, dy;
};

Vector
CrossingOf(const SampledRegion & region, const Crack & crack)
{
  double share = 0.5;
  for (int n = 2; region.contains && n < 2 + Bisections; ++n)
  {
    share += std::ldexp(region.contains(crack.x + share * crack.dx, crack.y + share * crack.dy) ? 1 : -1, -n);
  }
  return { crack.x + share * crack.dx, crack.y + share * crack.dy, 0 };
}

// Douglas and Peucker's method.
Contour
Simplified(const Contour & contour)
{
  std::vector<bool>                       isKept(contour.size());
  std::vector<std::array<std::size_t, 2>> open{ { 0, contour.size() / 2 }, { contour.size() / 2, contour.size() } };
  while (!open.empty())
  {
    const auto [first, last] = open.back();
    open.pop_back();
    isKept[first] = true;
    const Vector & a = contour[first];
    const Vector & b = contour[last % contour.size()];
    double         farthest = OutlineTolerance * std::hypot(b[0] - a[0], b[1] - a[1]);
    std::size_t    split = first;
    for (std::size_t n = first + 1; n < last; ++n)
    {
      const double off = std::abs((contour[n][0] - a[0]) * (b[1] - a[1]) - (contour[n][1] - a[1]) * (b[0] - a[0]));
      split = off > farthest ? n : split;
      farthest = std::max(farthest, off);
    }
    if (split != first)
    {
      open.insert(open.end(), { { first, split }, { split, last } });
    }
  }
  Contour kept;
  std::copy_if(contour.begin(), contour.end(), std::back_inserter(kept),
               [&](const Vector & point) { return isKept[&point - contour.data()]; });
  return kept;
}

// From the hole's leftmost point to the nearest one that lies further left, which crosses no hole yet to be joined.
void
JoinHole(Contour hole, Contour & outer)
{
  std::rotate(hole.begin(), std::min_element(hole.begin(), hole.end()), hole.end());
  const Vector start = hole.front();
  const auto   rankOf = [&](const Vector & point)
  { return std::pair(point[0] > start[0], std::hypot(point[0] - start[0], point[1] - start[1])); };
  const auto nearest = std::min_element(outer.begin(), outer.end(),
                                        [&](const Vector & a, const Vector & b) { return rankOf(a) < rankOf(b); });
  hole.insert(hole.end(), { start, *nearest });
  outer.insert(nearest + 1, hole.begin(), hole.end());
}
} // namespace

std::vector<Contour>
OutlinesOf(const SampledRegion & region)
{
  const auto placeOf = [&](int x, int y) { return static_cast<std::size_t>(y) * region.width + x; };
  const auto isInside = [&](int x, int y)
  { return x >= 0 && y >= 0 && x < region.width && y < region.height && region.samples[placeOf(x, y)] != 0; };
  // Each step keeps the inside on its left. Where two corners of a square touch, its middle decides.
  const auto after = [&](const Crack & at) -> Crack
  {
    const int  x = at.x - at.dy;
    const int  y = at.y + at.dx;
    const bool goesOn = isInside(x, y);
    if (isInside(x + at.dx, y + at.dy) &&
        (goesOn || (region.contains && region.contains((at.x + x + at.dx) / 2.0, (at.y + y + at.dy) / 2.0))))
    {
      return { x + at.dx, y + at.dy, at.dy, -at.dx };
    }
    return goesOn ? Crack{ x, y, at.dx, at.dy } : Crack{ at.x, at.y, -at.dy, at.dx };
  };
  std::vector<bool>    isTraced(region.samples.size()); // The crack on its left.
  std::vector<Contour> outlines;
  for (int y = 0; y < region.height; ++y)
  {
    for (int x = 0; x < region.width; ++x)
    {
      if (!isInside(x, y) || isInside(x - 1, y) || isTraced[placeOf(x, y)])
      {
        continue;
      }
      Contour contour;
      for (Crack at{ x, y, -1, 0 }; at.dx >= 0 || !isTraced[placeOf(at.x, at.y)]; at = after(at))
      {
        isTraced[placeOf(at.x, at.y)] = isTraced[placeOf(at.x, at.y)] || at.dx < 0;
        contour.push_back(CrossingOf(region, at));
      }
      contour = Simplified(contour);
      outlines.insert(outlines.end(), contour.size() >= 3 ? 1 : 0, contour);
    }
  }
  return outlines;
}

std::vector<Contour>
WithKeyholes(const std::vector<Contour> & outlines)
{
  std::multimap<double, const Contour *> outers; // From the smallest.
  std::multimap<double, const Contour *> holes;  // From the left.
  for (const Contour & outline : outlines)
  {
    const double area = AreaOf(outline)[2];
    area > 0 ? outers.emplace(area, &outline)
             : holes.emplace((*std::min_element(outline.begin(), outline.end()))[0], &outline);
  }
  std::vector<Contour> joined;
  std::transform(outers.begin(), outers.end(), std::back_inserter(joined),
                 [](const auto & one) { return *one.second; });
  for (const auto & entry : holes)
  {
    const auto around = std::find_if(outers.begin(), outers.end(),
                                     [&](const auto & one) { return Encloses(*one.second, entry.second->front()); });
    around != outers.end() ? JoinHole(*entry.second, joined[std::distance(outers.begin(), around)]) : void();
  }
  return joined;
}

std::vector<Contour>
WithoutKeyholes(const Contour & contour)
{
  std::vector<Contour>          loops;
  Contour                       path;
  std::map<Vector, std::size_t> places;
  for (const Vector & point : contour)
  {
    const auto [earlier, isNew] = places.emplace(point, path.size());
    const auto first = static_cast<std::ptrdiff_t>(earlier->second);
    if (isNew)
    {
      path.push_back(point);
      continue;
    }
    loops.emplace_back(path.begin() + first, path.end());
    std::for_each(path.begin() + first + 1, path.end(), [&](const Vector & left) { places.erase(left); });
    path.resize(first + 1);
  }
  loops.push_back(path);
  loops.erase(std::remove_if(loops.begin(), loops.end(), [](const Contour & loop) { return loop.size() < 3; }),
              loops.end());
  return loops;
}

bool
Encloses(const Contour & contour, const Vector & point)
{
  bool isInside = false;
  for (std::size_t n = 0; n < contour.size(); ++n)
  {
    isInside = isInside != IsCrossedLeftOf(contour[n], contour[(n + 1) % contour.size()], point);
  }
  return isInside;
}
} // namespace clreg
