// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLInvertDisplacementFieldImageFilter_h
#define itkCLInvertDisplacementFieldImageFilter_h

#include "clregInvertField.h"
#include "itkCLFields.h"
#include "itkCLImageFilter.h"
#include "itkInvertDisplacementFieldImageFilter.h"

namespace itk
{
/** \class CLInvertDisplacementFieldImageFilter
 * \brief InvertDisplacementFieldImageFilter on a GPU, or on vectorised CPU code.
 *
 * It handles whole fields of floats or doubles in 1 to 3 dimensions, and works on them as floats.
 *
 * \ingroup ImageFilters
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TOutputImage = TInputImage>
class ITK_TEMPLATE_EXPORT CLInvertDisplacementFieldImageFilter
  : public CLImageFilter<InvertDisplacementFieldImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCLClassMacro(CLInvertDisplacementFieldImageFilter);
  using Superclass = InvertDisplacementFieldImageFilter<TInputImage, TOutputImage>;
  using RealType = typename Superclass::RealType;

  RealType
  GetMaxErrorNorm() const override
  {
    return m_Errors ? AsReal(m_Errors->max) : Superclass::GetMaxErrorNorm();
  }

  RealType
  GetMeanErrorNorm() const override
  {
    return m_Errors ? AsReal(m_Errors->mean) : Superclass::GetMeanErrorNorm();
  }

protected:
  CLInvertDisplacementFieldImageFilter() = default;
  ~CLInvertDisplacementFieldImageFilter() override = default;

  std::string
  TryToGenerateData() override
  {
    m_Errors.reset();
    if constexpr (clreg::HasRealPixels<TInputImage> && clreg::HasRealPixels<TOutputImage>)
    {
      return this->TryWithInputsOnHost(
        [this] { return TryToInvert(*this->GetInput(), this->GetInverseFieldInitialEstimate()); });
    }
    return clreg::NotRealFields;
  }

private:
  static RealType
  AsReal(double error)
  {
    return static_cast<RealType>(std::min<double>(error, NumericTraits<RealType>::max()));
  }

  std::string
  TryToInvert(const TInputImage & field, const TOutputImage * estimate)
  {
    const TOutputImage & output = *this->GetOutput();
    if (output.GetRequestedRegion() != output.GetLargestPossibleRegion() || !clreg::FillsGrid(field, output) ||
        (estimate != nullptr && !clreg::FillsGrid(*estimate, output)))
    {
      return "only a part of the field is asked for, or the estimate lies on another grid";
    }
    std::string refusal = clreg::RefusalOfField(field);
    if (refusal.empty())
    {
      const clreg::InversionSettings settings{ this->GetMaximumNumberOfIterations(),
                                               this->GetMeanErrorToleranceThreshold(),
                                               this->GetMaxErrorToleranceThreshold(),
                                               this->GetEnforceBoundaryCondition() };
      const auto start = estimate != nullptr ? std::optional(clreg::ViewOf(*estimate)) : std::nullopt;
      this->RunOperation(
        [&](const clreg::Execution & execution)
        {
          return clreg::InvertField(execution, clreg::ViewOf(field), start, clreg::FirstIndexOf(field), settings,
                                    this->PrepareOutput(), m_Errors.emplace());
        });
    }
    return refusal;
  }

  std::optional<clreg::InversionErrors> m_Errors;
};
} // namespace itk

#endif
