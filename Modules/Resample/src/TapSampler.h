#ifndef clregTapSampler_h
#define clregTapSampler_h

#include "InterpolationMath.h"
#include "Resample/TapKernel.h"
#include "Transform/PointBlock.h"

namespace clreg
{
/** B-spline and sinc interpolation on the CPU. */
template <typename Real>
void
SumTaps(const TapKernel & kernel, const Real * image, IndexBox box, const PointBlock<Real> & points, Real * values);
} // namespace clreg

#endif
