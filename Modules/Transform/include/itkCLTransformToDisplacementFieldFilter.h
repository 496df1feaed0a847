// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLTransformToDisplacementFieldFilter_h
#define itkCLTransformToDisplacementFieldFilter_h

#include "clregFields.h"
#include "itkCLImageFilter.h"
#include "itkCLTransformChain.h"
#include "itkTransformToDisplacementFieldFilter.h"

namespace itk
{
/** \class CLTransformToDisplacementFieldFilter
 * \brief TransformToDisplacementFieldFilter on a GPU, or on vectorised CPU code. It also inverts.
 *
 * It handles the transforms that CLResampleImageFilter does, and fields of floats or doubles in 1 to 3 dimensions.
 *
 * \ingroup GeometricTransform
 * \ingroup CLRegistration
 */
template <typename TOutputImage, typename TParametersValueType = double>
class ITK_TEMPLATE_EXPORT CLTransformToDisplacementFieldFilter
  : public CLImageFilter<TransformToDisplacementFieldFilter<TOutputImage, TParametersValueType>>
{
public:
  itkCLClassMacro(CLTransformToDisplacementFieldFilter);
  using Superclass = TransformToDisplacementFieldFilter<TOutputImage, TParametersValueType>;

  /** Gives the field of the transform's inverse, on a grid in the space that the transform maps to. Off by default. The
   * superclass cannot do this, so what would go to it is an error. */
  itkSetMacro(Invert, bool);
  itkGetConstMacro(Invert, bool);
  itkBooleanMacro(Invert);

  /** Of the last inverse: those that the transform takes no point to. They hold the nearest estimate. */
  itkGetConstMacro(NumberOfUnreachedPixels, SizeValueType);

  /** An inverse is computed whole, so that the count above is of the whole. */
  void
  EnlargeOutputRequestedRegion(DataObject * /*output*/) override
  {
    if (m_Invert)
    {
      this->RequestWholeOutputs();
    }
  }

protected:
  CLTransformToDisplacementFieldFilter() = default;
  ~CLTransformToDisplacementFieldFilter() override = default;

  std::string
  TryToGenerateData() override
  {
    m_NumberOfUnreachedPixels = 0;
    std::string refusal = "the field is not of floats or doubles, in 1 to 3 dimensions";
    if constexpr (clreg::HasRealPixels<TOutputImage>)
    {
      refusal = TryToFill(clreg::Flatten(*this->GetInput()->Get()));
    }
    if (m_Invert && !refusal.empty())
    {
      itkExceptionMacro(<< "cannot invert: " << refusal);
    }
    return refusal;
  }

  void
  PrintSelf(std::ostream & os, Indent indent) const override
  {
    CLImageFilter<Superclass>::PrintSelf(os, indent);
    os << indent << "Invert: " << m_Invert << '\n';
  }

private:
  std::string
  TryToFill(const clreg::FlatTransform & flat)
  {
    const TOutputImage & output = *this->GetOutput();
    std::string          refusal = flat.refusal.empty() ? clreg::RefusalOfImages({}, output) : flat.refusal;
    if (refusal.empty() && clreg::ViewOf(output).components != static_cast<int>(TOutputImage::ImageDimension))
    {
      refusal = "the field's vectors do not have one component for each dimension";
    }
    if (refusal.empty())
    {
      this->RunOperation(
        [&](const clreg::Execution & execution)
        {
          const clreg::OutputView  view = this->PrepareOutput();
          const clreg::FieldReport report = clreg::ChainToField(
            execution, flat.chain, view,
            { m_Invert, clreg::LongestAxisOf(output),
              m_Invert ? clreg::PinnedVoxels() : clreg::PinnedToStock(flat, *this->GetInput()->Get(), output, view) });
          m_NumberOfUnreachedPixels = report.unreached;
          return report.backend;
        });
    }
    return refusal;
  }

  bool          m_Invert = false;
  SizeValueType m_NumberOfUnreachedPixels = 0;
};
} // namespace itk

#endif
