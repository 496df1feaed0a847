// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLGaussianTaps_h
#define itkCLGaussianTaps_h

#include "itkGaussianOperator.h"

#include <vector>

namespace clreg
{
/** Stock ITK's discrete Gaussian. The variance is in voxels. */
inline std::vector<double>
StockGaussianTaps(double variance, double maximumError, unsigned int maximumWidth)
{
  itk::GaussianOperator<double, 1> gaussian;
  gaussian.SetVariance(variance);
  gaussian.SetMaximumError(maximumError);
  gaussian.SetMaximumKernelWidth(maximumWidth);
  gaussian.CreateDirectional();
  return { gaussian.Begin(), gaussian.End() };
}
} // namespace clreg

#endif
