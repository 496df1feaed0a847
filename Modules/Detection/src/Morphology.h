#pragma once

#include "Compute/Pixels.h"
#include "clregMorphology.h"

namespace clreg
{
/** The buffers have one type. */
void
ApplyElement(const Executor &           executor,
             const PixelBuffer &        input,
             const PixelBuffer &        output,
             const MorphologySettings & settings);
} // namespace clreg
