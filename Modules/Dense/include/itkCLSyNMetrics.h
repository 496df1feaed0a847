// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLSyNMetrics_h
#define itkCLSyNMetrics_h

#include "clregSyN.h"
#include "itkCLANTSNeighborhoodCorrelationImageToImageMetricv4.h"
#include "itkCLMattesMutualInformationImageToImageMetricv4.h"
#include "itkCLMeanSquaresImageToImageMetricv4.h"

// Translates SyN's metrics and masks for the core. Each function returns why not, if it cannot.
namespace clreg
{
/** A drop-in's stock class, if the metric is either. A subclass may compute anything. */
template <template <typename...> typename TDropIn, typename TMetric>
const auto *
AsStockMetric(const TMetric & metric)
{
  using DropIn = TDropIn<typename TMetric::FixedImageType, typename TMetric::MovingImageType,
                         typename TMetric::VirtualImageType, typename TMetric::MeasureType>;
  using Stock = typename DropIn::Superclass;
  return typeid(metric) == typeid(DropIn) || typeid(metric) == typeid(Stock) ? static_cast<const Stock *>(&metric)
                                                                             : nullptr;
}

/** Of an ImageToImageMetricv4. */
template <typename TMetric>
std::string
DescribeOnGrid(const TMetric & metric, GridMetric & described)
{
  const auto size = metric.GetVirtualRegion().GetSize();
  described.smoothsGradient = metric.GetUseMovingImageGradientFilter();
  if (metric.GetUseSampledPointSet() || !IsStockLinear(metric.GetFixedInterpolator()) ||
      metric.GetGradientSourceIncludesFixed())
  {
    return "a metric samples points, has another fixed interpolator than the linear one, or takes the fixed gradient";
  }
  if (described.smoothsGradient && *std::min_element(size.begin(), size.end()) < 4)
  {
    return "the level is too thin for the gradient filter";
  }
  std::string refusal;
  if (const auto * windows = AsStockMetric<itk::CLANTSNeighborhoodCorrelationImageToImageMetricv4>(metric))
  {
    described.kind = MetricKind::NeighborhoodCorrelation;
    refusal = DescribeRadius(*windows, described.windows);
  }
  else if (const auto * mattes = AsStockMetric<itk::CLMattesMutualInformationImageToImageMetricv4>(metric))
  {
    described.kind = MetricKind::Mattes;
    described.bins = static_cast<int>(mattes->GetNumberOfHistogramBins());
    refusal = mattes->GetNumberOfHistogramBins() > MostMetricBins ? "there are more than 1024 bins" : "";
  }
  else if (AsStockMetric<itk::CLMeanSquaresImageToImageMetricv4>(metric) == nullptr)
  {
    refusal =
      std::string("this ") + metric.GetNameOfClass() + " is not among the metrics that SyN keeps on the backend";
  }
  return refusal.empty() ? MetricReader<TMetric>::RefusalOfMovingSide(metric) : refusal;
}

/** Stock SyN reads a mask's image, and not where the object places it. */
template <unsigned int VDimension>
std::string
DescribeMaskImage(const itk::SpatialObject<VDimension> * object, Mask & view)
{
  const auto * mask = dynamic_cast<const itk::ImageMaskSpatialObject<VDimension> *>(object);
  if (mask == nullptr || mask->GetImage() == nullptr)
  {
    return object == nullptr ? "" : "a mask is not an ImageMaskSpatialObject with an image";
  }
  return RefusalOfImages(view.emplace(ViewOf(*mask->GetImage())), *mask->GetImage(), MostFilteredVoxels);
}
} // namespace clreg

#endif
