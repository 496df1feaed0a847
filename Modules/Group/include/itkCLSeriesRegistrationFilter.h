// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLSeriesRegistrationFilter_h
#define itkCLSeriesRegistrationFilter_h

#include "itkCLGroupFilter.h"
#include "itkCLSeriesViews.h"

namespace itk
{
/** \class CLSeriesRegistrationFilter
 * \brief Corrects the motion in a scalar image whose last axis is time: 4-D volumes, or a 3-D stack of 2-D frames.
 *
 * By default the volumes are moved rigidly to their mean, and interpolated linearly. The output has the input's grid,
 * or that of a reference image.
 *
 * \ingroup RegistrationFilters
 * \ingroup CLRegistration
 */
template <typename TSeries, typename TOutputSeries = TSeries>
class ITK_TEMPLATE_EXPORT CLSeriesRegistrationFilter
  : public CLGroupFilter<TSeries, TOutputSeries, TSeries::ImageDimension - 1>
{
public:
  itkCLClassMacro(CLSeriesRegistrationFilter);
  using Superclass = ImageToImageFilter<TSeries, TOutputSeries>;

  static constexpr unsigned int SpaceDimension = TSeries::ImageDimension - 1;
  using ReferenceType = ImageBase<SpaceDimension>;

  itkSetMacro(TransformKind, clreg::TransformKind);
  itkGetConstMacro(TransformKind, clreg::TransformKind);
  itkCLSetByNameMacro(TransformKind, clreg::TransformKind::Similarity);

  /** Counted from 0. The default, -1, is the mean. */
  itkSetMacro(ReferenceVolume, int);
  itkGetConstMacro(ReferenceVolume, int);

  /** In place of a volume: any scalar itk::Image. */
  itkSetInputMacro(ReferenceImage, ReferenceType);
  itkGetInputMacro(ReferenceImage, ReferenceType);

  /** In place of either, for serial sections: each is fitted to the last sound one before it. Off by default. */
  itkSetMacro(FitToPrevious, bool);
  itkGetConstMacro(FitToPrevious, bool);
  itkBooleanMacro(FitToPrevious);

  itkSetMacro(Interpolation, clreg::Interpolation);
  itkGetConstMacro(Interpolation, clreg::Interpolation);
  itkCLSetByNameMacro(Interpolation, clreg::Interpolation::Label);

  /** Optional: one for each volume of a diffusion series. */
  void
  SetBValues(const std::vector<double> & values)
  {
    this->Change(m_BValues, values);
  }

  /** Each volume's linear fit, for clreg::MotionParameters and clreg::RotatedDirection. */
  const std::vector<clreg::AffineMap> &
  GetMotions() const
  {
    return m_Motions;
  }

protected:
  CLSeriesRegistrationFilter() = default;
  ~CLSeriesRegistrationFilter() override = default;

  void
  GenerateOutputInformation() override
  {
    TOutputSeries & output = *this->GetOutput();
    output.CopyInformation(this->GetInput());
    if (const ReferenceType * reference = GetReferenceImage())
    {
      auto region = output.GetLargestPossibleRegion();
      auto spacing = output.GetSpacing();
      auto origin = output.GetOrigin();
      auto direction = output.GetDirection();
      direction.SetIdentity();
      for (unsigned int axis = 0; axis < SpaceDimension; ++axis)
      {
        region.SetIndex(axis, reference->GetLargestPossibleRegion().GetIndex(axis));
        region.SetSize(axis, reference->GetLargestPossibleRegion().GetSize(axis));
        spacing[axis] = reference->GetSpacing()[axis];
        origin[axis] = reference->GetOrigin()[axis];
        std::copy_n(reference->GetDirection()[axis], SpaceDimension, direction[axis]);
      }
      output.SetLargestPossibleRegion(region);
      output.SetSpacing(spacing);
      output.SetOrigin(origin);
      output.SetDirection(direction);
    }
  }

  void
  GenerateData() override
  {
    this->AllocateOutputs();
    this->RunOperation(
      [this](const clreg::Execution & execution)
      {
        const TSeries &   input = *this->GetInput();
        clreg::ImageGroup volumes{ SpaceDimension, {}, [&](std::size_t n) {
                                    return clreg::HeldImage{ clreg::VolumeOfSeries<clreg::ImageView>(input, n) };
                                  } };
        for (std::size_t n = 0; n < input.GetBufferedRegion().GetSize(SpaceDimension); ++n)
        {
          volumes.names.push_back("volume " + std::to_string(n));
        }
        const clreg::SeriesSettings settings{
          m_TransformKind,
          m_ReferenceVolume != -1 && GetReferenceImage() == nullptr ? std::optional<std::size_t>(m_ReferenceVolume)
                                                                    : std::nullopt,
          clreg::ViewOfAnyScalar(GetReferenceImage()),
          m_BValues,
          m_Interpolation,
          m_FitToPrevious ? std::optional(clreg::BackgroundOf(execution, volumes.read(0).view)) : std::nullopt,
          this->Progress(),
          m_FitToPrevious
        };
        if (GetReferenceImage() != nullptr && !settings.referenceImage)
        {
          throw clreg::InputError("the reference must be an itk::Image of scalars");
        }
        const clreg::SeriesReport report = clreg::CorrectSeries(
          execution, volumes, settings,
          [this](std::size_t n) { return clreg::VolumeOfSeries<clreg::OutputView>(*this->GetOutput(), n); });
        m_Motions = report.motions;
        return this->Keep(volumes, report);
      });
  }

private:
  clreg::TransformKind          m_TransformKind = clreg::TransformKind::Rigid;
  int                           m_ReferenceVolume = -1;
  bool                          m_FitToPrevious = false;
  clreg::Interpolation          m_Interpolation = clreg::Interpolation::Linear;
  std::vector<double>           m_BValues;
  std::vector<clreg::AffineMap> m_Motions;
};
} // namespace itk

#endif
