#include "Workflow/ReportPictures.h"

#include "Compute/Volume.h"
#include "Resample/Warp.h"
#include "Transform/MapGrid.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr std::int64_t MostPixelsAcross = 320;
constexpr std::int64_t MostJacobiansAcross = 96;

// World axes. The third one's voxels run out of the picture.
struct Plane
{
  const char * name;
  Index        axes;
  bool         isUpright; // The second axis rises up the picture.
};

// The voxel axis that lies nearest to each world axis.
Index
NearestAxes(const AffineMap & indexToWorld)
{
  const AffineMap orientation = indexToWorld.Orientation();
  Index           order{ 0, 1, 2 };
  Index           best = order;
  const auto      nearness = [&](const Index & axes)
  {
    return std::abs(orientation.rows[0][axes[0]]) + std::abs(orientation.rows[1][axes[1]]) +
           std::abs(orientation.rows[2][axes[2]]);
  };
  while (std::next_permutation(order.begin(), order.end()))
  {
    best = nearness(order) > nearness(best) ? order : best;
  }
  return best;
}

// The header of a picture whose pixels tile the middle slice.
Image
GridOf(const Image & fixed, const Plane & plane, std::int64_t mostPixels)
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
    grid.view.region.size[side] = side < 2 ? std::min(voxels, mostPixels) : 1;
    const double step = side < 2 ? static_cast<double>(voxels) / static_cast<double>(grid.view.region.size[side]) : 1;
    const double first = side < 2 ? (step - 1) / 2 : std::floor(static_cast<double>(voxels - 1) / 2);
    toFixed.rows[axis][side] = isReversed && side < 2 ? -step : step;
    toFixed.rows[axis][3] = isReversed && side < 2 ? static_cast<double>(voxels - 1) - first : first;
  }
  grid.view.indexToWorld = fixed.view.indexToWorld * toFixed;
  return grid;
}

Image
Sampled(const Executor & executor, const Image & image, const Chain & chain, const Image & grid)
{
  Image slice = grid.Blank(PixelType::Float32);
  ResampleOn(executor, image.View(), chain, slice.view,
             { Interpolation::Linear, true, PixelValue::Nearest(NAN, PixelType::Float32) });
  return slice;
}

// From floats to bytes, through one window. The lowest value, often padding, does not widen it.
void
ToGreys(const std::vector<Image *> & slices)
{
  std::vector<float> values;
  for (const Image * slice : slices)
  {
    std::copy_if(HostData(slice->pixels), HostData(slice->pixels) + slice->view.region.Count(),
                 std::back_inserter(values), [](float value) { return std::isfinite(value); });
  }
  const float lowest = values.empty() ? 0 : *std::min_element(values.begin(), values.end());
  values.erase(std::remove(values.begin(), values.end(), lowest), values.end());
  const auto ranked = [&](double share)
  {
    const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
    std::nth_element(values.begin(), place, values.end());
    return values.empty() ? lowest : *place;
  };
  const float high = ranked(0.995);
  const float low = ranked(0.02) < high ? ranked(0.02) : lowest;
  for (Image * slice : slices)
  {
    const Image greys = slice->Blank(PixelType::UInt8);
    std::transform(HostData(slice->pixels), HostData(slice->pixels) + slice->view.region.Count(),
                   HostData<std::uint8_t>(greys.pixels),
                   [=](float value)
                   { return static_cast<std::uint8_t>(255 * Clamp((value - low) / (high - low), 0.0F, 1.0F)); });
    *slice = greys;
  }
}

// White where the volume stays, blue where the moving image is smaller and red where it is larger. Folds are black.
void
PaintChange(double change, std::uint8_t * pixel)
{
  const double depth = std::min(std::abs(std::log(change)) / std::log(DeepestVolumeChange), 1.0);
  const Vector deepest = change < 1 ? Vector{ 33, 102, 172 } : Vector{ 178, 24, 43 };
  for (int channel = 0; channel < 3; ++channel)
  {
    pixel[channel] = change > 0 ? static_cast<std::uint8_t>(255 + depth * (deepest[channel] - 255)) : 0;
  }
}

// Each pixel's differences are between its corners, on two layers half a voxel to either side.
Image
JacobianMap(const Executor & executor, const PackedChain & chain, const Image & grid)
{
  const Index          pixels = grid.view.region.size;
  const Extent         corners = ExtentOf({ pixels[0] + 1, pixels[1] + 1, 2 });
  const AffineMap      cornerToWorld = grid.view.indexToWorld * AffineMap::Translation({ -0.5, -0.5, -0.5 });
  const std::ptrdiff_t count = CountOf(corners);
  const Buffer         field = executor.Allocate(3 * count);
  MapGrid(executor, Compile<float>(chain, cornerToWorld, cornerToWorld.Inverse()), corners, field);
  Image map = grid.Blank(PixelType::UInt8, PixelKind::Colour, 3);
  for (std::int64_t n = 0; n < pixels[0] * pixels[1]; ++n)
  {
    const Index steps{ 1, corners.x, count / 2 };
    AffineMap   derivatives;
    for (int entry = 0; entry < 9; ++entry)
    {
      const float * corner = HostData(field) + entry / 3 * count + n + n / pixels[0];
      derivatives.rows[entry / 3][entry % 3] = corner[steps[entry % 3]] - corner[0];
    }
    PaintChange(derivatives.Determinant(), HostData<std::uint8_t>(map.pixels) + 3 * n);
  }
  return map;
}
} // namespace

std::vector<PlanePictures>
DrawPlanes(int           threads,
           const Image & fixed,
           const Image & moving,
           const Image & warped,
           const Chain & initial,
           const Chain & fitted)
{
  const Executor             executor(nullptr, threads);
  const PackedChain          packed = Pack<float>(executor, fitted);
  std::vector<PlanePictures> planes;
  for (const Plane & plane : { Plane{ fixed.dimension == 2 ? "Image" : "Axial", { 0, 1, 2 }, false },
                               Plane{ "Coronal", { 0, 2, 1 }, true }, Plane{ "Sagittal", { 1, 2, 0 }, true } })
  {
    const Image  grid = GridOf(fixed, plane, MostPixelsAcross);
    const Index  size = grid.view.region.size;
    const Vector spacing = grid.view.indexToWorld.Scales();
    if (size[0] > 1 && size[1] > 1)
    {
      planes.push_back({ plane.name,
                         spacing[0] * static_cast<double>(size[0]) / (spacing[1] * static_cast<double>(size[1])),
                         Sampled(executor, fixed, {}, grid), Sampled(executor, moving, initial, grid),
                         Sampled(executor, warped, {}, grid),
                         JacobianMap(executor, packed, GridOf(fixed, plane, MostJacobiansAcross)) });
    }
  }
  std::vector<Image *> fixedSlices;
  std::vector<Image *> movingSlices;
  for (PlanePictures & plane : planes)
  {
    fixedSlices.push_back(&plane.fixed);
    movingSlices.insert(movingSlices.end(), { &plane.before, &plane.after });
  }
  ToGreys(fixedSlices);
  ToGreys(movingSlices);
  return planes;
}
} // namespace clreg
