#include "IO/ImageFile.h"

#include "Compute/HostMemory.h"
#include "Compute/Text.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clreg
{
Image
Image::Blank(PixelType type, PixelKind pixelKind, int components) const
{
  Image blank = *this;
  blank.kind = pixelKind;
  blank.view.type = type;
  blank.view.components = components;
  blank.pixels = HostPool().Take(blank.view.Bytes() * volumes);
  blank.view.pixels = blank.pixels.get();
  return blank;
}

void
Image::CheckGrid() const
{
  const Index & size = view.region.size;
  const double  voxels =
    std::accumulate(size.begin(), size.end(), static_cast<double>(volumes),
                    [](double product, std::int64_t side) { return product * static_cast<double>(side); });
  if (*std::min_element(size.begin(), size.end()) < 1 || voxels < 1 || voxels > MostFileVoxels)
  {
    throw InputError("is " + SizeText(size) + ", which is empty or beyond the limit of 2^34 voxels");
  }
  if (!view.indexToWorld.IsInvertible())
  {
    throw InputError("has a zero or non-finite spacing, origin or direction");
  }
}

void
Image::CheckIsOneVolume() const
{
  if (volumes > 1)
  {
    throw InputError("is 4-D, a series of " + std::to_string(volumes) +
                     " volumes, which only apply and series take; extract one");
  }
}

void
Image::CheckHasFinitePixel() const
{
  const auto hasFinite = [this](auto pixel)
  {
    const auto * values = HostData<decltype(pixel)>(pixels);
    return std::any_of(values, values + view.region.Count() * view.components * volumes,
                       [](auto value) { return std::isfinite(value); });
  };
  if (!VisitPixelType(view.type, hasFinite))
  {
    throw InputError("has no finite pixel");
  }
}
} // namespace clreg
