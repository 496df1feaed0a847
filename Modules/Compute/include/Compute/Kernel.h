#pragma once

#include "Compute/Buffer.h"
#include "Portable.h"

#include <cstddef>
#include <string>

namespace clreg
{
/** The kernels' float4. */
using Quad = Real4<float>;

/** A file of Kernels/, embedded by the build. */
struct Program
{
  const char * name;
  const char * source;
};

struct Kernel
{
  Program      program;
  const char * name;
  std::string  options{};
};

struct KernelArgument
{
  const void *   value;
  std::size_t    bytes;
  const Buffer * buffer = nullptr; ///< In place of the value.
};

/** Larger launches are split. */
inline constexpr std::size_t MostLaunchItems = std::size_t{ 1 } << 28U;

struct LaunchRange
{
  Extent      count;
  bool        countsGroups;
  std::size_t reads = countsGroups ? 16384 : 32; ///< Of memory, by each item or group. It decides how launches split.

  LaunchRange
  EachReading(std::size_t values) const
  {
    return { count, countsGroups, values };
  }
};

/** At least this many work-items; the kernel ignores the excess. */
inline LaunchRange
OverItems(int x, int y = 1, int z = 1)
{
  return { { x, y, z }, false };
}

inline LaunchRange
OverItems(Extent size)
{
  return { size, false };
}

/** Exactly this many work-groups, each a row of up to 256 items and a power of two. */
inline LaunchRange
OverGroups(int x, int y = 1, int z = 1)
{
  return { { x, y, z }, true };
}

constexpr int
DivideUp(int count, int size)
{
  return (count - 1 + size) / size;
}

constexpr std::ptrdiff_t
CountOf(Extent size)
{
  return std::ptrdiff_t{ size.x } * size.y * size.z;
}
} // namespace clreg
