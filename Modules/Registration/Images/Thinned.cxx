#include "Images/Thinned.h"

#include "Resample/Pyramid.h"

namespace clreg
{
Thinned::Thinned(const Executor & executor, const Volume & image, const Region & region, const Index & counts)
{
  AffineMap toImage;
  for (int axis = 0; axis < 3; ++axis)
  {
    toImage.rows[axis][axis] =
      counts[axis] > 1 ? static_cast<double>(region.size[axis] - 1) / static_cast<double>(counts[axis] - 1) : 1;
    toImage.rows[axis][3] = static_cast<double>(region.start[axis]) + 0.01; // No rounding may decide between voxels.
  }
  grid =
    OntoGrid(executor, { image.values, image.size, {} }, { {}, ExtentOf(counts), toImage }, Interpolation::Nearest);
  grid.indexToWorld = image.indexToWorld * toImage;
  values = executor.Download(grid.values, CountOf(grid.size));
}

Thinned
Thinned::Of(const Executor & executor, const Volume & image, double most)
{
  const Vector spacings = image.indexToWorld.Scales();
  double       spacing = *std::min_element(spacings.begin(), spacings.end());
  while (static_cast<double>(CountOf(CoarserGrid(image, spacing).size)) > most)
  {
    spacing *= 1.05;
  }
  return { executor, image, { {}, IndexOf(image.size) }, IndexOf(CoarserGrid(image, spacing).size) };
}
} // namespace clreg
