#include "IO/Contours.h"

#include "IO/Axes.h"
#include "Structures/Runs.h"
#include "clregErrors.h"

#include <cmath>
#include <map>

namespace clreg
{
namespace
{
constexpr double PlaneTolerance = 0.05; // In millimetres.
constexpr double ThickestSlice = 10;
constexpr double MostDrawnVoxels = 0x1p30;

std::vector<double>
Distinct(std::vector<double> heights)
{
  std::sort(heights.begin(), heights.end());
  heights.erase(
    std::unique(heights.begin(), heights.end(), [](double a, double b) { return b - a < 2 * PlaneTolerance; }),
    heights.end());
  return heights;
}

/** How far a contour counts below and above its plane: halfway to the next slices that were scanned. */
class Slabs
{
public:
  /** Where the scanned slices are not known, the set's own planes stand for them. `sliceStep` is for a plane alone. */
  Slabs(const std::vector<double> & scanned, const std::vector<double> & drawn, std::optional<double> sliceStep)
  {
    const std::vector<double> all = Distinct(scanned);
    const auto                wasScanned = [&](double height)
    {
      const auto next = std::lower_bound(all.begin(), all.end(), height - 4 * PlaneTolerance);
      return next != all.end() && *next < height + 4 * PlaneTolerance;
    };
    const bool                  isKnown = std::all_of(drawn.begin(), drawn.end(), wasScanned);
    const std::vector<double> & planes = isKnown ? all : drawn;
    const auto                  gap = [&](std::size_t n) // Below plane n.
    {
      return n > 0 && n < planes.size() && (isKnown || planes[n] - planes[n - 1] <= ThickestSlice)
               ? planes[n] - planes[n - 1]
               : 0;
    };
    // A gap that is much wider than those beside it has slices with no contour in it.
    const auto step = [&](std::size_t n)
    {
      const double beside = std::max(gap(n - 1), gap(n + 1));
      return isKnown || beside == 0 || gap(n) < 1.5 * beside ? gap(n) : 0;
    };
    // Only a gap that repeats is sure to be one slice.
    const auto areAlike = [](double a, double b) { return a > 0 && std::abs(a - b) < 4 * PlaneTolerance; };
    const auto repeats = [&](std::size_t n) { return areAlike(gap(n), gap(n - 1)) || areAlike(gap(n), gap(n + 1)); };
    std::vector<double> repeated;
    for (std::size_t n = 1; n < planes.size(); ++n)
    {
      repeated.insert(repeated.end(), repeats(n) ? 1 : 0, gap(n));
    }
    if (const auto [least, most] = std::minmax_element(repeated.begin(), repeated.end());
        !repeated.empty() && areAlike(*least, *most))
    {
      sliceStep = *least;
    }
    for (std::size_t n = 0; n < planes.size(); ++n)
    {
      const double wider = std::max(step(n), step(n + 1));
      const bool   isShown = wider > 0 && (isKnown || repeats(n) || repeats(n + 1));
      if (!isShown && !sliceStep)
      {
        throw InputError("its contours are too few or too far apart to show how thick they are; give the DICOM series "
                         "that they were drawn on as --moving, or keep it beside the file");
      }
      const double either = isShown ? wider : sliceStep.value_or(0);
      const double below = isShown && step(n) > 0 ? step(n) : either;
      const double above = isShown && step(n + 1) > 0 ? step(n + 1) : either;
      m_Slabs[planes[n] + 4 * PlaneTolerance] = { planes[n] - below / 2, planes[n] + above / 2 };
      finestStep = std::min({ finestStep, below, above });
    }
  }

  std::pair<double, double>
  Around(double height) const
  {
    const auto slab = m_Slabs.lower_bound(height);
    return (slab != m_Slabs.end() ? slab : std::prev(slab))->second;
  }

