// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLDisplacementFieldJacobianDeterminantFilter_h
#define itkCLDisplacementFieldJacobianDeterminantFilter_h

#include "clregFields.h"
#include "itkCLImageFilter.h"
#include "itkDisplacementFieldJacobianDeterminantFilter.h"

namespace itk
{
/** \class CLDisplacementFieldJacobianDeterminantFilter
 * \brief DisplacementFieldJacobianDeterminantFilter on a GPU, or on threaded CPU code.
 *
 * It handles fields and outputs of floats or doubles. Like the superclass, it ignores the field's direction, so its
 * result is the physical one only where that is the identity, and it halves the derivatives at the field's edges.
 *
 * \ingroup ImageFilters
 * \ingroup CLRegistration
 */
template <typename TInputImage,
          typename TRealType = float,
          typename TOutputImage = Image<TRealType, TInputImage::ImageDimension>>
class ITK_TEMPLATE_EXPORT CLDisplacementFieldJacobianDeterminantFilter
  : public CLImageFilter<DisplacementFieldJacobianDeterminantFilter<TInputImage, TRealType, TOutputImage>>
{
public:
  itkCLClassMacro(CLDisplacementFieldJacobianDeterminantFilter);
  using Superclass = DisplacementFieldJacobianDeterminantFilter<TInputImage, TRealType, TOutputImage>;

protected:
  CLDisplacementFieldJacobianDeterminantFilter() = default;
  ~CLDisplacementFieldJacobianDeterminantFilter() override = default;

  std::string
  TryToGenerateData() override
  {
    if constexpr (clreg::ArePlainImages<TInputImage, TOutputImage> && clreg::HasRealPixels<TInputImage> &&
                  clreg::HasRealPixels<TOutputImage> && Superclass::VectorDimension == TInputImage::ImageDimension)
    {
      clreg::JacobianSettings settings{ {}, 0.5 };
      for (unsigned int axis = 0; axis < TInputImage::ImageDimension; ++axis)
      {
        if (this->GetUseImageSpacing())
        {
          this->m_DerivativeWeights[axis] = static_cast<TRealType>(1 / this->GetInput()->GetSpacing()[axis]);
          this->m_HalfDerivativeWeights[axis] = this->m_DerivativeWeights[axis] / 2;
        }
        settings.toSpace.rows[axis][axis] = this->m_DerivativeWeights[axis];
      }
      return this->TryOperation(SIZE_MAX, [&](const auto & execution, const auto & input, const auto & output)
                                { return clreg::JacobianDeterminant(execution, input, output, settings); });
    }
    else
    {
      return "the field or the output is not of floats or doubles, in 1 to 3 dimensions";
    }
  }
};
} // namespace itk

#endif
