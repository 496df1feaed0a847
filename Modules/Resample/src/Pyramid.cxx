#include "Resample/Pyramid.h"

#include "Compute/Pieces.h"
#include "Resample/Smooth.h"
#include "Resample/Warp.h"

#include <algorithm>

namespace clreg
{
Volume
CoarserGrid(const Volume & volume, double spacing)
{
  constexpr std::int64_t fewestVoxels = 8;
  const Vector           spacings = volume.indexToWorld.Scales();
  Index                  size = IndexOf(volume.size);
  Vector                 factors{ 1, 1, 1 };
  for (int axis = 0; axis < 3; ++axis)
  {
    if (size[axis] > fewestVoxels)
    {
      const auto steps = static_cast<double>(size[axis] - 1);
      size[axis] =
        std::clamp<std::int64_t>(std::llround(steps * spacings[axis] / spacing) + 1, fewestVoxels, size[axis]);
      factors[axis] = steps / static_cast<double>(size[axis] - 1);
    }
  }
  return { {}, ExtentOf(size), volume.indexToWorld * AffineMap::Scaling(factors) };
}

Volume
OntoGrid(const Executor & executor, const Volume & volume, const Volume & grid, Interpolation interpolation)
{
  Volume sampled{ executor.Allocate(CountOf(grid.size)), grid.size, grid.indexToWorld };
  Warp(executor, { volume.values, PixelType::Float32, { {}, IndexOf(volume.size) } },
       Compile<float>({}, grid.indexToWorld, volume.indexToWorld.Inverse()),
       { sampled.values, PixelType::Float32, { {}, IndexOf(grid.size) } }, { interpolation, true, {} });
  return sampled;
}

Volume
Shrink(const Executor & executor, const Volume & volume, const Volume & grid)
{
  if (IndexOf(grid.size) == IndexOf(volume.size))
  {
    return volume;
  }
  // A voxel counts as blurred by half its spacing already, so levels made one from another agree with direct ones.
  const Vector factors = (volume.indexToWorld.Inverse() * grid.indexToWorld).Scales();
  Vector       sigmas = factors;
  for (double & sigma : sigmas)
  {
    sigma = sigma > 1.001 ? 0.5 * std::sqrt(sigma * sigma - 1) : 0;
  }
  Volume shrunk = volume;
  if (Fits([&] { shrunk = OntoGrid(executor, Smooth(executor, volume, sigmas), grid, Interpolation::Linear); }))
  {
    return shrunk;
  }
  // One axis at a time needs room for one and a half images, and not two.
  for (int axis = 0; axis < 3; ++axis)
  {
    Index  size = IndexOf(shrunk.size);
    Vector scales{ 1, 1, 1 };
    Vector own{};
    size[axis] = IndexOf(grid.size)[axis];
    scales[axis] = factors[axis];
    own[axis] = sigmas[axis];
    shrunk = OntoGrid(executor, Smooth(executor, shrunk, own),
                      { {}, ExtentOf(size), shrunk.indexToWorld * AffineMap::Scaling(scales) }, Interpolation::Linear);
  }
  return { shrunk.values, grid.size, grid.indexToWorld };
}
} // namespace clreg
