// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLDiscreteGaussianImageFilter_h
#define itkCLDiscreteGaussianImageFilter_h

#include "clregGaussians.h"
#include "itkCLGaussianTaps.h"
#include "itkCLImageFilter.h"
#include "itkDiscreteGaussianImageFilter.h"

namespace itk
{
/** \class CLDiscreteGaussianImageFilter
 * \brief DiscreteGaussianImageFilter on a GPU, or on vectorised CPU code.
 *
 * It handles scalar, vector and colour images of 1 to 3 dimensions with the default boundary conditions. As in the
 * superclass, integer output is truncated after each axis.
 *
 * \ingroup ImageEnhancement
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TOutputImage = TInputImage>
class ITK_TEMPLATE_EXPORT CLDiscreteGaussianImageFilter
  : public CLImageFilter<DiscreteGaussianImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCLClassMacro(CLDiscreteGaussianImageFilter);
  using Superclass = DiscreteGaussianImageFilter<TInputImage, TOutputImage>;

protected:
  CLDiscreteGaussianImageFilter() = default;
  ~CLDiscreteGaussianImageFilter() override = default;

  std::string
  TryToGenerateData() override
  {
    if constexpr (clreg::ArePlainImages<TInputImage, TOutputImage>)
    {
      if (!RepeatsEdges<TInputImage>(this->GetInputBoundaryCondition()) ||
          !RepeatsEdges<typename Superclass::RealOutputImageType>(this->GetRealBoundaryCondition()))
      {
        return "a boundary condition is not the stock zero-flux one";
      }
      const clreg::AxisTaps taps = Taps();
      if (std::max({ taps[0].size(), taps[1].size(), taps[2].size() }) > clreg::MostTaps)
      {
        return "a kernel has more than " + std::to_string(clreg::MostTaps) + " taps";
      }
      return this->TryOperation(clreg::MostFilteredVoxels,
                                [&](const auto & execution, const auto & input, const auto & output)
                                { return clreg::ConvolveAxes(execution, input, output, taps); });
    }
    else
    {
      return clreg::NotPlainImages;
    }
  }

private:
  template <typename TImage>
  static bool
  RepeatsEdges(const ImageBoundaryCondition<TImage> * condition)
  {
    return condition != nullptr && typeid(*condition) == typeid(ZeroFluxNeumannBoundaryCondition<TImage>);
  }

  clreg::AxisTaps
  Taps() const
  {
    clreg::AxisTaps taps;
    for (unsigned int axis = 0; axis < TInputImage::ImageDimension && axis < this->GetFilterDimensionality(); ++axis)
    {
      const double unit = this->GetUseImageSpacing() ? this->GetInput()->GetSpacing()[axis] : 1;
      taps[axis] = clreg::StockGaussianTaps(this->GetVariance()[axis] / (unit * unit), this->GetMaximumError()[axis],
                                            this->GetMaximumKernelWidth());
    }
    return taps;
  }
};
} // namespace itk

#endif
