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
} // namespace clreg
