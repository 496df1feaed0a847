#pragma once

#include "Images/Pair.h"
#include "Quality/Survey.h"

namespace clreg
{
/** A sliver of overlap flatters mutual information. */
inline bool
IsComparable(const Information & before, const Information & after)
{
  return 2 * before.samples > after.samples;
}

/** Measures how well a transform aligns two images, and fills in the report's figures and verdict. It knows nothing of
 * how the transform was found. `pair` leaves out what the survey does. Returns false if the images do not overlap. */
bool
Assess(const Pair &         pair,
       const GuideSource &  guides,
       const Survey &       survey,
       const PackedChain &  transform,
       bool                 hasMasks,
       RegistrationReport & report);
} // namespace clreg
