#ifndef clregPainted_h
#define clregPainted_h

#include "IO/ImageFile.h"
#include "Oracles.h"
#include "Shapes.h"

// Float images for tests that need no ITK class.
namespace clreg::testing
{
/** Its voxel at world position p is `valueAt(p)`. */
template <typename TFunction>
clreg::Image
Painted(Extent size, const AffineMap & indexToWorld, TFunction && valueAt)
{
  clreg::Image image;
  image.dimension = size.z > 1 ? 3 : 2;
  image.view.region.size = IndexOf(size);
  image.view.indexToWorld = indexToWorld;
  image = image.Blank(PixelType::Float32);
  for (std::ptrdiff_t n = 0; n < CountOf(size); ++n)
  {
    HostData(image.pixels)[n] = static_cast<float>(valueAt(indexToWorld(IndexAt(size, n))));
  }
  return image;
}

inline std::vector<double>
NumbersOf(const clreg::Image & image)
{
  return VisitPixelType(image.view.type,
                        [&](auto pixel)
                        {
                          const auto * first = HostData<decltype(pixel)>(image.pixels);
                          return std::vector<double>(first, first + image.view.Bytes() / sizeof(pixel) * image.volumes);
                        });
}
} // namespace clreg::testing

#endif
