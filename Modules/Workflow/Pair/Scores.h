#pragma once

#include "IO/ImageFile.h"
#include "clregBackend.h"
#include "clregChain.h"

#include <optional>

// How well a transform matches what was never fitted.
namespace clreg
{
struct LandmarkErrors
{
  double mean = 0;
  double median = 0;
  double largest = 0;
};

LandmarkErrors
ErrorsUnder(const Execution &           execution,
            const Chain &               chain,
            std::vector<Vector>         fixed,
            const std::vector<Vector> & moving);

/** Over the labels other than 0 that both maps have; nothing if there is none. */
std::optional<double>
MeanDiceUnder(const Execution & execution, const Chain & chain, const Image & fixed, const Image & moving);
} // namespace clreg
