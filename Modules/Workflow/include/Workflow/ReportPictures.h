#pragma once

#include "IO/ImageFile.h"
#include "clregChain.h"

namespace clreg
{
/** Pictures of one plane through the middle of the fixed image, as a radiologist would turn it. */
struct PlanePictures
{
  std::string name;
  double      aspect = 1; ///< Width over height.
  Image       fixed;
  Image       before;
  Image       after;
};

/** On the CPU. `initial` takes fixed to moving points before the registration. */
std::vector<PlanePictures>
DrawPlanes(int threads, const Image & fixed, const Image & moving, const Image & warped, const Chain & initial);

/** A small overlay of the first such plane, in square pixels. */
Image
DrawThumbnail(const Image & fixed, const Image & warped);

/** The planes of `grid` in one picture of floats: a volume as it lies, and below or beside that, through `chain`. */
Image
DrawBeforeAndAfter(const Image & grid, const Image & volume, const Chain & chain);
} // namespace clreg
