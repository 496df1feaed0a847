#include "IO/ImageFile.h"

#include "Compute/HostMemory.h"
#include "clregErrors.h"

#include <algorithm>
#include <cmath>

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
