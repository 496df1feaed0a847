#pragma once

#include "Images/Pair.h"

namespace clreg
{
inline bool
AreEqual(const Ignored & a, const Ignored & b)
{
  return a.blank == b.blank && a.above == b.above && a.beyondAperture == b.beyondAperture;
}

/** The images as they were given, to be prepared for whatever is tried. */
struct Inputs
{
  const RegistrationImage & fixed;
  const RegistrationImage & moving;
  Buffer                    movingPixels;          ///< As Fetch returned them, or empty.
  bool                      mayBeConstant = false; ///< Since guides say what they do not.

  /** With nothing ignored but what lies beyond an aperture, and that only if the plan will or may. */
  Pair
  Whole(const Executor & executor, const RegistrationSettings & settings, Monitor & monitor) const;

  /** `like` with these voxels ignored, and with the moving image's levels at the scale of `linear`. An image for which
   * that changes nothing is not prepared again. */
  Pair
  Prepared(const Pair & like, const Ignored & ofFixed, const Ignored & ofMoving, const AffineMap & linear = {}) const;
};

/** The factor by which a map changes lengths, on average. */
double
MeanScaleOf(const AffineMap & map, int dimension);
} // namespace clreg
