// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLMorphologyImageFilter_h
#define itkCLMorphologyImageFilter_h

#include "clregMorphology.h"
#include "itkCLImageFilter.h"
#include "itkMathematicalMorphologyEnums.h"

namespace itk
{
/** \class CLMorphologyImageFilter
 * \brief What the drop-ins for grey-level dilation and erosion share.
 *
 * It handles scalar images of 1 to 3 dimensions, any flat structuring element and any boundary value. NaN is ignored.
 *
 * \ingroup CLRegistration
 */
template <typename TFilter, bool VErodes>
class ITK_TEMPLATE_EXPORT CLMorphologyImageFilter : public CLImageFilter<TFilter>
{
protected:
  std::string
  TryToGenerateData() override
  {
    using Input = typename TFilter::InputImageType;
    using Output = typename TFilter::OutputImageType;
    if constexpr (clreg::ArePlainImages<Input, Output> && clreg::HasScalarPixels<Input> &&
                  clreg::HasScalarPixels<Output>)
    {
      const clreg::MorphologySettings settings{ Element(), VErodes, clreg::PixelValue::Of(this->GetBoundary()) };
      if (settings.element.Runs().empty())
      {
        return "the structuring element is empty";
      }
      using Algorithm = MathematicalMorphologyEnums::Algorithm;
      if ((this->GetAlgorithm() == Algorithm::ANCHOR || this->GetAlgorithm() == Algorithm::VHGW) &&
          !settings.element.IsBox())
      {
        return "the stock class takes a polygon as a sequence of lines; SetAlgorithm(HISTO) takes it as it is";
      }
      return this->TryOperation(clreg::MostFilteredVoxels,
                                [&](const auto & execution, const auto & input, const auto & output)
                                { return clreg::ApplyElement(execution, input, output, settings); });
    }
    else
    {
      return "the images are not scalar, with the same 1 to 3 dimensions";
    }
  }

private:
  clreg::Element
  Element() const
  {
    const auto &   kernel = this->GetKernel();
    clreg::Element element;
    for (SizeValueType n = 0; n < kernel.Size(); ++n)
    {
      if (kernel[n] > typename TFilter::KernelType::PixelType{})
      {
        const auto   offset = kernel.GetOffset(n);
        clreg::Index index{};
        std::copy(offset.begin(), offset.end(), index.begin());
        element.Add(index);
      }
    }
    return element;
  }
};
} // namespace itk

#endif
