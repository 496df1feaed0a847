#include "Structures/Solid.h"

#include "Structures/Outlines.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr double SamplesAcrossHalfWidth = 8;

struct Loop
{
  Contour points;
  Vector  low{ HUGE_VAL, HUGE_VAL, HUGE_VAL };
  Vector  high{ -HUGE_VAL, -HUGE_VAL, -HUGE_VAL };
  int     depth = 0; // How many others it lies in.

  bool
  Holds(const Vector & point) const
  {
    return point[0] >= low[0] && point[0] <= high[0] && point[1] >= low[1] && point[1] <= high[1] &&
           Encloses(points, point);
  }

  bool
  Meets(const Loop & other) const
  {
    const auto reachesInto = [](const Loop & a, const Loop & b)
    { return std::any_of(a.points.begin(), a.points.end(), [&](const Vector & point) { return b.Holds(point); }); };
    return depth == other.depth && low[0] <= other.high[0] && other.low[0] <= high[0] && low[1] <= other.high[1] &&
           other.low[1] <= high[1] && (reachesInto(*this, other) || reachesInto(other, *this));
  }
};

std::vector<Loop>
LoopsOf(const ContourPlane & plane)
{
  std::vector<Loop> loops;
  for (const Contour & contour : plane.contours)
  {
    for (const Contour & points : WithoutKeyholes(contour))
    {
      Loop & loop = loops.emplace_back(Loop{ points });
      WidenBox(points, loop.low, loop.high);
    }
  }
  for (Loop & loop : loops)
  {
    loop.depth = static_cast<int>(std::count_if(
      loops.begin(), loops.end(), [&](const Loop & other) { return &other != &loop && other.Holds(loop.points[0]); }));
  }
  return loops;
}

double
PerimeterOf(const Contour & contour)
{
  double sum = 0;
  for (std::size_t n = 0; n < contour.size(); ++n)
  {
    const Vector & next = contour[(n + 1) % contour.size()];
    sum += std::hypot(next[0] - contour[n][0], next[1] - contour[n][1]);
  }
  return sum;
}
} // namespace

PlaneRegion::PlaneRegion(const std::vector<const Contour *> & contours)
{
  std::size_t edges = 0;
  for (const Contour * contour : contours)
  {
    WidenBox(*contour, m_Low, m_High);
    edges += contour->size();
  }
  m_Bands.resize(std::min<std::size_t>((edges + 3) / 4, 512));
  m_BandHeight = std::max((m_High[1] - m_Low[1]) / static_cast<double>(m_Bands.size()), 1e-6);
  for (const Contour * contour : contours)
  {
    for (std::size_t n = 0; n < contour->size(); ++n)
    {
      const std::array edge{ (*contour)[n], (*contour)[(n + 1) % contour->size()] };
      const auto [lowest, highest] = std::minmax(edge[0][1], edge[1][1]);
      for (std::ptrdiff_t band = BandOf(lowest); band <= BandOf(highest); ++band)
      {
        m_Bands[band].push_back(edge);
      }
    }
  }
}

std::ptrdiff_t
PlaneRegion::BandOf(double y) const
{
  return static_cast<std::ptrdiff_t>(
    std::clamp((y - m_Low[1]) / m_BandHeight, 0.0, static_cast<double>(m_Bands.size() - 1)));
}

bool
PlaneRegion::Contains(const Vector & point) const
{
  if (!(point[0] >= m_Low[0] && point[0] <= m_High[0] && point[1] >= m_Low[1] && point[1] <= m_High[1]))
  {
    return false;
  }
  const auto & edges = m_Bands[BandOf(point[1])];
  return std::count_if(edges.begin(), edges.end(),
                       [&](const auto & edge) { return IsCrossedLeftOf(edge[0], edge[1], point); }) %
           2 ==
         1;
}

