#include "Tracking/Film.h"

#include "Detection/PointGrid.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr int MeasuredFrames = 50;

// About as far as the points would lie apart if they were spread evenly over their box.
double
EvenSpacingOf(const std::vector<Vector> & points, double radius)
{
  double volume = 1;
  int    axes = 0;
  for (int axis = 0; axis < 3; ++axis)
  {
    const auto [low, high] = std::minmax_element(
      points.begin(), points.end(), [axis](const Vector & a, const Vector & b) { return a[axis] < b[axis]; });
    const double side = (*high)[axis] - (*low)[axis];
    volume *= side > radius ? side : 1;
    axes += side > radius ? 1 : 0;
  }
  return axes > 0 ? std::pow(volume / static_cast<double>(points.size()), 1.0 / axes) : 0;
}
} // namespace

double
MedianOf(std::vector<double> values)
{
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return values.empty() ? 0 : *middle;
}

Film::Film(const std::vector<std::vector<Cell>> & ofFrames, const std::vector<Vector> & drifts)
{
  std::vector<double> radii;
  for (const std::vector<Cell> & cells : ofFrames)
  {
    const Vector drift = drifts.empty() ? Vector{} : drifts.at(Frames());
    for (const Cell & cell : cells)
    {
      spots.push_back(
        { cell, { cell.centre[0] - drift[0], cell.centre[1] - drift[1], cell.centre[2] - drift[2] }, Frames() });
      radii.push_back(cell.radius);
    }
    starts.push_back(static_cast<int>(spots.size()));
  }
  radius = radii.empty() ? radius : MedianOf(radii);
  std::vector<double> spacings;
  std::vector<double> steps;
  for (int frame = 0; frame + 1 < Frames(); frame += Frames() / MeasuredFrames + 1)
  {
    const std::vector<Vector> here = PlacesIn(frame);
    const std::vector<Vector> after = PlacesIn(frame + 1);
    if (here.empty() || after.empty())
    {
      continue;
    }
    const double    farthest = std::max(2 * EvenSpacingOf(here, radius), 20 * radius);
    const PointGrid ofHere(farthest, here);
    const PointGrid ofAfter(farthest, after);
    for (int n = 0; n < static_cast<int>(here.size()); ++n)
    {
      spacings.push_back(ofHere.DistanceFrom(here[n], n));
      steps.push_back(ofAfter.DistanceFrom(here[n]));
    }
  }
  spacing = MedianOf(spacings);
  step = MedianOf(steps);
}

std::vector<Vector>
Film::PlacesIn(int frame) const
{
  std::vector<Vector> places;
  std::transform(spots.begin() + starts[frame], spots.begin() + starts[frame + 1], std::back_inserter(places),
                 std::mem_fn(&Spot::place));
  return places;
}
} // namespace clreg
