#include "Workflow/ReportPictures.h"

#include "Report/Greys.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr std::int64_t MostPixelsAcross = 320;

// World axes. The third one's voxels run out of the picture.
struct Plane
{
  const char * name;
  Index        axes;
  bool         isUpright; // The second axis rises up the picture.
};

// The header of a picture whose pixels tile the middle slice.
Image
GridOf(const Image & fixed, const Plane & plane)
{
  const Index nearest = NearestAxes(fixed.view.indexToWorld);
  Image       grid;
  grid.dimension = 2;
  AffineMap toFixed = AffineMap::Scaling({ 0, 0, 0 });
  for (int side = 0; side < 3; ++side)
  {
    const std::int64_t axis = nearest[plane.axes[side]];
    const std::int64_t voxels = fixed.view.region.size[axis];
    const bool         isReversed =
      (fixed.view.indexToWorld.rows[plane.axes[side]][axis] < 0) != (side == 1 && plane.isUpright);
    grid.view.region.size[side] = side < 2 ? std::min(voxels, MostPixelsAcross) : 1;
    const double step = side < 2 ? static_cast<double>(voxels) / static_cast<double>(grid.view.region.size[side]) : 1;
    const double first = side < 2 ? (step - 1) / 2 : std::floor(static_cast<double>(voxels - 1) / 2);
    toFixed.rows[axis][side] = isReversed && side < 2 ? -step : step;
    toFixed.rows[axis][3] = isReversed && side < 2 ? static_cast<double>(voxels - 1) - first : first;
  }
  grid.view.indexToWorld = fixed.view.indexToWorld * toFixed;
  return grid;
}
} // namespace

std::vector<PlanePictures>
DrawPlanes(int threads, const Image & fixed, const Image & moving, const Image & warped, const Chain & initial)
{
  const Executor             executor(nullptr, threads);
  std::vector<PlanePictures> planes;
  for (const Plane & plane : { Plane{ fixed.dimension == 2 ? "Image" : "Axial", { 0, 1, 2 }, false },
                               Plane{ "Coronal", { 0, 2, 1 }, true }, Plane{ "Sagittal", { 1, 2, 0 }, true } })
  {
    const Image  grid = GridOf(fixed, plane);
    const Index  size = grid.view.region.size;
    const Vector spacing = grid.view.indexToWorld.Scales();
    if (size[0] > 1 && size[1] > 1)
    {
      planes.push_back({ plane.name,
                         spacing[0] * static_cast<double>(size[0]) / (spacing[1] * static_cast<double>(size[1])),
                         Sampled(executor, fixed, {}, grid), Sampled(executor, moving, initial, grid),
                         Sampled(executor, warped, {}, grid) });
    }
  }
  std::vector<Image *> fixedSlices;
  std::vector<Image *> movingSlices;
  for (PlanePictures & plane : planes)
  {
    fixedSlices.push_back(&plane.fixed);
    movingSlices.insert(movingSlices.end(), { &plane.before, &plane.after });
  }
  ToGreys(executor, fixedSlices);
  ToGreys(executor, movingSlices);
  return planes;
}
} // namespace clreg
