#pragma once

#include "IO/ImageFile.h"
#include "clregBackend.h"
#include "clregChain.h"

#include <functional>

// Warnings of what an output does not keep. Each is empty if there is nothing to say.
namespace clreg
{
/** Of the values that `type` cannot hold. `exact` gives them as doubles, and is called only if the source has any such.
 * Without it, the source's own are counted. */
std::string
RangeWarning(const Image & source, PixelType type, const std::function<Image()> & exact = {});

/** Whether an integer image has its type's lowest or highest value. */
bool
ReachesItsLimits(const Image & image);

/** If an image has been resampled into nothing but the value for outside. */
std::string
EmptyWarning(
  const Execution & execution, const Image & image, const Chain & chain, const Image & output, double outside);

/** If the chain's first field or B-spline reaches none of the grid or, without one, of the points. */
std::string
MissedFieldWarning(const Chain & chain, const std::vector<Vector> & points, const Image * grid);

/** Whole numbers in flat regions, or only a few of them. */
bool
LooksLikeLabels(const Image & image);

/** Whether each of the grid's voxels lands on one of the image's. */
bool
LandsOnVoxels(const Image & image, const Chain & chain, const Image & grid);
} // namespace clreg
