#pragma once

#include "Compute/Executor.h"
#include "IO/ImageFile.h"
#include "clregChain.h"

// From images to what a page shows of them.
namespace clreg
{
/** The voxel axis that lies nearest to each world axis. */
Index
NearestAxes(const AffineMap & indexToWorld);

/** As floats on the grid, with NaN beyond the image. */
Image
Sampled(const Executor & executor, const Image & image, const Chain & chain, const Image & grid);

/** From floats to bytes, through one window. The lowest value, often padding, does not widen it. */
void
ToGreys(const Executor & executor, const std::vector<Image *> & slices);

/** From floats to bytes that can be windowed later, and the value that each byte stands for. Half of those are evenly
 * spaced, and half follow the histogram, so that a CT's soft tissue gets fine steps. */
std::vector<float>
ToLevels(const Executor & executor, const std::vector<Image *> & slices);

/** Two pictures of greys in magenta and green, which make grey where they agree. */
Image
Overlaid(const Image & fixed, const Image & moving);
} // namespace clreg
