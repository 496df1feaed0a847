#pragma once

#include "Compute/Pixels.h"
#include "clregEqualize.h"

namespace clreg
{
/** For settings that have been checked. */
void
Equalize(const Executor &         executor,
         const PixelBuffer &      input,
         const PixelBuffer &      mask,
         const PixelBuffer &      output,
         const EqualizeSettings & settings);
} // namespace clreg
