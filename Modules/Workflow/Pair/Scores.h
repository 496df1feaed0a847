#pragma once

#include "IO/ImageFile.h"
#include "clregBackend.h"
#include "clregChain.h"

#include <map>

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

/** Of each label other than 0 that both maps have. */
std::map<double, double>
DiceUnder(const Execution & execution, const Chain & chain, const Image & fixed, const Image & moving);

/** NaN if there is none. */
double
MeanOver(const std::map<double, double> & byLabel);
} // namespace clreg