  double finestStep = HUGE_VAL;

private:
  std::map<double, std::pair<double, double>> m_Slabs;
};

// Of the contours' planes, in order. Nothing unless they all lie across the third axis.
std::optional<std::vector<double>>
HeightsAlong(const AffineMap & toAxes, const std::vector<Roi> & rois)
{
  std::vector<double> heights;
  for (const Roi & roi : rois)
  {
    for (const Contour & contour : roi.contours)
    {
      const double height = heights.emplace_back(toAxes(contour[0])[2]);
      if (std::any_of(contour.begin(), contour.end(),
                      [&](const Vector & point) { return std::abs(toAxes(point)[2] - height) > PlaneTolerance; }))
      {
        return {};
      }
    }
  }
  return Distinct(heights);
}

// By the largest contour.
AffineMap
AxesOfContours(const std::vector<Roi> & rois)
{
  const auto lengthOf = [](const Vector & area) { return std::hypot(area[0], area[1], area[2]); };
  Vector     largest{ 0, 0, 1e-12 };
  for (const Roi & roi : rois)
  {
    for (const Contour & contour : roi.contours)
    {
      const Vector area = AreaOf(contour);
      largest = lengthOf(area) > lengthOf(largest) ? area : largest;
    }
  }
  const Vector normal = UnitVector(largest);
  const double sign = normal[0] + normal[1] + 2 * normal[2] < 0 ? -1 : 1;
  const Vector z{ sign * normal[0], sign * normal[1], sign * normal[2] };
  const Vector x = UnitVector(CrossProduct(std::abs(z[1]) < 0.9 ? Vector{ 0, 1, 0 } : Vector{ 0, 0, -1 }, z));
  return MapOfColumns(x, CrossProduct(z, x), z);
}

ContourStack
StackOf(const Roi & roi, const AffineMap & toAxes, const Slabs & slabs)
{
  std::map<double, std::vector<Contour>> planes;
  for (Contour contour : roi.contours)
  {
    std::transform(contour.begin(), contour.end(), contour.begin(), toAxes);
    const double height = contour[0][2];
    const auto   near = planes.lower_bound(height - 2 * PlaneTolerance);
    planes[near != planes.end() && near->first < height + 2 * PlaneTolerance ? near->first : height].push_back(contour);
  }
  ContourStack stack;
  for (auto & [height, contours] : planes)
  {
    const auto [low, high] = slabs.Around(height);
    stack.push_back({ height, low, high, std::move(contours) });
  }
  return stack;
}
} // namespace

Vector
AreaOf(const Contour & contour)
{
  Vector sum{};
  for (std::size_t n = 0; n < contour.size(); ++n)
  {
    const Vector part = CrossProduct(contour[n], contour[(n + 1) % contour.size()]);
    std::transform(sum.begin(), sum.end(), part.begin(), sum.begin(), std::plus());
  }
  return sum;
}

ContourStacks::ContourStacks(const StructureFile & file, const Image * grid)
{
  std::optional<std::vector<double>> heights;
  if (grid != nullptr && grid->dimension == 3)
  {
    toAxes = AffineMap::Scaling(grid->view.indexToWorld.Scales()) * grid->view.indexToWorld.Inverse();
    heights = HeightsAlong(toAxes, file.rois);
  }
  const std::optional<double> sliceStep = heights ? grid->view.indexToWorld.Scales()[2] : file.sliceStep;
  isOnGrid = heights.has_value();
  toAxes = isOnGrid ? toAxes : AxesOfContours(file.rois).Transposed();
  heights = isOnGrid ? heights : HeightsAlong(toAxes, file.rois);
  if (!heights)
  {
    throw InputError("its contours do not lie in parallel planes");
  }
  const auto          heightOf = [this](const Vector & point) { return toAxes(point)[2]; };
  std::vector<double> scanned(file.planes.size());
  std::transform(file.planes.begin(), file.planes.end(), scanned.begin(), heightOf);
  std::transform(file.otherPlanes.begin(), file.otherPlanes.end(), std::back_inserter(*heights), heightOf);
  const Slabs slabs(scanned, Distinct(*heights), sliceStep);
  finestStep = heights->empty() ? sliceStep.value_or(1) : slabs.finestStep;
  for (const Roi & roi : file.rois)
  {
    ofRois.push_back(StackOf(roi, toAxes, slabs));
  }
}

void
FillSlice(const std::vector<Contour> & contours, const Index & size, std::int64_t slice, Runs & runs)
{
  const auto firstFrom = [](double place, std::int64_t count)
  { return static_cast<std::int64_t>(std::clamp(std::ceil(place), 0.0, static_cast<double>(count))); };
  std::map<std::int64_t, std::vector<double>> crossings;
  for (const Contour & contour : contours)
  {
    for (std::size_t n = 0; n < contour.size(); ++n)
    {
      const Vector & a = contour[n];
      const Vector & b = contour[(n + 1) % contour.size()];
      for (std::int64_t y = firstFrom(std::min(a[1], b[1]), size[1]); y < firstFrom(std::max(a[1], b[1]), size[1]); ++y)
      {
        crossings[y].push_back(a[0] + (static_cast<double>(y) - a[1]) / (b[1] - a[1]) * (b[0] - a[0]));
      }
    }
  }
  for (auto & [y, places] : crossings)
  {
    std::sort(places.begin(), places.end());
    const std::int64_t row = (slice * size[1] + y) * size[0];
    for (std::size_t n = 1; n < places.size(); n += 2)
    {
      Extend(runs, { row + firstFrom(places[n - 1], size[0]), row + firstFrom(places[n], size[0]) }, size[0]);
    }
  }
}

// The margin keeps a region on it that is moved a little.
Image
GridAround(const ContourStacks & stacks)
{
  Vector low{ HUGE_VAL, HUGE_VAL, HUGE_VAL };
  Vector high{ -HUGE_VAL, -HUGE_VAL, -HUGE_VAL };
  for (const ContourStack & stack : stacks.ofRois)
  {
    for (const ContourPlane & plane : stack)
    {
      std::for_each(plane.contours.begin(), plane.contours.end(),
                    [&](const Contour & contour) { WidenBox(contour, low, high); });
    }
  }
  Image grid;
  if (low[0] > high[0])
  {
    return grid;
  }
  const double pixel = std::max({ 0.5, (high[0] - low[0]) / 1024, (high[1] - low[1]) / 1024 });
  const Vector spacing{ pixel, pixel, stacks.finestStep };
  Vector       first{};
  for (int axis = 0; axis < 3; ++axis)
  {
    const double margin = std::ceil(20 / spacing[axis]) - (axis < 2 ? 0.5 : 0);
    first[axis] = low[axis] - margin * spacing[axis];
    grid.view.region.size[axis] = std::llround((high[axis] - low[axis]) / spacing[axis] + 2 * margin) + 1;
  }
  if (static_cast<double>(grid.view.region.Count()) > MostDrawnVoxels)
  {
    throw InputError("its contours lie too far apart to be drawn on one grid");
  }
  grid.view.indexToWorld = stacks.toAxes.Inverse() * AffineMap::Translation(first) * AffineMap::Scaling(spacing);
  return grid;
}

Runs
VoxelsOf(const ContourStack & stack, const AffineMap & axesToIndex, const Index & size)
{
  const AffineMap toAxes = axesToIndex.Inverse();
  Runs            runs;
  auto            plane = stack.begin();
  for (std::int64_t z = 0; z < size[2] && plane != stack.end(); ++z)
  {
    // A slice between two slabs goes to the upper.
    const double height = toAxes({ 0, 0, static_cast<double>(z) })[2] + 1e-3;
    while (plane + 1 != stack.end() && plane[1].height - height < height - plane->height)
    {
      ++plane;
    }
    if (height >= plane->low && height <= plane->high)
    {
      std::vector<Contour> contours = plane->contours;
      for (Contour & contour : contours)
      {
        std::transform(contour.begin(), contour.end(), contour.begin(), axesToIndex);
      }
      FillSlice(contours, size, z, runs);
    }
  }
  return runs;
}

void
WidenBox(const Contour & points, Vector & low, Vector & high)
{
  for (const Vector & point : points)
  {
    for (int axis = 0; axis < 3; ++axis)
    {
      low[axis] = std::min(low[axis], point[axis]);
      high[axis] = std::max(high[axis], point[axis]);
    }
  }
}
} // namespace clreg
