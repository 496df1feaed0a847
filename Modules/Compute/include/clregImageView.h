#ifndef clregImageView_h
#define clregImageView_h

#include "clregGeometry.h"

#include <cstdint>
#include <type_traits>

namespace clreg
{
/** Kernels rely on the order. */
enum class PixelType
{
  UInt8,
  Int8,
  UInt16,
  Int16,
  UInt32,
  Int32,
  UInt64,
  Int64,
  Float32,
  Float64
};

template <typename T>
inline constexpr bool IsSupportedPixel =
  std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, long double> && sizeof(T) <= 8;

template <typename T>
constexpr PixelType
PixelTypeOf()
{
  if constexpr (std::is_floating_point_v<T>)
  {
    return sizeof(T) == 4 ? PixelType::Float32 : PixelType::Float64;
  }
  else
  {
    const int doublings = (sizeof(T) > 1 ? 1 : 0) + (sizeof(T) > 2 ? 1 : 0) + (sizeof(T) > 4 ? 1 : 0);
    return static_cast<PixelType>(2 * doublings + (std::is_signed_v<T> ? 1 : 0));
  }
}

/** Calls `visitor` with a zero of the C++ type. */
template <typename TVisitor>
auto
VisitPixelType(PixelType type, TVisitor && visitor)
{
  switch (type)
  {
    case PixelType::UInt8:
      return visitor(std::uint8_t{});
    case PixelType::Int8:
      return visitor(std::int8_t{});
    case PixelType::UInt16:
      return visitor(std::uint16_t{});
    case PixelType::Int16:
      return visitor(std::int16_t{});
    case PixelType::UInt32:
      return visitor(std::uint32_t{});
    case PixelType::Int32:
      return visitor(std::int32_t{});
    case PixelType::UInt64:
      return visitor(std::uint64_t{});
    case PixelType::Int64:
      return visitor(std::int64_t{});
    case PixelType::Float32:
      return visitor(float{});
    default:
      return visitor(double{});
  }
}

inline std::size_t
BytesOf(PixelType type)
{
  return VisitPixelType(type, [](auto pixel) { return sizeof(pixel); });
}

inline bool
IsInteger(PixelType type)
{
  return type < PixelType::Float32;
}

/** Pixels that the caller owns, x fastest. */
template <typename TVoid>
struct BasicImageView
{
  TVoid *   pixels = nullptr;
  PixelType type = PixelType::Float32;
  Region    region; ///< What `pixels` holds. Index 0 is the whole image's first voxel.
  AffineMap indexToWorld;

  std::size_t
  Bytes() const
  {
    return region.Count() * BytesOf(type);
  }
};

using ImageView = BasicImageView<const void>;
using OutputView = BasicImageView<void>;
} // namespace clreg

#endif
