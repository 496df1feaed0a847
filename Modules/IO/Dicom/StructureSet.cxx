#include "Dicom/StructureSet.h"

#include "Compute/Text.h"
#include "IO/Axes.h"
#include "Images/Decode.h"

#include <cmath>
#include <numeric>

// PS3.3, C.8.8.5 and C.8.8.6.
namespace clreg
{
namespace
{
using Contour = std::vector<Vector>;

constexpr double PlaneTolerance = 0.05; // In millimetres.
constexpr double MostDrawnVoxels = 0x1p30;

struct ContouredRegion
{
  int                  number = 0;
  std::string          name;
  std::vector<Contour> contours;
};

// Twice the area, along the normal.
Vector
AreaOf(const Contour & contour)
{
  Vector sum{};
  for (std::size_t n = 0; n < contour.size(); ++n)
  {
    sum = AffineMap::Translation(sum)(CrossProduct(contour[n], contour[(n + 1) % contour.size()]));
  }
  return sum;
}

double
SizeOf(const ContouredRegion & region)
{
  return std::accumulate(region.contours.begin(), region.contours.end(), 0.0,
                         [](double sum, const Contour & contour)
                         {
                           const Vector area = AreaOf(contour);
                           return sum + std::hypot(area[0], area[1], area[2]);
                         });
}

std::vector<Contour>
ClosedContoursOf(const DataSet & region)
{
  std::vector<Contour> contours;
  for (const DataSet & item : region.Items(tag::Contours))
  {
    const std::vector<double> numbers = item.Decimals(tag::ContourData);
    if (numbers.empty() || numbers.size() % 3 != 0 ||
        std::any_of(numbers.begin(), numbers.end(), [](double x) { return std::abs(x) > 1e6; }))
    {
      throw InputError("has a contour that is no list of points");
    }
    if (item.Text(tag::ContourType).rfind("CLOSED", 0) == 0 && numbers.size() >= 9)
    {
      Contour & contour = contours.emplace_back();
      for (std::size_t n = 0; n < numbers.size(); n += 3)
      {
        contour.push_back({ numbers[n], numbers[n + 1], numbers[n + 2] });
      }
    }
  }
  return contours;
}

// Largest first.
std::vector<ContouredRegion>
RegionsOf(const DataSet & data, const std::string & choice)
{
  std::map<double, std::string> names;
  for (const DataSet & item : data.Items(tag::Regions))
  {
    names[item.Decimal(tag::RegionNumber)] = item.Text(tag::RegionName);
  }
  std::multimap<double, ContouredRegion, std::greater<>> bySize;
  std::vector<std::string>                               offered;
  for (const DataSet & item : data.Items(tag::RegionContours))
  {
    const double number = item.Decimal(tag::ContouredRegion, -1);
    if (number < 0 || number > 65534)
    {
      throw InputError("has a region whose number is not from 0 to 65534");
    }
    const ContouredRegion region{ static_cast<int>(number), names[number], ClosedContoursOf(item) };
    offered.insert(offered.end(), region.contours.empty() ? 0 : 1, "@" + region.name);
    if (SizeOf(region) > 0 &&
        (choice.empty() || Lowercase(choice) == Lowercase(region.name) || choice == std::to_string(region.number)))
    {
      bySize.emplace(SizeOf(region), region);
    }
  }
  if (bySize.empty())
  {
    throw InputError(choice.empty() ? "has no closed contour"
                                    : "has no such region; choose one of " + Joined(offered, ", "));
  }
  std::vector<ContouredRegion> regions;
  std::transform(bySize.begin(), bySize.end(), std::back_inserter(regions),
                 [](const auto & one) { return one.second; });
  for (ContouredRegion & region : regions) // 0 is the background.
  {
    region.number =
      region.number > 0 ? region.number : static_cast<int>(std::clamp(names.rbegin()->first, 0.0, 65534.0)) + 1;
  }
  return regions;
}

// What the contours span along some axes.
struct ContourSpan
{
  ContourSpan(const std::vector<ContouredRegion> & regions, const AffineMap & toAxes)
  {
    for (const ContouredRegion & region : regions)
    {
      std::vector<double> heights;
      for (const Contour & contour : region.contours)
      {
        heights.push_back(toAxes(contour[0])[2]);
        for (const Vector & point : contour)
        {
          const Vector at = toAxes(point);
          areParallel = areParallel && std::abs(at[2] - heights.back()) <= PlaneTolerance;
          std::transform(low.begin(), low.end(), at.begin(), low.begin(),
                         [](double a, double b) { return std::min(a, b); });
          std::transform(high.begin(), high.end(), at.begin(), high.begin(),
                         [](double a, double b) { return std::max(a, b); });
        }
      }
      std::sort(heights.begin(), heights.end());
      for (std::size_t n = 1; n < heights.size(); ++n)
      {
        const double gap = heights[n] - heights[n - 1];
        step = gap > 2 * PlaneTolerance ? std::min(step.value_or(gap), gap) : step;
      }
    }
  }

