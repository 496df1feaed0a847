#include "clregMask.h"

#include "Compute/Text.h"
#include "clregErrors.h"

#include <cmath>

namespace clreg
{
void
CheckSameGrid(const ImageView & image, const ImageView & other, const std::string & name)
{
  const Index & size = image.region.size;
  if (other.region.size != size)
  {
    throw InputError(name + " is " + SizeText(other.region.size) + ", but the image is " + SizeText(size));
  }
  constexpr double tolerance = 0.05; // Voxels.
  const AffineMap  toImage = image.indexToWorld.Inverse() * other.indexToWorld;
  for (int row = 0; row < 3 && other.indexToWorld.rows != AffineMap().rows; ++row)
  {
    double distance = std::abs(toImage.rows[row][3]);
    for (int axis = 0; axis < 3; ++axis)
    {
      distance += std::abs(toImage.rows[row][axis] - (row == axis ? 1 : 0)) * static_cast<double>(size[axis] - 1);
    }
    if (!(distance <= tolerance))
    {
      throw InputError(name + " has another origin, spacing or direction than the image");
    }
  }
}
} // namespace clreg
