// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLMetricInputs_h
#define itkCLMetricInputs_h

#include "clregPairMetric.h"
#include "itkCLImageViews.h"
#include "itkImageMaskSpatialObject.h"
#include "itkImageToImageMetricv4.h"
#include "itkLinearInterpolateImageFunction.h"

// Translates between a v4 metric's objects and PairMetric's terms.
namespace clreg
{
template <typename TImage, typename TCoordinate>
bool
IsStockLinear(const itk::InterpolateImageFunction<TImage, TCoordinate> * interpolator)
{
  return interpolator != nullptr &&
         typeid(*interpolator) == typeid(itk::LinearInterpolateImageFunction<TImage, TCoordinate>);
}

/** Reads what an ImageToImageMetricv4 keeps protected. It is never made. */
template <typename TMetric>
struct MetricReader : TMetric
{
  /** Why the core cannot stand in for how the metric samples its moving image. Empty if it can. */
  static std::string
  RefusalOfMovingSide(const TMetric & metric)
  {
    constexpr bool hasStockTraits = std::is_same_v<
      typename TMetric::MetricTraits,
      itk::DefaultImageToImageMetricTraitsv4<typename TMetric::FixedImageType, typename TMetric::MovingImageType,
                                             typename TMetric::VirtualImageType, typename TMetric::MeasureType>>;
    if (!IsStockLinear(metric.GetMovingInterpolator()))
    {
      return "the moving interpolator is not the stock linear one";
    }
    if (!metric.GetGradientSourceIncludesMoving() || metric.GetUseFloatingPointCorrection())
    {
      return "the gradient source leaves out the moving image, or floating-point correction is on";
    }
    if (metric.GetUseMovingImageGradientFilter())
    {
      const bool isDefault =
        metric.GetMovingImageGradientFilter() == metric.*&MetricReader::m_DefaultMovingImageGradientFilter;
      return isDefault && hasStockTraits ? "" : "the moving gradient filter is not the default one";
    }
    const auto & calculator = metric.*&MetricReader::m_DefaultMovingImageGradientCalculator;
    const bool   isDefault = metric.GetMovingImageGradientCalculator() == calculator &&
                           calculator->GetUseImageDirection() && IsStockLinear(calculator->GetInterpolator());
    return isDefault && hasStockTraits ? "" : "the moving gradient calculator is not the default one";
  }
};

/** Of a neighbourhood correlation metric. Returns why not, if it cannot. */
template <typename TMetric>
std::string
DescribeRadius(const TMetric & metric, WindowSettings & windows)
{
  const auto radius = metric.GetRadius();
  if (*std::max_element(radius.begin(), radius.end()) > static_cast<itk::SizeValueType>(MostWindowRadius))
  {
    return "a window's radius is over " + std::to_string(MostWindowRadius);
  }
  std::copy_n(radius.begin(), std::min<std::size_t>(radius.size(), 3), windows.radius.begin());
  windows.epsilon = std::numeric_limits<typename TMetric::MeasureType>::epsilon();
  return {};
}

/** Returns why not, if it cannot. */
template <unsigned int VDimension>
std::string
DescribeMask(const itk::SpatialObject<VDimension> * object, MetricSetup & setup)
{
  using Mask = itk::ImageMaskSpatialObject<VDimension>;
  if (object == nullptr)
  {
    return {};
  }
  if (typeid(*object) != typeid(Mask) || static_cast<const Mask *>(object)->GetImage() == nullptr)
  {
    return "the moving mask is not an ImageMaskSpatialObject with an image";
  }
  const auto * mask = static_cast<const Mask *>(object);
  const auto * image = mask->GetImage();
  const auto & placement = *object->GetObjectToWorldTransform();
  AffineMap    toWorld;
  for (unsigned int row = 0; row < VDimension; ++row)
  {
    std::copy_n(placement.GetMatrix()[row], VDimension, toWorld.rows[row].begin());
    toWorld.rows[row][3] = placement.GetOffset()[row];
  }
  setup.movingMask = { GridOf<VDimension>(*image), [mask, image](std::size_t n)
                       {
                         typename Mask::PointType point;
                         image->TransformIndexToPhysicalPoint(image->ComputeIndex(static_cast<itk::OffsetValueType>(n)),
                                                              point);
                         return mask->IsInsideInObjectSpace(point);
                       } };
  setup.movingMask->grid.indexToWorld = toWorld * setup.movingMask->grid.indexToWorld;
  return {};
}

/** Asks a copy whose coefficients are all large, since stock ITK's rounding decides on the faces of the domain. */
template <typename T, unsigned int VDimension>
SplineTest
SplineTestOf(const itk::Transform<T, VDimension, VDimension> & spline)
{
  using Transform = itk::Transform<T, VDimension, VDimension>;
  const itk::LightObject::Pointer    another = spline.CreateAnother();
  const typename Transform::Pointer  copy = dynamic_cast<Transform *>(another.GetPointer());
  typename Transform::ParametersType coefficients(spline.GetNumberOfParameters());
  coefficients.Fill(1e6);
  copy->SetFixedParameters(spline.GetFixedParameters());
  copy->SetParametersByValue(coefficients);
  return [copy](const Vector & at)
  {
    typename Transform::InputPointType point;
    std::transform(at.begin(), at.begin() + VDimension, point.begin(), [](double x) { return static_cast<T>(x); });
    return copy->TransformPoint(point) != point;
  };
}

/** A linear transform's Jacobian by its parameters is itself linear in the point, so a few points give all of it. */
template <typename T, unsigned int VDimension, typename TDerivative>
void
AddLinearDerivative(const itk::Transform<T, VDimension, VDimension> & transform,
                    const MetricResult &                              result,
                    TDerivative &                                     derivative)
{
  using Transform = itk::Transform<T, VDimension, VDimension>;
  constexpr double reach = 1024; // Far, so that float transforms lose little in the differences.
  const auto       jacobianAt = [&](unsigned int along)
  {
    typename Transform::InputPointType point;
    for (unsigned int axis = 0; axis < VDimension; ++axis)
    {
      point[axis] = static_cast<T>(result.centre[axis] + (axis == along ? reach : 0));
    }
    typename Transform::JacobianType jacobian(VDimension, derivative.size());
    typename Transform::JacobianType scratch;
    transform.ComputeJacobianWithRespectToParametersCachedTemporaries(point, jacobian, scratch);
    return jacobian;
  };
  const auto atCentre = jacobianAt(VDimension);
  for (unsigned int along = 0; along <= VDimension; ++along)
  {
    const auto away = jacobianAt(along);
    for (unsigned int parameter = 0; parameter < derivative.size(); ++parameter)
    {
      for (unsigned int row = 0; row < VDimension; ++row)
      {
        const auto & moments = result.moments.rows[row];
        const double centre = atCentre(row, parameter);
        derivative[parameter] +=
          along < VDimension ? moments[along] * (away(row, parameter) - centre) / reach : moments[3] * centre;
      }
    }
  }
}
} // namespace clreg

#endif
