// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLScalarArithmeticImageFilter_h
#define itkCLScalarArithmeticImageFilter_h

#include "clregArithmetic.h"
#include "itkCLImageFilter.h"
#include "itkCLMask.h"
#include "itkInPlaceImageFilter.h"

namespace itk
{
using CLOperation = clreg::Operation;

/** \class CLScalarArithmeticImageFilter
 * \brief Subtracts, adds, multiplies or divides by a number for each of 1 to 4 channels.
 *
 * The values are not rounded first. Integer output is rounded to nearest, with ties to even, and saturates; NaN gives
 * 0. So an integer divided by 0 gives the type's highest or lowest value, and 0 divided by 0 gives 0.
 *
 * After InPlaceOn(), a host input of the output's type is overwritten.
 *
 * \ingroup IntensityImageFilters
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TOutputImage = TInputImage>
class ITK_TEMPLATE_EXPORT CLScalarArithmeticImageFilter
  : public CLImageFilter<InPlaceImageFilter<TInputImage, TOutputImage>>
{
public:
  static_assert(clreg::ArePlainImages<TInputImage, TOutputImage>);

  itkCLClassMacro(CLScalarArithmeticImageFilter);
  using Superclass = CLImageFilter<InPlaceImageFilter<TInputImage, TOutputImage>>;
  using MaskType = ImageBase<TInputImage::ImageDimension>;

  /** Subtract by default. */
  itkSetMacro(Operation, CLOperation);
  itkGetConstMacro(Operation, CLOperation);
  itkCLSetByNameMacro(Operation, clreg::Operation::Divide);

  /** One for each channel. */
  void
  SetValues(const std::vector<double> & values)
  {
    this->Change(m_Values, values);
  }
  itkGetConstReferenceMacro(Values, std::vector<double>);

  void
  SetValue(double value)
  {
    SetValues({ value });
  }

  /** Optional. Any scalar itk::Image on the input's grid. Where it is 0, the input is only converted. */
  itkSetInputMacro(MaskImage, MaskType);
  itkGetInputMacro(MaskImage, MaskType);

protected:
  CLScalarArithmeticImageFilter()
  {
    this->InPlaceOff();
    this->AddOptionalInputName("MaskImage");
  }
  ~CLScalarArithmeticImageFilter() override = default;

  void
  VerifyInputInformation() const override
  {
    this->DescribeDeviceInputs();
    clreg::VerifySameGrid(*this->GetInput(), GetMaskImage(), "the mask");
  }

  void
  DescribeOutputs() override
  {
    this->GetOutput()->SetNumberOfComponentsPerPixel(this->GetInput()->GetNumberOfComponentsPerPixel());
  }

  void
  GenerateInputRequestedRegion() override
  {
    this->ProcessObject::GenerateInputRequestedRegion(); // NOLINT(bugprone-parent-virtual-call)
    const_cast<TInputImage *>(this->GetInput())->SetRequestedRegion(this->GetOutput()->GetRequestedRegion());
  }

  std::string
  TryToGenerateData() override
  {
    this->RunOperation(
      [this](const clreg::Execution & execution)
      {
        const clreg::ImageView          input = this->InputView(this->GetInput());
        const clreg::Mask               mask = clreg::ViewOfMask(GetMaskImage());
        const clreg::ArithmeticSettings settings{ m_Operation, m_Values };
        clreg::CheckArithmetic(settings, input.components);
        if (this->GetInPlace() && input.resident == nullptr)
        {
          this->AllocateOutputs();
        }
        return clreg::Calculate(execution, input, mask, this->PrepareOutput(), settings);
      });
    return {};
  }

  void
  PrintSelf(std::ostream & os, Indent indent) const override
  {
    Superclass::PrintSelf(os, indent);
    os << indent << "Operation: " << m_Operation << '\n';
    os << indent << "Values:";
    for (const double value : m_Values)
    {
      os << ' ' << value;
    }
    os << '\n';
  }

private:
  CLOperation         m_Operation = CLOperation::Subtract;
  std::vector<double> m_Values;
};
} // namespace itk

#endif
