#pragma once

#include "Compute/BackendChoice.h"
#include "Compute/Pixels.h"
#include "clregMask.h"

// What operations on one image and its mask have in common.
namespace clreg
{
/** Throws an InputError unless the input is a grid of up to MostFilteredVoxels values. */
Workload
WorkloadOver(const ImageView & input, double coreSecondsPerValue, const Mask & mask = {});

/** With each component as a voxel of its own along x. */
PixelBuffer
AsScalars(const PixelBuffer & image);

/** Pixels that hold a region of the image, and more only where that saves a copy. */
PixelBuffer
FetchAtLeast(const Executor & executor, const ImageView & image, const Region & region);

/** Every component over a region that the image holds. */
PixelBuffer
FetchRegion(const Executor & executor, const ImageView & image, const Region & region);

/** Without a mask, the result has no pixels. */
PixelBuffer
FetchMask(const Executor & executor, const Mask & mask, const Region & region);

/** Defines NAME as the type, TO_NAME as a conversion that truncates and saturates, and ROUND_TO_NAME as one that rounds
 * to nearest. */
std::string
TypeOptions(const std::string & name, PixelType type);

/** Defines MASK if there is one; see Masks.h. */
std::string
MaskOptions(const PixelBuffer & mask);
} // namespace clreg
