// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLInterpolators_h
#define itkCLInterpolators_h

#include "clregResample.h"
#include "itkBSplineInterpolateImageFunction.h"
#include "itkConstantBoundaryCondition.h"
#include "itkDefaultConvertPixelTraits.h"
#include "itkLabelImageGaussianInterpolateImageFunction.h"
#include "itkLinearInterpolateImageFunction.h"
#include "itkNearestNeighborInterpolateImageFunction.h"
#include "itkWindowedSincInterpolateImageFunction.h"

#include <optional>

// Recognises stock interpolators by their exact type, since a subclass may compute anything.
namespace clreg
{
template <typename TImage, typename TCoordinate>
class InterpolatorReader
{
public:
  using Interpolator = itk::InterpolateImageFunction<TImage, TCoordinate>;

  InterpolatorReader(const Interpolator & interpolator, const TImage & image)
    : m_Interpolator(interpolator)
    , m_Image(image)
  {
  }

  std::optional<ResampleSettings>
  Read()
  {
    const bool isKnown =
      Is<itk::LinearInterpolateImageFunction<TImage, TCoordinate>>(Interpolation::Linear) ||
      Is<itk::NearestNeighborInterpolateImageFunction<TImage, TCoordinate>>(Interpolation::Nearest) || IsSinc<2>() ||
      IsSinc<3>() || IsSinc<4>() || IsSinc<5>() || IsSinc<6>();
    if constexpr (std::is_arithmetic_v<typename TImage::PixelType>)
    {
      if (!isKnown && (IsBSpline<double>() || IsBSpline<float>() || IsLabel()))
      {
        return m_Settings;
      }
    }
    return isKnown ? std::optional(m_Settings) : std::nullopt;
  }

private:
  template <typename TStock>
  bool
  Is(Interpolation interpolation)
  {
    m_Settings.interpolation = interpolation;
    return typeid(m_Interpolator) == typeid(TStock);
  }

  template <unsigned int VRadius, typename TWindow>
  bool
  IsSinc(SincWindow window)
  {
    using namespace itk;
    const bool isZeroBeyond = Is<
      WindowedSincInterpolateImageFunction<TImage, VRadius, TWindow, ConstantBoundaryCondition<TImage>, TCoordinate>>(
      Interpolation::Sinc);
    m_Settings.sinc = { window, VRadius, false, isZeroBeyond };
    return isZeroBeyond ||
           Is<WindowedSincInterpolateImageFunction<TImage, VRadius, TWindow, ZeroFluxNeumannBoundaryCondition<TImage>,
                                                   TCoordinate>>(Interpolation::Sinc);
  }

  template <unsigned int VRadius>
  bool
  IsSinc()
  {
    return IsSincIn<VRadius, double>() || IsSincIn<VRadius, TCoordinate>();
  }

  template <unsigned int VRadius, typename T>
  bool
  IsSincIn()
  {
    using namespace itk::Function;
    return IsSinc<VRadius, CosineWindowFunction<VRadius, T, T>>(SincWindow::Cosine) ||
           IsSinc<VRadius, HammingWindowFunction<VRadius, T, T>>(SincWindow::Hamming) ||
           IsSinc<VRadius, WelchWindowFunction<VRadius, T, T>>(SincWindow::Welch) ||
           IsSinc<VRadius, LanczosWindowFunction<VRadius, T, T>>(SincWindow::Lanczos) ||
           IsSinc<VRadius, BlackmanWindowFunction<VRadius, T, T>>(SincWindow::Blackman);
  }

  template <typename TCoefficient>
  bool
  IsBSpline()
  {
    using Stock = itk::BSplineInterpolateImageFunction<TImage, TCoordinate, TCoefficient>;
    if (!Is<Stock>(Interpolation::BSpline))
    {
      return false;
    }
    m_Settings.splineOrder = static_cast<int>(static_cast<const Stock &>(m_Interpolator).GetSplineOrder());
    m_Settings.interpolation = m_Settings.splineOrder == 0 ? Interpolation::Nearest : Interpolation::BSpline;
    return m_Settings.splineOrder <= 5;
  }

  bool
  IsLabel()
  {
    using Stock = itk::LabelImageGaussianInterpolateImageFunction<TImage, TCoordinate>;
    bool isKnown = Is<Stock>(Interpolation::Label);
    for (unsigned int axis = 0; isKnown && axis < TImage::ImageDimension; ++axis)
    {
      const auto & stock = static_cast<const Stock &>(m_Interpolator);
      const double sigma = m_Settings.label.sigmas[axis] = stock.GetSigma()[axis] / m_Image.GetSpacing()[axis];
      const double reach = m_Settings.label.reaches[axis] = sigma * stock.GetAlpha();
      isKnown = sigma > 0 && reach > 0 && reach <= LongestLabelReach;
    }
    return isKnown;
  }

  const Interpolator & m_Interpolator;
  const TImage &       m_Image;
  ResampleSettings     m_Settings;
};

/** Nothing for an interpolator that the core cannot stand in for. Only `image`'s spacing is read. */
template <typename TImage, typename TCoordinate>
std::optional<ResampleSettings>
SettingsOf(const itk::InterpolateImageFunction<TImage, TCoordinate> & interpolator, const TImage & image)
{
  return InterpolatorReader<TImage, TCoordinate>(interpolator, image).Read();
}

inline std::string
RefusalOfUnknown(const itk::Object & interpolator)
{
  return std::string("this ") + interpolator.GetNameOfClass() + " is not among the accelerated stock interpolators";
}

template <typename TPixel>
std::vector<PixelValue>
ComponentsOfPixel(const TPixel & pixel)
{
  using Traits = itk::DefaultConvertPixelTraits<TPixel>;
  std::vector<PixelValue> components(Traits::GetNumberOfComponents(pixel));
  for (std::size_t n = 0; n < components.size(); ++n)
  {
    components[n] = PixelValue::Of(Traits::GetNthComponent(static_cast<int>(n), pixel));
  }
  return components;
}
} // namespace clreg

#endif
