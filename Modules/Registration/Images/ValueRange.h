#pragma once

#include "Intensity/Statistics.h"

#include <optional>

namespace clreg
{
/** What an image's histogram says, in its own units. */
struct ValueRange
{
  Interval              range;        ///< Without outliers and padding.
  double                darkGround;   ///< Its low end, but for a gap that was narrowed.
  std::optional<double> hotAbove;     ///< Set if a few voxels stretch that range far beyond the rest.
  std::optional<double> brightGround; ///< Set if many voxels share its top, as the glass of a slide does.
};

/** Of the voxels in the mask, of which `summary` is. */
ValueRange
ValueRangeOf(const Executor & executor, const Volume & image, const Buffer & mask, const Summary & summary);
} // namespace clreg