double
PlaneRegion::DistanceTo(const Vector & point) const
{
  double     square = HUGE_VAL;
  const auto count = static_cast<std::ptrdiff_t>(m_Bands.size());
  const auto own = count > 0 ? BandOf(point[1]) : 0;
  const auto search = [&](std::ptrdiff_t band)
  {
    for (const auto & [a, b] : m_Bands[band])
    {
      const double dx = b[0] - a[0];
      const double dy = b[1] - a[1];
      const double along =
        std::clamp(((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy + 1e-30), 0.0, 1.0);
      square = std::min(square, std::pow(a[0] + along * dx - point[0], 2) + std::pow(a[1] + along * dy - point[1], 2));
    }
  };
  for (std::ptrdiff_t step = 0;
       step < count && (step == 0 || std::pow(static_cast<double>(step - 1) * m_BandHeight, 2) < square); ++step)
  {
    own - step >= 0 ? search(own - step) : void();
    step > 0 && own + step < count ? search(own + step) : void();
  }
  return std::sqrt(square);
}

Solid::Solid(const ContourStack & stack)
{
  std::vector<std::vector<Loop>> loops(stack.size());
  std::transform(stack.begin(), stack.end(), loops.begin(), LoopsOf);
  double areas = 0;
  double perimeters = 0;
  for (std::size_t n = 0; n < stack.size(); ++n)
  {
    std::vector<const Contour *> all;
    for (const Loop & loop : loops[n])
    {
      all.push_back(&loop.points);
      WidenBox({ { loop.low[0], loop.low[1], stack[n].low }, { loop.high[0], loop.high[1], stack[n].high } }, low,
               high);
      // Twice the area over the perimeter is a disc's radius, or a strip's width.
      const double area = std::abs(AreaOf(loop.points)[2]);
      areas += loop.depth % 2 == 0 ? area : -area;
      perimeters += PerimeterOf(loop.points);
      detail = area > 0 ? std::min(detail, area / PerimeterOf(loop.points)) : detail;
    }
    Slab & slab = m_Slabs.emplace_back(Slab{ stack[n].height, stack[n].low, stack[n].high, PlaneRegion(all) });
    for (const std::size_t side : { 0, 1 })
    {
      const std::size_t next = n + 2 * side - 1;
      if (next < stack.size() && stack[std::max(n, next)].low - stack[std::min(n, next)].high < 1e-3)
      {
        const auto isContinued = [&](const Contour * points)
        {
          const Loop & own =
            *std::find_if(loops[n].begin(), loops[n].end(), [=](const Loop & loop) { return &loop.points == points; });
          return std::any_of(loops[next].begin(), loops[next].end(),
                             [&](const Loop & other) { return own.Meets(other); });
        };
        const auto ended = std::stable_partition(all.begin(), all.end(), isContinued);
        slab.faces[side] = { PlaneRegion({ all.begin(), ended }), PlaneRegion({ ended, all.end() }),
                             ended != all.begin() };
      }
    }
  }
  detail = areas > 0 ? std::min(detail, areas / perimeters / SamplesAcrossHalfWidth) : detail;
}

bool
Solid::Contains(const Vector & point) const
{
  // A point between two slabs goes to the upper, as a slice does.
  const double height = point[2] + 1e-3;
  const auto   slab =
    std::partition_point(m_Slabs.begin(), m_Slabs.end(), [=](const Slab & one) { return one.high <= height; });
  if (slab == m_Slabs.end() || height < slab->low)
  {
    return false;
  }
  const std::size_t side = point[2] > slab->height ? 1 : 0;
  const Face &      face = slab->faces[side];
  if (!face.isJoined || face.ended.Contains(point))
  {
    return slab->whole.Contains(point);
  }
  const Slab &        next = side == 1 ? slab[1] : slab[-1];
  const PlaneRegion & opposite = next.faces[1 - side].continued;
  const double        share = (point[2] - slab->height) / (next.height - slab->height);
  const bool          isInOwn = face.continued.Contains(point);
  if (share < 1e-3 || isInOwn == opposite.Contains(point))
  {
    return isInOwn;
  }
  return isInOwn == ((1 - share) * face.continued.DistanceTo(point) > share * opposite.DistanceTo(point));
}
} // namespace clreg
