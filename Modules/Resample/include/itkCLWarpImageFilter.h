// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLWarpImageFilter_h
#define itkCLWarpImageFilter_h

#include "itkCLFields.h"
#include "itkCLImageFilter.h"
#include "itkCLInterpolators.h"
#include "itkWarpImageFilter.h"

namespace itk
{
/** \class CLWarpImageFilter
 * \brief WarpImageFilter on a GPU, or on vectorised CPU code.
 *
 * It handles the images and interpolators that CLResampleImageFilter does, and a field of floats or doubles that covers
 * the output.
 *
 * \ingroup GeometricTransform
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TOutputImage, typename TDisplacementField>
class ITK_TEMPLATE_EXPORT CLWarpImageFilter
  : public CLImageFilter<WarpImageFilter<TInputImage, TOutputImage, TDisplacementField>>
{
public:
  itkCLClassMacro(CLWarpImageFilter);
  using Superclass = WarpImageFilter<TInputImage, TOutputImage, TDisplacementField>;

protected:
  CLWarpImageFilter() = default;
  ~CLWarpImageFilter() override = default;

  std::string
  TryToGenerateData() override
  {
    if constexpr (!clreg::ArePlainImages<TInputImage, TOutputImage>)
    {
      return clreg::NotPlainImages;
    }
    else if constexpr (!clreg::HasRealPixels<TDisplacementField>)
    {
      return clreg::NotRealFields;
    }
    else
    {
      const std::string refusal = clreg::RefusalOfField(*this->GetDisplacementField());
      return refusal.empty() ? TryToWarp(clreg::ViewOf(*this->GetDisplacementField())) : refusal;
    }
  }

private:
  std::string
  TryToWarp(const clreg::ImageView & field)
  {
    const auto * interpolator = this->GetInterpolator();
    auto settings = interpolator != nullptr ? clreg::SettingsOf(*interpolator, *this->GetInput()) : std::nullopt;
    if (!settings)
    {
      return interpolator != nullptr ? clreg::RefusalOfUnknown(*interpolator) : "there is no interpolator";
    }

    // Beyond its box the stock class extends the field, where a transform's is 0.
    const TOutputImage & output = *this->GetOutput();
    clreg::ImageView     requested = clreg::WholeGridOf(output);
    requested.region = clreg::RegionOf(output, output.GetRequestedRegion());
    const auto isInField = [&](int axis, double, double index)
    { return index > -0.499 && index < static_cast<double>(field.region.size[axis]) - 0.501; };
    if (!clreg::HoldsAtCorners(requested, field, isInField))
    {
      return "the output reaches beyond the field";
    }

    settings->rounds = false;
    settings->longestWholeAxis = std::max(clreg::LongestAxisOf(*this->GetInput()), clreg::LongestAxisOf(output));
    const auto warp =
      [&](const clreg::Execution & execution, const clreg::ImageView & input, const clreg::OutputView & warped)
    {
      clreg::ResampleExtras extras{ clreg::ComponentsOfPixel(this->GetEdgePaddingValue()) };
      if (static_cast<int>(extras.outsides.size()) != input.components)
      {
        extras.outsides.assign(input.components, {});
      }
      return clreg::Resample(execution, input, { clreg::DisplacementField{ field, {} } }, warped, *settings, extras);
    };
    return this->TryOperation(clreg::MostFilteredVoxels, warp);
  }
};
} // namespace itk

#endif
