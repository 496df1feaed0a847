#pragma once

#include "Compute/Pixels.h"
#include "InterpolationMath.h"
#include "Transform/PointBlock.h"
#include "clregResample.h"

namespace clreg
{
/** A B-spline's or a windowed sinc's weights, in the form of TapMath.h. */
struct TapKernel
{
  int                 taps;
  int                 degree;
  int                 edges;
  std::vector<double> polynomials; ///< Each tap's coefficients, the highest first.
};

/** Exact to the precision of `real`. */
TapKernel
TapKernelOf(const ResampleSettings & settings, PixelType real);

/** How many voxels the prefilter reaches to each side. */
int
PrefilterRadius(const ResampleSettings & settings, PixelType real);

/** What the taps weigh, given scalar floats or doubles: for a B-spline, the coefficients that pass through them. */
PixelBuffer
Prefiltered(const Executor & executor, PixelBuffer scalars, const ResampleSettings & settings);

/** B-spline and sinc interpolation on the CPU. */
template <typename Real>
void
SumTaps(const TapKernel & kernel, const Real * image, IndexBox box, const PointBlock<Real> & points, Real * values);
} // namespace clreg
