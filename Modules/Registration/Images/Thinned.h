#pragma once

#include "Compute/Executor.h"
#include "Compute/Volume.h"

namespace clreg
{
/** Some of an image's voxels, on the host. */
struct Thinned
{
  /** Evenly over a region, from its first voxel to its last. */
  Thinned(const Executor & executor, const Volume & image, const Region & region, const Index & counts);

  /** At most about so many, as evenly in millimetres as the image allows. */
  static Thinned
  Of(const Executor & executor, const Volume & image, double most);

  Volume             grid;
  std::vector<float> values;
};
} // namespace clreg
