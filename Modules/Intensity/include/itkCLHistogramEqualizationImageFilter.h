// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLHistogramEqualizationImageFilter_h
#define itkCLHistogramEqualizationImageFilter_h

#include "clregEqualize.h"
#include "itkCLMask.h"
#include "itkCLWholeImageFilter.h"

namespace itk
{
/** \class CLHistogramEqualizationImageFilter
 * \brief Spreads a scalar image's intensities evenly over the output range, globally or in tiles (CLAHE).
 *
 * A constant image is unchanged. Non-finite pixels count in no bin and stay as they are, or become 0 in integer output.
 *
 * \ingroup ImageEnhancement
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TOutputImage = TInputImage>
class ITK_TEMPLATE_EXPORT CLHistogramEqualizationImageFilter : public CLWholeImageFilter<TInputImage, TOutputImage>
{
public:
  static_assert(clreg::ArePlainImages<TInputImage, TOutputImage> && clreg::HasScalarPixels<TInputImage> &&
                clreg::HasScalarPixels<TOutputImage>);

  itkCLClassMacro(CLHistogramEqualizationImageFilter);
  using Superclass = CLWholeImageFilter<TInputImage, TOutputImage>;
  using MaskType = ImageBase<TInputImage::ImageDimension>;
  using SizeType = typename TInputImage::SizeType;

  /** By default, one for each value of an integer image that spans up to 65536, or else 4096. Adaptive: up to 256. */
  void
  SetNumberOfBins(SizeValueType bins)
  {
    this->Change(m_Settings.bins, bins);
  }

  /** By default an 8- or 16-bit type's range, 0 to 65535 for wider integers, and 0 to 1 for floats. */
  void
  SetOutputRange(double low, double high)
  {
    this->Change(m_Settings.outputRange, std::array{ low, high });
  }

  /** Optional. Any scalar itk::Image on the input's grid. It limits what is counted, not what is changed. */
  itkSetInputMacro(MaskImage, MaskType);
  itkGetInputMacro(MaskImage, MaskType);

  /** Equalises each tile, and blends between their centres. Off by default. */
  itkSetMacro(Adaptive, bool);
  itkGetConstMacro(Adaptive, bool);
  itkBooleanMacro(Adaptive);

  /** 8 along each axis by default. */
  itkSetMacro(NumberOfTiles, SizeType);
  itkGetConstReferenceMacro(NumberOfTiles, SizeType);

  /** The most that a tile's bin counts, as a multiple of the mean. 3 by default. */
  itkSetMacro(ClipLimit, double);
  itkGetConstMacro(ClipLimit, double);

protected:
  CLHistogramEqualizationImageFilter() { this->AddOptionalInputName("MaskImage"); }
  ~CLHistogramEqualizationImageFilter() override = default;

  void
  VerifyInputInformation() const override
  {
    Superclass::VerifyInputInformation();
    clreg::VerifySameGrid(*this->GetInput(), GetMaskImage(), "the mask");
  }

  std::string
  TryToGenerateData() override
  {
    m_Settings.isAdaptive = m_Adaptive;
    m_Settings.clipLimit = m_ClipLimit;
    std::copy(m_NumberOfTiles.begin(), m_NumberOfTiles.end(), m_Settings.tiles.begin());
    this->RunOperation(
      [this](const clreg::Execution & execution)
      {
        return clreg::Equalize(execution, this->InputView(this->GetInput()), clreg::ViewOfMask(GetMaskImage()),
                               this->PrepareOutput(), m_Settings);
      });
    return {};
  }

  void
  PrintSelf(std::ostream & os, Indent indent) const override
  {
    Superclass::PrintSelf(os, indent);
    os << indent << "Adaptive: " << m_Adaptive << '\n';
    os << indent << "NumberOfTiles: " << m_NumberOfTiles << '\n';
    os << indent << "ClipLimit: " << m_ClipLimit << '\n';
  }

private:
  clreg::EqualizeSettings m_Settings;
  bool                    m_Adaptive = m_Settings.isAdaptive;
  SizeType                m_NumberOfTiles = SizeType::Filled(m_Settings.tiles[0]);
  double                  m_ClipLimit = m_Settings.clipLimit;
};
} // namespace itk

#endif
