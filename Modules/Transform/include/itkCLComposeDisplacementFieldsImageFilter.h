// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLComposeDisplacementFieldsImageFilter_h
#define itkCLComposeDisplacementFieldsImageFilter_h

#include "clregFields.h"
#include "itkCLFields.h"
#include "itkCLImageFilter.h"
#include "itkComposeDisplacementFieldsImageFilter.h"

namespace itk
{
/** \class CLComposeDisplacementFieldsImageFilter
 * \brief ComposeDisplacementFieldsImageFilter on a GPU, or on vectorised CPU code.
 *
 * It handles fields of floats or doubles in 1 to 3 dimensions, with the default interpolator.
 *
 * \ingroup ImageFilters
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TOutputImage = TInputImage>
class ITK_TEMPLATE_EXPORT CLComposeDisplacementFieldsImageFilter
  : public CLImageFilter<ComposeDisplacementFieldsImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCLClassMacro(CLComposeDisplacementFieldsImageFilter);
  using Superclass = ComposeDisplacementFieldsImageFilter<TInputImage, TOutputImage>;

protected:
  CLComposeDisplacementFieldsImageFilter() = default;
  ~CLComposeDisplacementFieldsImageFilter() override = default;

  std::string
  TryToGenerateData() override
  {
    if constexpr (clreg::HasRealPixels<TInputImage> && clreg::HasRealPixels<TOutputImage>)
    {
      return this->TryWithInputsOnHost(
        [this] { return TryToCompose(*this->GetWarpingField(), *this->GetDisplacementField()); });
    }
    return clreg::NotRealFields;
  }

private:
  std::string
  TryToCompose(const TInputImage & first, const TInputImage & second)
  {
    const auto * interpolator = this->GetInterpolator();
    for (const std::string & refusal :
         { clreg::RefusalOfInterpolator(interpolator), clreg::RefusalOfField(first), clreg::RefusalOfField(second) })
    {
      if (!refusal.empty())
      {
        return refusal;
      }
    }
    if (interpolator->GetInputImage() != &second && this->DeviceInputBehind(&second) == nullptr)
    {
      return "the interpolator reads another field than the input";
    }
    const clreg::Chain chain{ clreg::DisplacementField{ clreg::ViewOf(first), {} },
                              clreg::DisplacementField{ clreg::ViewOf(second), {} } };
    this->RunOperation(
      [&](const clreg::Execution & execution)
      {
        return clreg::ChainToField(execution, chain, this->PrepareOutput(), { false, clreg::LongestAxisOf(first) })
          .backend;
      });
    return {};
  }
};
} // namespace itk

#endif
