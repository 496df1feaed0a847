#pragma once

#include "Compute/Executor.h"
#include "clregImageView.h"

#include <algorithm>

namespace clreg
{
/** Pixels of any type on one backend. */
struct PixelBuffer
{
  Buffer    pixels;
  PixelType type = PixelType::Float32;
  Region    region;
  int       components = 1;
};

inline bool
FitsFloat(PixelType type)
{
  return BytesOf(type) <= 2 || type == PixelType::Float32;
}

inline std::int64_t
FarthestIndex(const Region & region)
{
  return std::max({ region.End(0), region.End(1), region.End(2) });
}

/** The voxels of `whole` within `margins` of a region, or else the nearest ones. */
Region
Around(const Region & region, const Index & margins, const Region & whole);

/** Throws an InputError that starts with `name` if kernels cannot walk the grid. */
void
CheckGrid(const Region & region, const AffineMap & indexToWorld, const std::string & name);

std::string
OpenCLName(PixelType type);

PixelBuffer
AllocatePixels(const Executor & executor, PixelType type, const Region & region, int components = 1);

/** Brings an image to the backend, for reading only, unless it is there already. */
PixelBuffer
Fetch(const Executor & executor, const ImageView & image);

/** Has `fill` write pixels that end up in the view's host memory, its resident, or both. */
void
Produce(const Executor & executor, const OutputView & image, const std::function<void(const PixelBuffer &)> & fill);

/** Has `fill` write the image in host memory, and then replaces those voxels by `values`, which follow each other. */
void
ProducePatched(const Executor &                                executor,
               const OutputView &                              image,
               const std::vector<Index> &                      voxels,
               const void *                                    values,
               const std::function<void(const OutputView &)> & fill);

/** Copies one component of the voxels that both regions hold. Integers are truncated and saturate. */
void
CopyComponent(
  const Executor & executor, const PixelBuffer & from, int component, const PixelBuffer & to, int toComponent);

/** One component as scalars of `type` over `region`, which the image must hold. Copies only if it has to. */
PixelBuffer
ComponentOf(const Executor & executor, const PixelBuffer & image, int component, PixelType type, const Region & region);

/** Has `fill(component, scalars)` write each component of `image` in turn. */
void
FillByComponent(const Executor &                                      executor,
                const PixelBuffer &                                   image,
                const std::function<void(int, const PixelBuffer &)> & fill);
} // namespace clreg
