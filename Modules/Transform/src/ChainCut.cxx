#include "Transform/ChainCut.h"

#include <limits>

namespace clreg
{
namespace
{
constexpr double Infinity = std::numeric_limits<double>::infinity();

struct Box
{
  Vector low{ Infinity, Infinity, Infinity };
  Vector high{ -Infinity, -Infinity, -Infinity };

  // NaN may be anywhere.
  void
  Include(const Vector & point)
  {
    for (int axis = 0; axis < 3; ++axis)
    {
      low[axis] = std::min(low[axis], std::isnan(point[axis]) ? -Infinity : point[axis]);
      high[axis] = std::max(high[axis], std::isnan(point[axis]) ? Infinity : point[axis]);
    }
  }
};

// Widened by many times what a kernel's rounding can add.
template <typename Real>
Box
Mapped(const PointMap<Real> & map, const Box & box)
{
  Box mapped;
  for (int row = 0; row < 3; ++row)
  {
    double low = map.m[4 * row + 3];
    double high = low;
    double magnitude = 1 + std::abs(low);
    for (int column = 0; column < 3; ++column)
    {
      const double a = map.m[4 * row + column] * box.low[column];
      const double b = map.m[4 * row + column] * box.high[column];
      low += std::min(a, b);
      high += std::max(a, b);
      magnitude += std::abs(a) + std::abs(b);
    }
    const bool isFinite = magnitude < std::numeric_limits<Real>::max();
    mapped.low[row] = isFinite ? low - 1e-5 * magnitude : -Infinity;
    mapped.high[row] = isFinite ? high + 1e-5 * magnitude : Infinity;
  }
  return mapped;
}

template <typename Real>
Region
ControlPointsUnder(const ChainLink<Real> & link, const Box & places)
{
  const std::array sizes{ link.size.x, link.size.y, link.size.z };
  Region           controlPoints;
  for (int axis = 0; axis < 3; ++axis)
  {
    const auto cellOf = [&](double place) { return static_cast<std::int64_t>(CellOf(place, sizes[axis], link.order)); };
    controlPoints.start[axis] = cellOf(places.low[axis]);
    controlPoints.size[axis] =
      cellOf(places.high[axis]) + SupportOfPoint(link.order, sizes[axis]) - controlPoints.start[axis];
  }
  return controlPoints;
}

template <typename Real>
bool
Holds(const ChainLink<Real> & link, const Box & places)
{
  const auto holds = [&](const Vector & at) {
    return IsInLink(&link, { static_cast<Real>(at[0]), static_cast<Real>(at[1]), static_cast<Real>(at[2]) }) != 0;
  };
  return holds(places.low) && holds(places.high);
}
} // namespace

// A displacement is a weighted mean of the control points under it, so their range bounds it.
template <typename Real>
ChainCut<Real>
CutChain(const Executor & executor, const CompiledChain<Real> & whole, const Region & voxels)
{
  Box points;
  for (int axis = 0; axis < 3; ++axis)
  {
    points.low[axis] = static_cast<double>(voxels.start[axis]);
    points.high[axis] = static_cast<double>(voxels.End(axis) - 1);
  }
  CompiledChain<Real>      cut = whole;
  std::vector<Real4<Real>> controlPoints;
  for (ChainLink<Real> & link : cut.links)
  {
    const Box         places = Mapped(link.toGrid, points);
    const Region      window = ControlPointsUnder(link, places);
    const std::size_t first = controlPoints.size();
    for (std::int64_t z = window.start[2]; z < window.End(2); ++z)
    {
      for (std::int64_t y = window.start[1]; y < window.End(1); ++y)
      {
        const auto * row =
          HostData<Real4<Real>>(whole.controlPoints) + (link.firstControlPoint + z * link.planeStep + y * link.rowStep);
        controlPoints.insert(controlPoints.end(), row + window.start[0], row + window.End(0));
      }
    }
    Box moves;
    std::for_each(controlPoints.begin() + static_cast<std::ptrdiff_t>(first), controlPoints.end(),
                  [&moves](const Real4<Real> & controlPoint) {
                    moves.Include({ controlPoint.x, controlPoint.y, controlPoint.z });
                  });
    if (!Holds(link, places))
    {
      moves.Include({});
    }
    moves = Mapped(link.fromGrid, moves);
    for (int axis = 0; axis < 3; ++axis)
    {
      points.low[axis] += moves.low[axis];
      points.high[axis] += moves.high[axis];
    }
    link.rowStep = static_cast<int>(window.size[0]);
    link.planeStep = static_cast<int>(window.size[0] * window.size[1]);
    link.firstControlPoint = static_cast<int>(static_cast<std::int64_t>(first) - window.start[2] * link.planeStep -
                                              window.start[1] * link.rowStep - window.start[0]);
  }
  cut.controlPoints = controlPoints.empty() ? Buffer() : executor.Upload(controlPoints);
  points = Mapped(whole.last, points);
  return { cut, points.low, points.high };
}

template ChainCut<float>
CutChain(const Executor &, const CompiledChain<float> &, const Region &);
template ChainCut<double>
CutChain(const Executor &, const CompiledChain<double> &, const Region &);
} // namespace clreg
