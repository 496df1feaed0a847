#pragma once

#include "IO/ImageFile.h"
#include "Workflow/Options.h"

// What an image is decides how every command resamples it.
namespace clreg
{
/** The one that was asked for, or else nearest for labels and linear for all else. `image` is marked as labels if it is
 * then still labels. */
Interpolation
InterpolationFor(Image & image, std::optional<Interpolation> asked);

/** The value beyond an image, if its kind or its border says. Call InterpolationFor first. */
std::optional<double>
EvidentBackground(const Image & image);

/** The same, or else what a registration finds. */
double
BackgroundFor(const Execution & execution, const Image & image);

/** A mask or a label map, ready to go with its image: a picture of the same size takes its grid. Throws an InputError
 * if it belongs to another. */
Image
OnItsImage(
  const std::string & name, Image companion, bool areLabels, const std::string & imageName, const Image & image);

/** Throws an InputError if DICOM says that the two lie in different spaces, or are of different patients. */
void
CheckFrameOfReference(const std::string & name,
                      const Image &       companion,
                      const std::string & imageName,
                      const Image &       image);
} // namespace clreg
