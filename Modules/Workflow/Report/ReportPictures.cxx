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

// Those that are more than a line.
std::vector<std::pair<Plane, Image>>
PlanesOf(const Image & fixed)
{
  std::vector<std::pair<Plane, Image>> planes;
  for (const Plane & plane : { Plane{ fixed.dimension == 2 ? "Image" : "Axial", { 0, 1, 2 }, false },
                               Plane{ "Coronal", { 0, 2, 1 }, true }, Plane{ "Sagittal", { 1, 2, 0 }, true } })
  {
    if (const Image grid = GridOf(fixed, plane); grid.view.region.size[0] > 1 && grid.view.region.size[1] > 1)
    {
      planes.emplace_back(plane, grid);
    }
  }
  return planes;
}

// A square about the same centre that holds the plane.
Image
SquareAround(Image grid, std::int64_t pixels)
{
  Index &      size = grid.view.region.size;
  const Vector spacing = grid.view.indexToWorld.Scales();
  const double step = std::max(spacing[0] * static_cast<double>(size[0]), spacing[1] * static_cast<double>(size[1])) /
                      static_cast<double>(pixels);
  AffineMap toPlane = AffineMap::Scaling({ step / spacing[0], step / spacing[1], 1 });
  for (int side = 0; side < 2; ++side)
  {
    toPlane.rows[side][3] =
      (static_cast<double>(size[side] - 1) - toPlane.rows[side][side] * static_cast<double>(pixels - 1)) / 2;
    size[side] = pixels;
  }
  grid.view.indexToWorld = grid.view.indexToWorld * toPlane;
  return grid;
}
} // namespace

std::vector<PlanePictures>
DrawPlanes(int threads, const Image & fixed, const Image & moving, const Image & warped, const Chain & initial)
{
  const Executor             executor(nullptr, threads);
  std::vector<PlanePictures> planes;
  for (const auto & [plane, grid] : PlanesOf(fixed))
  {
    const Index  size = grid.view.region.size;
    const Vector spacing = grid.view.indexToWorld.Scales();
    planes.push_back({ plane.name,
                       spacing[0] * static_cast<double>(size[0]) / (spacing[1] * static_cast<double>(size[1])),
                       Sampled(executor, fixed, {}, grid), Sampled(executor, moving, initial, grid),
                       Sampled(executor, warped, {}, grid) });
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

Image
DrawThumbnail(const Image & fixed, const Image & warped)
{
  const Executor executor(nullptr, 1);
  const auto     planes = PlanesOf(fixed);
  const Image    grid = SquareAround(planes.empty() ? fixed : planes[0].second, 96);
  std::array     sides{ Sampled(executor, fixed, {}, grid), Sampled(executor, warped, {}, grid) };
  std::for_each(sides.begin(), sides.end(), [&](Image & side) { ToGreys(executor, { &side }); });
  return Overlaid(sides[0], sides[1]);
}

Image
DrawBeforeAndAfter(const Image & grid, const Image & volume, const Chain & chain)
{
  const auto         planes = PlanesOf(grid);
  const auto         count = static_cast<std::int64_t>(planes.size());
  const Index &      voxels = grid.view.region.size;
  const std::int64_t side =
    std::min(*std::max_element(voxels.begin(), voxels.end()), MostPixelsAcross / (count > 1 ? 2 : 1));
  const std::int64_t across = std::max<std::int64_t>(count, 2);
  Image              picture;
  picture.dimension = 2;
  picture.view.region.size = { across * side, (count > 1 ? 2 : 1) * side, 1 };
  picture = picture.Blank(PixelType::Float32);
  std::fill_n(HostData(picture.pixels), picture.ValueCount(), NAN);
  for (std::int64_t n = 0; n < 2 * count; ++n)
  {
    const Image tile =
      Sampled({ nullptr, 1 }, volume, n < count ? Chain() : chain, SquareAround(planes[n % count].second, side));
    for (std::int64_t y = 0; y < side; ++y)
    {
      std::copy_n(HostData(tile.pixels) + y * side, side,
                  HostData(picture.pixels) + ((n / across * side + y) * across + n % across) * side);
    }
  }
  return picture;
}
} // namespace clreg
