// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregImageView_h
#define clregImageView_h

#include "clregGeometry.h"
#include "clregResident.h"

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
  int       components = 1; ///< Side by side in each voxel.

  /** An input is read from here in place of `pixels`. An output is kept here as well, or only here if `pixels` is null.
   */
  std::conditional_t<std::is_const_v<TVoid>, const Resident, Resident> * resident = nullptr;

  std::size_t
  Bytes() const
  {
    return region.Count() * components * BytesOf(type);
  }

  /** With index 0 at the first voxel that the view holds. */
  AffineMap
  BufferToWorld() const
  {
    return indexToWorld *
           AffineMap::Translation({ static_cast<double>(region.start[0]), static_cast<double>(region.start[1]),
                                    static_cast<double>(region.start[2]) });
  }
};

/** No axis may be longer, and no slice may have more voxels. */
inline constexpr std::int64_t MostSliceVoxels = std::int64_t{ 1 } << 30U;

/** For smoothing, and for the interpolators that work on a filtered copy, whose kernels count voxels in an int. */
inline constexpr std::size_t MostFilteredVoxels = 2'000'000'000;

using ImageView = BasicImageView<const void>;
using OutputView = BasicImageView<void>;
} // namespace clreg

#endif
