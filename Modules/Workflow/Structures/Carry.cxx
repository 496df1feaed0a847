#include "Structures/Carry.h"

#include "Compute/Text.h"
#include "Structures/Outlines.h"
#include "Structures/Runs.h"
#include "Structures/Slicing.h"
#include "Transform/Condense.h"
#include "clregMapPoints.h"

#include <utility>

namespace clreg
{
namespace
{
// Whether a point lies in a voxel of the grid, or within a margin of so many voxels.
auto
InGrid(const AffineMap & indexToWorld, const Index & size, double margin)
{
  return [toIndex = indexToWorld.Inverse(), size, margin](const Vector & point)
  {
    const Vector at = toIndex(point);
    const auto   along = [&](int axis)
    { return at[axis] >= -0.5 - margin && at[axis] <= static_cast<double>(size[axis]) - 0.5 + margin; };
    return along(0) && along(1) && along(2);
  };
}

std::vector<AffineMap>
SlicesOfGrid(const OutputView & grid)
{
  std::vector<AffineMap> slices;
  slices.reserve(grid.region.size[2]);
  for (std::int64_t z = 0; z < grid.region.size[2]; ++z)
  {
    slices.push_back(grid.indexToWorld * AffineMap::Translation({ 0, 0, static_cast<double>(z) }));
  }
  return slices;
}

void
AppendContours(const std::vector<Contour> & inPixels, const AffineMap & toWorld, Roi & roi)
{
  for (Contour contour : inPixels)
  {
    std::transform(contour.begin(), contour.end(), contour.begin(), toWorld);
    roi.contours.push_back(std::move(contour));
  }
}

// Halfway between the voxels inside and those outside.
StructureFile
WithContours(StructureFile file)
{
  const Index &                size = file.grid.view.region.size;
  const std::vector<AffineMap> slices = SlicesOfGrid(file.grid.view);
  for (Roi & roi : file.rois)
  {
    for (std::int64_t z = 0; z < size[2]; ++z)
    {
      const Runs    runs = Intersection({ { z * size[0] * size[1], (z + 1) * size[0] * size[1] } }, roi.runs);
      const Region  box = BoxAround({ &runs }, size);
      SampledRegion region{ static_cast<int>(box.size[0]), static_cast<int>(box.size[1]),
                            std::vector<std::uint8_t>(box.Count()) };
      for (const VoxelRun & run : runs)
      {
        std::fill_n(&region.samples[OffsetInBox(run.first, size, box)], run.end - run.first, 1);
      }
      const Vector corner{ static_cast<double>(box.start[0]), static_cast<double>(box.start[1]), 0 };
      AppendContours(OutlinesOf(region), slices[z] * AffineMap::Translation(corner), roi);
    }
  }
  file.hasVoxels = false;
  std::transform(slices.begin(), slices.end(), std::back_inserter(file.planes),
                 [](const AffineMap & slice) { return slice({}); });
  return file;
}

void
CarryContours(const Execution & execution, const StructureFile & source, Chain chain, StructureFile & carried)
{
  const ContourStacks stacks = Naming(
    source.name, [&]
    { return source.hasVoxels ? ContourStacks(WithContours(source), &source.grid) : ContourStacks(source, nullptr); });
  const std::vector<Solid> solids(stacks.ofRois.begin(), stacks.ofRois.end());
  const OutputView &       grid = carried.grid.view;
  std::vector<AffineMap>   slices = SlicesOfGrid(grid);
  if (!carried.hasVoxels)
  {
    const std::vector<ScannedSlice> & scanned = carried.grid.dicom->slices;
    slices.resize(scanned.size());
    std::transform(scanned.begin(), scanned.end(), slices.begin(), std::mem_fn(&ScannedSlice::indexToWorld));
  }
  chain = Condensed({ nullptr, execution.threads, execution.checkpoint }, chain, grid.region, grid.indexToWorld);
  chain.emplace_back(stacks.toAxes);
  SliceSolids(execution, solids, chain, slices, grid.region.size,
              [&](std::size_t n, std::size_t slice, const std::vector<Contour> & outlines)
              {
                Roi & roi = carried.rois[n];
                carried.hasVoxels ? FillSlice(outlines, grid.region.size, static_cast<std::int64_t>(slice), roi.runs)
                                  : AppendContours(WithKeyholes(outlines), slices[slice], roi);
              });
}

// Points of its surface, of which a few hundred show whether it fits.
std::vector<Vector>
SomePointsOf(const Roi & roi, const OutputView & grid)
{
  std::vector<Vector> points;
  for (const Contour & contour : roi.contours)
  {
    points.insert(points.end(), contour.begin(), contour.end());
  }
  for (const VoxelRun & run : roi.runs)
  {
    for (const std::int64_t offset : { run.first, run.end - 1 })
    {
      const Index at = IndexOfOffset(offset, grid.region.size);
      points.push_back(
        grid.indexToWorld({ static_cast<double>(at[0]), static_cast<double>(at[1]), static_cast<double>(at[2]) }));
    }
  }
  const std::size_t   count = std::min<std::size_t>(points.size(), 500);
  std::vector<Vector> some(count);
  for (std::size_t n = 0; n < count; ++n)
  {
    some[n] = points[n * (points.size() - 1) / std::max<std::size_t>(count - 1, 1)];
  }
  return some;
}

// Beyond its grid a field moves nothing, which says nothing of where a point belongs.
bool
StayWithinFields(const Execution & execution, const Chain & chain, Contour points)
{
  for (const auto & step : chain)
  {
    const auto * field = std::get_if<DisplacementField>(&step);
    if (field != nullptr && !std::all_of(points.begin(), points.end(),
                                         InGrid(field->vectors.BufferToWorld(), field->vectors.region.size, 0)))
    {
      return false;
    }
    MapPoints(execution, { step }, points);
  }
  return true;
}

// They are points of the moving image, and so go through the inverse. Those that it gives no place are left out.
void
CarryMarkers(Execution execution, const Chain & chain, Roi & roi)
{
  execution.caller = "MapPoints";
  for (Contour & line : std::exchange(roi.lines, {}))
  {
    if (MapPointsBack(execution, chain, line) == 0 && StayWithinFields(execution, chain, line))
    {
      roi.lines.push_back(line);
    }
  }
}
} // namespace

StructureFile
Carried(Execution             execution,
        const StructureFile & source,
        const Chain &         chain,
        const Image &         reference,
        StructureFormat       format)
{
  StructureFile carried{ source.name, format, source.rois, format != StructureFormat::StructureSet, reference };
  for (Roi & roi : carried.rois)
  {
    roi.runs.clear();
    roi.contours.clear();
    roi.lines.resize(carried.hasVoxels ? 0 : roi.lines.size());
    CarryMarkers(execution, chain, roi);
  }
  execution.caller = "CLResampleImageFilter";
  if (!source.hasVoxels || !carried.hasVoxels)
  {
    CarryContours(execution, source, chain, carried);
    return carried;
  }
  Structures warped =
    Warped(execution, Drawn(source, nullptr), chain, reference.view.region.size, reference.view.indexToWorld);
  for (std::size_t n = 0; n < warped.all.size(); ++n)
  {
    carried.rois[n].runs = std::move(warped.all[n].runs);
  }
  return carried;
}

std::vector<std::string>
CarryingWarnings(Execution execution, const StructureFile & source, const Chain & chain, const StructureFile & carried)
{
  std::vector<Vector>      points;
  std::vector<std::size_t> ends;
  for (const Roi & roi : source.rois)
  {
    const std::vector<Vector> some = SomePointsOf(roi, source.grid.view);
    points.insert(points.end(), some.begin(), some.end());
    ends.push_back(points.size());
  }
  execution.caller = "MapPoints";
  points.empty() ? void() : void(MapPointsBack(execution, chain, points));
  const auto fits = InGrid(carried.grid.view.indexToWorld, carried.grid.view.region.size, 0.1);
  std::map<std::string, std::vector<std::string>> titles;
  for (std::size_t n = 0; n < source.rois.size(); ++n)
  {
    const auto  first = points.begin() + static_cast<std::ptrdiff_t>(n > 0 ? ends[n - 1] : 0);
    const auto  end = points.begin() + static_cast<std::ptrdiff_t>(ends[n]);
    const Roi & roi = carried.rois[n];
    if (first != end && roi.runs.empty() && roi.contours.empty())
    {
      titles["lie beyond the reference or between its slices, and are now empty"].push_back(roi.Title());
    }
    else if (!std::all_of(first, end, fits))
    {
      titles["reach beyond the reference, and were cut off there"].push_back(roi.Title());
    }
    if (roi.lines.size() < source.rois[n].lines.size())
    {
      titles[carried.hasVoxels ? "have points or lines, which only a structure set can hold"
                               : "have points that the transform gives no place, which were left out"]
        .push_back(roi.Title());
    }
  }
  std::vector<std::string> warnings;
  std::transform(titles.begin(), titles.end(), std::back_inserter(warnings),
                 [&](const auto & one)
                 { return source.name + ": these regions " + one.first + ": " + Joined(one.second, ", "); });
  return warnings;
}
} // namespace clreg
