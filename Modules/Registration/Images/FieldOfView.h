#pragma once

#include "Compute/Executor.h"
#include "Compute/Volume.h"

#include <optional>

namespace clreg
{
/** The part of an image that the instrument saw. Its rim is no part of the subject, so it must not attract a fit. An
 * outline, as of a stripped brain, is no such rim: it is neither straight nor a circle. */
struct FieldOfView
{
  std::optional<Region> unpadded{}; ///< If there is padding.
  Volume                aperture{}; ///< If it has values: 1 inside a circle, a fan or a turned box, on a coarse grid.
};

/** Waits for the device. */
FieldOfView
FieldOfViewOf(const Executor & executor, const Volume & image);

/** The same without the search for an aperture. */
FieldOfView
PaddingOf(const Executor & executor, const Volume & image);

/** The same, but padding too is left in place as what lies beyond an aperture. */
FieldOfView
UncroppedFieldOfViewOf(const Executor & executor, const Volume & image);

Volume
WithoutPadding(const Executor & executor, const Volume & image, const FieldOfView & view);
} // namespace clreg
