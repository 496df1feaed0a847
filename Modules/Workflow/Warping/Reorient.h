#pragma once

#include "IO/ImageFile.h"
#include "clregBackend.h"
#include "clregChain.h"

namespace clreg
{
/** The chain's derivative at each point, by differences over `step` millimetres to either side. */
std::vector<AffineMap>
DerivativesAt(const Execution & execution, const Chain & chain, const std::vector<Vector> & points, double step);

/** Turns the resampled vectors or tensors of an image of floats with the tissue, in place, and keeps their sizes. A
 * tensor's principal direction follows it (Alexander 2001). The axes take components to LPS, before and after. */
void
Reorient(const Execution & execution,
         const Chain &     chain,
         const AffineMap & sourceAxes,
         const AffineMap & axes,
         const Image &     image);
} // namespace clreg
