#pragma once

#include "Compute/Pixels.h"
#include "clregArithmetic.h"

namespace clreg
{
/** All three have the same region. */
void
Calculate(const Executor &           executor,
          const PixelBuffer &        input,
          const PixelBuffer &        mask,
          const PixelBuffer &        output,
          const ArithmeticSettings & settings);
} // namespace clreg
