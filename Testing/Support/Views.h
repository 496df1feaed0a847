#ifndef clregViews_h
#define clregViews_h

#include "BackendTest.h"
#include "clregPixelValue.h"

#include <cstring>

namespace clreg::testing
{
/** Pixels of a type that is chosen at run time. */
struct AnyImage
{
  AnyImage(PixelType pixelType, Extent extent, const std::vector<double> & values = {}, int channels = 1)
    : type(pixelType)
    , size(extent)
    , components(channels)
    , storage(CountOf(size) * channels)
  {
    VisitPixelType(type,
                   [&](auto pixel)
                   {
                     for (std::size_t n = 0; n < values.size(); ++n)
                     {
                       pixel = Saturate<decltype(pixel)>(values[n]);
                       std::memcpy(reinterpret_cast<char *>(storage.data()) + n * sizeof(pixel), &pixel, sizeof(pixel));
                     }
                   });
  }

  static AnyImage
  Row(PixelType type, const std::vector<double> & values)
  {
    return { type, { static_cast<int>(values.size()), 1, 1 }, values };
  }

  ImageView
  In() const
  {
    return { storage.data(), type, { {}, IndexOf(size) }, grid, components };
  }

  OutputView
  Out()
  {
    return { storage.data(), type, { {}, IndexOf(size) }, grid, components };
  }

  std::vector<double>
  Values() const
  {
    std::vector<double> values(storage.size());
    VisitPixelType(type,
                   [&](auto pixel)
                   {
                     for (std::size_t n = 0; n < values.size(); ++n)
                     {
                       std::memcpy(&pixel, reinterpret_cast<const char *>(storage.data()) + n * sizeof(pixel),
                                   sizeof(pixel));
                       values[n] = static_cast<double>(pixel);
                     }
                   });
    return values;
  }

  PixelType                  type;
  Extent                     size;
  int                        components;
  AffineMap                  grid;
  std::vector<std::uint64_t> storage;
};

inline constexpr std::array AllPixelTypes{ PixelType::UInt8,   PixelType::Int8,   PixelType::UInt16, PixelType::Int16,
                                           PixelType::UInt32,  PixelType::Int32,  PixelType::UInt64, PixelType::Int64,
                                           PixelType::Float32, PixelType::Float64 };

using Values = std::vector<double>;
} // namespace clreg::testing

#endif
