#include "Dicom/StructureSet.h"

#include "Compute/Text.h"
#include "Dicom/Survey.h"
#include "IO/Axes.h"

#include <cmath>
#include <map>
#include <numeric>

// PS3.3, C.8.8.5 and C.8.8.6.
namespace clreg
{
namespace
{
using Contour = std::vector<Vector>;

constexpr double PlaneTolerance = 0.05; // In millimetres.
constexpr double ThickestSlice = 10;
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
  for (const DataSet & item : region.Items(DCM_ContourSequence))
  {
    const std::vector<double> numbers = item.Numbers(DCM_ContourData);
    if (numbers.empty() || numbers.size() % 3 != 0 ||
        std::any_of(numbers.begin(), numbers.end(), [](double x) { return std::abs(x) > 1e6; }))
    {
      throw InputError("has a contour that is no list of points");
    }
    if (item.Text(DCM_ContourGeometricType).rfind("CLOSED", 0) == 0 && numbers.size() >= 9)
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
  for (const DataSet & item : data.Items(DCM_StructureSetROISequence))
  {
    names[item.Number(DCM_ROINumber)] = item.Text(DCM_ROIName);
  }
  std::multimap<double, ContouredRegion, std::greater<>> bySize;
  std::vector<std::string>                               offered;
  for (const DataSet & item : data.Items(DCM_ROIContourSequence))
  {
    const double number = item.Number(DCM_ReferencedROINumber, -1);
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

std::vector<double>
Distinct(std::vector<double> heights)
{
  std::sort(heights.begin(), heights.end());
  heights.erase(
    std::unique(heights.begin(), heights.end(), [](double a, double b) { return b - a < 2 * PlaneTolerance; }),
    heights.end());
  return heights;
}

// What the contours span along some axes.
struct ContourSpan
{
  ContourSpan(const std::vector<ContouredRegion> & regions, const AffineMap & toAxes)
  {
    for (const ContouredRegion & region : regions)
    {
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
    }
    heights = Distinct(heights);
  }

  Vector              low{ HUGE_VAL, HUGE_VAL, HUGE_VAL };
  Vector              high{ -HUGE_VAL, -HUGE_VAL, -HUGE_VAL };
  std::vector<double> heights; // Of their planes, in order.
  bool                areParallel = true;
};

/** How far a contour counts below and above its plane: halfway to the next slices that were scanned. */
class Slabs
{
public:
  /** Where the scanned slices are not known, the set's own planes stand for them. `usualStep` is for a plane alone. */
  Slabs(const std::vector<double> & scanned, const std::vector<double> & drawn, double usualStep)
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
    for (std::size_t n = 0; n < planes.size(); ++n)
    {
      const double either = std::max(step(n), step(n + 1)) > 0 ? std::max(step(n), step(n + 1)) : usualStep;
      const double below = step(n) > 0 ? step(n) : either;
      const double above = step(n + 1) > 0 ? step(n + 1) : either;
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

// Of the image that it is drawn on, if that is DICOM, or else of those in its frame of reference that lie beside it.
std::vector<Vector>
ScannedCorners(const DicomFile & file, const std::string & frame, const Image * grid)
{
  std::vector<Vector> corners = grid != nullptr ? grid->sliceCorners : std::vector<Vector>();
  const std::string   series = file.data.FirstItem(DCM_ReferencedFrameOfReferenceSequence)
                               .FirstItem(DCM_RTReferencedStudySequence)
                               .FirstItem(DCM_RTReferencedSeriesSequence)
                               .Text(DCM_SeriesInstanceUID);
  for (const DicomFile & other : corners.empty() ? FilesBeside(file.path) : std::vector<DicomFile>())
  {
    const std::vector<double> at = other.data.Numbers(DCM_ImagePositionPatient);
    if (at.size() == 3 && other.data.Text(DCM_FrameOfReferenceUID) == frame &&
        other.data.Text(DCM_Modality) != "RTDOSE" &&
        (series.empty() || other.data.Text(DCM_SeriesInstanceUID) == series))
    {
      corners.push_back({ at[0], at[1], at[2] });
    }
  }
  return corners;
}

Slabs
SlabsAlong(const AffineMap & toAxes, const std::vector<Vector> & corners, const ContourSpan & span, double usualStep)
{
  std::vector<double> scanned(corners.size());
  std::transform(corners.begin(), corners.end(), scanned.begin(),
                 [&](const Vector & corner) { return toAxes(corner)[2]; });
  return { scanned, span.heights, usualStep };
}

// With a margin, so that a region that is moved a little stays on it.
Image
GridAround(const std::vector<ContouredRegion> & regions, const std::vector<Vector> & corners)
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
  const Vector spacing{ pixel, pixel, SlabsAlong(axes.Transposed(), corners, span, 1).finestStep };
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

// By the even-odd rule, so a contour inside another is a hole. Returns a label that it covered, or 0.
std::uint16_t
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
  std::uint16_t covered = 0;
  for (auto & [y, places] : crossings)
  {
    std::sort(places.begin(), places.end());
    for (std::size_t n = 1; n < places.size(); n += 2)
    {
      std::uint16_t * first = slice + y * size[0] + firstFrom(places[n - 1], size[0]);
      std::uint16_t * end = slice + y * size[0] + firstFrom(places[n], size[0]);
      covered = first < end ? std::max(covered, *std::max_element(first, end)) : covered;
      std::fill(first, end, label);
    }
  }
  return covered;
}

// Each slice takes the region's nearest plane, if it lies in that plane's slab. Returns a label that it covered, or 0.
std::uint16_t
DrawRegion(const ContouredRegion & region, const Slabs & slabs, const Image & labels)
{
  const AffineMap                        toIndex = labels.view.indexToWorld.Inverse();
  const double                           step = labels.view.indexToWorld.Scales()[2];
  std::map<double, std::vector<Contour>> planes;
  for (Contour contour : region.contours)
  {
    std::transform(contour.begin(), contour.end(), contour.begin(), toIndex);
    const double height = contour[0][2] * step;
    const auto   near = planes.lower_bound(height - 2 * PlaneTolerance);
    planes[near != planes.end() && near->first < height + 2 * PlaneTolerance ? near->first : height].push_back(contour);
  }
  const Index & size = labels.view.region.size;
  std::uint16_t covered = 0;
  for (std::int64_t z = 0; z < size[2]; ++z)
  {
    const double height = static_cast<double>(z) * step + 1e-3; // A slice between two slabs goes to the upper.
    const auto   isNearer = [=](const auto & a, const auto & b)
    { return std::abs(a.first - height) < std::abs(b.first - height); };
    const auto nearest = std::min_element(planes.begin(), planes.end(), isNearer);
    if (const auto [low, high] = slabs.Around(nearest->first); height >= low && height <= high)
    {
      covered = std::max(covered, FillSlice(nearest->second, static_cast<std::uint16_t>(region.number), size,
                                            HostData<std::uint16_t>(labels.pixels) + z * size[0] * size[1]));
    }
  }
  return covered;
}
} // namespace

Image
LabelsOf(const DicomFile & file, const std::string & choice, const Image * grid)
{
  const DataSet described = file.data.FirstItem(DCM_StructureSetROISequence);
  if (file.isDamaged || described.item == nullptr)
  {
    throw InputError("is cut short or damaged");
  }
  const std::vector<ContouredRegion> regions = RegionsOf(file.data, choice);
  std::string                        frame = described.Text(DCM_ReferencedFrameOfReferenceUID);
  for (const DataSet & holder : { file.data.FirstItem(DCM_ReferencedFrameOfReferenceSequence), file.data })
  {
    frame = frame.empty() ? holder.Text(DCM_FrameOfReferenceUID) : frame;
  }
  const std::vector<Vector> corners = ScannedCorners(file, frame, grid);
  const auto                toAxesOf = [](const Image & image)
  { return AffineMap::Scaling(image.view.indexToWorld.Scales()) * image.view.indexToWorld.Inverse(); };
  const bool isOnGrid = grid != nullptr && grid->dimension == 3 && ContourSpan(regions, toAxesOf(*grid)).areParallel;
  Image      labels = isOnGrid ? *grid : GridAround(regions, corners);
  labels.volumes = 1;
  labels = labels.Blank(PixelType::UInt16);
  labels.meaning = { Meaning::Labels };
  labels.frameOfReference = frame;
  labels.warning.clear();
  std::fill_n(HostData<std::uint16_t>(labels.pixels), labels.ValueCount(), 0);
  // Every region's planes show where slices were, also when one region is chosen.
  const Slabs slabs = SlabsAlong(toAxesOf(labels), corners, ContourSpan(RegionsOf(file.data, ""), toAxesOf(labels)),
                                 labels.view.indexToWorld.Scales()[2]);
  for (const ContouredRegion & region : regions)
  {
    const std::uint16_t covered = DrawRegion(region, slabs, labels);
    const auto          other =
      std::find_if(regions.begin(), regions.end(), [&](const auto & one) { return one.number == covered; });
    if (other != regions.end() && covered != region.number)
    {
      throw InputError("its regions " + other->name + " and " + region.name +
                       " overlap, which one label image cannot hold; write an image for each, as FILE@" + other->name +
                       " and FILE@" + region.name + ", to keep them all whole");
    }
  }
  return labels;
}
} // namespace clreg
