#pragma once

#include "Portable.h"

#include <vector>

namespace clreg
{
/** Takes a histogram for a sharper one blurred by a Gaussian of this full width at half maximum, in bins (Sled et al.
 * 1998). Returns, for each bin, the mean bin that its counts came from. `noise` is the Wiener filter's. */
std::vector<double>
ExpectedBins(const std::vector<Wide> & counts, double width, double noise);
} // namespace clreg
