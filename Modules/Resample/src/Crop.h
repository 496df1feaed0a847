#pragma once

#include "Compute/Pixels.h"
#include "CropMath.h"
#include "clregCrop.h"

namespace clreg
{
/** For images that lie one after another in a buffer. Throws an InputError that names a bad box. */
std::vector<CropPlan>
PlanCrops(const std::vector<ImageView> & images, const std::vector<CropBox> & boxes, const CropSettings & settings);

/** Fills `crops`, which are stacked along z. */
void
Crop(const Executor &     executor,
     const PixelBuffer &  images,
     const Buffer &       plans,
     const CropSettings & settings,
     const PixelBuffer &  crops);
} // namespace clreg