  Vector                low{ HUGE_VAL, HUGE_VAL, HUGE_VAL };
  Vector                high{ -HUGE_VAL, -HUGE_VAL, -HUGE_VAL };
  std::optional<double> step; // Between the nearest planes of any one region.
  bool                  areParallel = true;
};

// With a margin, so that a region that is moved a little stays on it.
Image
GridAround(const std::vector<ContouredRegion> & regions)
{
  const auto & contours = regions[0].contours;
  const Vector normal =
    UnitVector(AreaOf(*std::max_element(contours.begin(), contours.end(),
                                        [](const Contour & a, const Contour & b) {
                                          return SizeOf({ 0, "", { a } }) < SizeOf({ 0, "", { b } });
                                        })));
  const double      sign = normal[0] + normal[1] + 2 * normal[2] < 0 ? -1 : 1;
  const Vector      z{ sign * normal[0], sign * normal[1], sign * normal[2] };
  const Vector      x = UnitVector(CrossProduct(std::abs(z[1]) < 0.9 ? Vector{ 0, 1, 0 } : Vector{ 0, 0, -1 }, z));
  const AffineMap   axes = MapOfColumns(x, CrossProduct(z, x), z);
  const ContourSpan span(regions, axes.Transposed());
  if (!span.areParallel)
  {
    throw InputError("its contours do not lie in parallel planes");
  }
  const double pixel = std::max({ 0.5, (span.high[0] - span.low[0]) / 1024, (span.high[1] - span.low[1]) / 1024 });
  const Vector spacing{ pixel, pixel, span.step.value_or(1) };
  Image        grid;
  Vector       first{};
  for (int axis = 0; axis < 3; ++axis)
  {
    const double margin = std::ceil(20 / spacing[axis]) - (axis < 2 ? 0.5 : 0);
    first[axis] = span.low[axis] - margin * spacing[axis];
    grid.view.region.size[axis] = std::llround((span.high[axis] - span.low[axis]) / spacing[axis] + 2 * margin) + 1;
  }
  if (static_cast<double>(grid.view.region.Count()) > MostDrawnVoxels)
  {
    throw InputError("its contours lie too far apart to be drawn on one grid");
  }
  grid.view.indexToWorld = axes * AffineMap::Translation(first) * AffineMap::Scaling(spacing);
  return grid;
}

// By the even-odd rule, so a contour inside another is a hole. Returns whether it covered another region.
bool
FillSlice(const std::vector<Contour> & contours, std::uint16_t label, const Index & size, std::uint16_t * slice)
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
  bool covers = false;
  for (auto & [y, places] : crossings)
  {
    std::sort(places.begin(), places.end());
    for (std::size_t n = 1; n < places.size(); n += 2)
    {
      std::uint16_t * first = slice + y * size[0] + firstFrom(places[n - 1], size[0]);
      std::uint16_t * end = slice + y * size[0] + firstFrom(places[n], size[0]);
      covers = covers || std::any_of(first, end, [](std::uint16_t other) { return other != 0; });
      std::fill(first, end, label);
    }
  }
  return covers;
}

// Each slice takes the region's nearest plane, if that is within `reach` slices.
bool
DrawRegion(const ContouredRegion & region, double reach, const Image & labels)
{
  const AffineMap                        toIndex = labels.view.indexToWorld.Inverse();
  const double                           tolerance = 2 * PlaneTolerance / labels.view.indexToWorld.Scales()[2];
  std::map<double, std::vector<Contour>> planes;
  for (Contour contour : region.contours)
  {
    std::transform(contour.begin(), contour.end(), contour.begin(), toIndex);
    const auto near = planes.lower_bound(contour[0][2] - tolerance);
    planes[near != planes.end() && near->first < contour[0][2] + tolerance ? near->first : contour[0][2]].push_back(
      contour);
  }
  const Index & size = labels.view.region.size;
  bool          covers = false;
  for (std::int64_t z = 0; z < size[2]; ++z)
  {
    const auto offsetOf = [z](const auto & plane) { return std::abs(plane.first - static_cast<double>(z) - 1e-6); };
    const auto nearest = std::min_element(planes.begin(), planes.end(),
                                          [&](const auto & a, const auto & b) { return offsetOf(a) < offsetOf(b); });
    if (offsetOf(*nearest) <= reach)
    {
      covers = FillSlice(nearest->second, static_cast<std::uint16_t>(region.number), size,
                         HostData<std::uint16_t>(labels.pixels) + z * size[0] * size[1]) ||
               covers;
    }
  }
  return covers;
}
} // namespace

Image
LabelsOf(const DicomFile & file, const std::string & choice, const Image * grid)
{
  if (file.facts.isDamaged || file.facts.data.Items(tag::Regions).empty())
  {
    throw InputError("is cut short or damaged");
  }
  const std::vector<ContouredRegion> regions = RegionsOf(file.facts.data, choice);
  const auto                         spanOn = [&](const Image & image)
  {
    return ContourSpan(regions,
                       AffineMap::Scaling(image.view.indexToWorld.Scales()) * image.view.indexToWorld.Inverse());
  };
  Image labels = grid != nullptr && grid->dimension == 3 && spanOn(*grid).areParallel ? *grid : GridAround(regions);
  labels.volumes = 1;
  labels.view.type = PixelType::UInt16;
  labels.view.components = 1;
  labels.kind = PixelKind::Scalar;
  labels.meaning = { Meaning::Labels };
  labels = WithRoom(labels);
  std::fill_n(HostData<std::uint16_t>(labels.pixels), labels.ValueCount(), 0);
  const double             sliceStep = labels.view.indexToWorld.Scales()[2];
  const double             reach = spanOn(labels).step.value_or(sliceStep) / sliceStep / 2;
  std::vector<std::string> legend;
  bool                     overlap = false;
  for (const ContouredRegion & region : regions)
  {
    overlap = DrawRegion(region, reach, labels) || overlap;
    legend.push_back(std::to_string(region.number) + " is " + region.name);
  }
  labels.warning = !overlap ? ""
                            : "its regions overlap, and the smaller one keeps a voxel; FILE@NAME reads one whole (" +
                                Joined(legend, ", ") + ")";
  return labels;
}
} // namespace clreg
