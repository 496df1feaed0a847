// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLN4BiasFieldCorrectionImageFilter_h
#define itkCLN4BiasFieldCorrectionImageFilter_h

#include "clregBiasField.h"
#include "itkCLImageFilter.h"
#include "itkN4BiasFieldCorrectionImageFilter.h"

namespace itk
{
/** \class CLN4BiasFieldCorrectionImageFilter
 * \brief N4BiasFieldCorrectionImageFilter on a GPU, or on vectorised CPU code.
 *
 * It handles scalar images of 1 to 3 dimensions, with masks, labels and confidence images, up to 4096 bins and
 * order 10. Pixels that are not finite are left out of the fit. Each update starts from a flat field.
 *
 * \ingroup ImageEnhancement
 * \ingroup CLRegistration
 */
template <typename TInputImage,
          typename TMaskImage = Image<unsigned char, TInputImage::ImageDimension>,
          typename TOutputImage = TInputImage>
class ITK_TEMPLATE_EXPORT CLN4BiasFieldCorrectionImageFilter
  : public CLImageFilter<N4BiasFieldCorrectionImageFilter<TInputImage, TMaskImage, TOutputImage>>
{
public:
  itkCLClassMacro(CLN4BiasFieldCorrectionImageFilter);
  using Superclass = N4BiasFieldCorrectionImageFilter<TInputImage, TMaskImage, TOutputImage>;
  using BiasFieldControlPointLatticeType = typename Superclass::BiasFieldControlPointLatticeType;

  const BiasFieldControlPointLatticeType *
  GetLogBiasFieldControlPointLattice() const override
  {
    return m_Lattice ? m_Lattice.GetPointer() : Superclass::GetLogBiasFieldControlPointLattice();
  }

  unsigned int
  GetElapsedIterations() const override
  {
    return m_Lattice ? m_Progress.iterations : Superclass::GetElapsedIterations();
  }

  unsigned int
  GetCurrentLevel() const override
  {
    return m_Lattice ? static_cast<unsigned int>(m_Progress.level) : Superclass::GetCurrentLevel();
  }

  float
  GetCurrentConvergenceMeasurement() const override
  {
    return m_Lattice ? static_cast<float>(std::min<double>(m_Progress.change, NumericTraits<float>::max()))
                     : Superclass::GetCurrentConvergenceMeasurement();
  }

protected:
  CLN4BiasFieldCorrectionImageFilter() = default;
  ~CLN4BiasFieldCorrectionImageFilter() override = default;

  std::string
  TryToGenerateData() override
  {
    m_Lattice = nullptr;
    if constexpr (clreg::HasScalarPixels<TInputImage> && clreg::HasScalarPixels<TMaskImage> &&
                  clreg::HasScalarPixels<TOutputImage>)
    {
      return this->TryWithInputsOnHost([this] { return TryToCorrect(*this->GetInput()); });
    }
    return "the images are not scalar, in 1 to 3 dimensions";
  }

private:
  static constexpr unsigned int Dimension = TInputImage::ImageDimension;

  clreg::BiasSettings
  Settings() const
  {
    const auto          iterations = this->GetMaximumNumberOfIterations();
    clreg::BiasSettings settings{ { iterations.begin(), iterations.end() },
                                  this->GetConvergenceThreshold(),
                                  this->GetNumberOfHistogramBins(),
                                  this->GetBiasFieldFullWidthAtHalfMaximum(),
                                  this->GetWienerFilterNoise(),
                                  static_cast<int>(this->GetSplineOrder()) };
    std::copy_n(this->GetNumberOfControlPoints().begin(), Dimension, settings.controlPoints.begin());
    return settings;
  }

  // The stock class refines every axis on every level, unless one has at least four levels fewer than another.
  std::string
  RefusalOfGrid(const TInputImage & image) const
  {
    const auto levels = this->GetNumberOfFittingLevels();
    const auto size = image.GetLargestPossibleRegion().GetSize();
    const auto [fewest, most] = std::minmax_element(levels.begin(), levels.end());
    if (*most != this->GetMaximumNumberOfIterations().size() || *fewest + 3 < *most)
    {
      return "the axes' numbers of levels differ widely, or do not match the iterations";
    }
    return image.GetBufferedRegion() != image.GetLargestPossibleRegion() ||
               *std::min_element(size.begin(), size.end()) < 2
             ? "the image is not whole, or has an axis of one voxel"
             : clreg::RefusalOfImages(clreg::ViewOf(image), image, clreg::MostFilteredVoxels);
  }

  std::string
  TryToCorrect(const TInputImage & image)
  {
    const auto viewOf = [](const auto * other)
    { return other != nullptr ? clreg::Mask(clreg::ViewOf(*other)) : std::nullopt; };
    const clreg::BiasInputs inputs{ clreg::ViewOf(image), viewOf(this->GetMaskImage()),
                                    this->GetUseMaskLabel() ? std::optional<double>(this->GetMaskLabel())
                                                            : std::nullopt,
                                    viewOf(this->GetConfidenceImage()) };
    clreg::BiasSettings     settings = Settings();
    std::string             refusal = RefusalOfGrid(image);
    refusal = refusal.empty() ? clreg::RefusalOf(inputs, settings) : refusal;
    if (!refusal.empty())
    {
      return refusal;
    }
    const auto onIteration = [&]
    {
      PublishLattice(image);
      this->InvokeEvent(IterationEvent());
      settings = Settings();
    };
    this->RunOperation(
      [&](const clreg::Execution & execution)
      { return clreg::CorrectBias(execution, inputs, settings, this->PrepareOutput(), {}, m_Progress, onIteration); });
    PublishLattice(image);
    ++m_Progress.level; // The stock class's counters end one past the last.
    ++m_Progress.iterations;
    return {};
  }

  // As in the stock class, the lattice's origin leaves out the image's.
  void
  PublishLattice(const TInputImage & image)
  {
    const clreg::BiasLattice & lattice = m_Progress.lattice;
    Size<Dimension>            size;
    Vector<double, Dimension>  spacing;
    for (unsigned int axis = 0; axis < Dimension; ++axis)
    {
      size[axis] = lattice.size[axis];
      spacing[axis] =
        image.GetSpacing()[axis] * (image.GetLargestPossibleRegion().GetSize(axis) - 1) / (size[axis] - lattice.order);
    }
    m_Lattice = BiasFieldControlPointLatticeType::New();
    m_Lattice->SetRegions(size);
    m_Lattice->SetSpacing(spacing);
    m_Lattice->SetDirection(image.GetDirection());
    m_Lattice->SetOrigin((image.GetDirection() * spacing * (0.5 * (1 - lattice.order))).data());
    m_Lattice->Allocate();
    std::copy(lattice.values.begin(), lattice.values.end(), m_Lattice->GetBufferPointer()->data());
  }

  clreg::BiasProgress                                m_Progress;
  typename BiasFieldControlPointLatticeType::Pointer m_Lattice; // Null where the stock class has done the work.
};
} // namespace itk

#endif
