#include "itkV4.h"

#include "itkBSplineTransform.h"
#include "itkCLANTSNeighborhoodCorrelationImageToImageMetricv4.h"
#include "itkCLCorrelationImageToImageMetricv4.h"
#include "itkCLMattesMutualInformationImageToImageMetricv4.h"
#include "itkCLMeanSquaresImageToImageMetricv4.h"
#include "itkCLRegistrationParameterScalesFromPhysicalShift.h"
#include "itkGradientDescentOptimizerv4.h"
#include "itkImageRegistrationMethodv4.h"

template class itk::ImageToImageMetricv4<itk::Image<float, 2>, itk::Image<float, 2>>;
template class itk::ImageToImageMetricv4<itk::Image<float, 3>, itk::Image<float, 3>>;

namespace clreg::testing
{
namespace
{
template <typename TBase, typename TDropIn, typename TConfigure>
Reporting<TBase>
New(Backend backend, TConfigure && configure)
{
  if (backend == Backend::ITK)
  {
    const auto stock = TDropIn::Superclass::New();
    configure(*stock);
    return { stock, [] { return BackendReport{ Backend::ITK, {}, {} }; } };
  }
  const auto ours = TDropIn::New();
  ours->SetBackend(backend);
  configure(*ours);
  return { ours, [ours] {
            return BackendReport{ ours->GetBackendUsed(), ours->GetDeviceName(), ours->GetFallbackReason() };
          } };
}
} // namespace

template <unsigned int VDimension>
Reporting<V4Metric<VDimension>>
NewMetric(MetricKind kind, Backend backend, int bins)
{
  using Image = itk::Image<float, VDimension>;
  using Base = V4Metric<VDimension>;
  switch (kind)
  {
    case MetricKind::MeanSquares:
      return New<Base, itk::CLMeanSquaresImageToImageMetricv4<Image, Image>>(backend, [](auto &) {});
    case MetricKind::Correlation:
      return New<Base, itk::CLCorrelationImageToImageMetricv4<Image, Image>>(backend, [](auto &) {});
    case MetricKind::NeighborhoodCorrelation:
      return New<Base, itk::CLANTSNeighborhoodCorrelationImageToImageMetricv4<Image, Image>>(
        backend,
        [](auto & metric) {
          metric.SetRadius(itk::Size<VDimension>{ { 2, 1 } } + itk::Size<VDimension>::Filled(VDimension - 2));
        });
    default:
      return New<Base, itk::CLMattesMutualInformationImageToImageMetricv4<Image, Image>>(
        backend, [bins](auto & metric) { metric.SetNumberOfHistogramBins(bins); });
  }
}

template Reporting<V4Metric<2>>
NewMetric<2>(MetricKind, Backend, int);
template Reporting<V4Metric<3>>
NewMetric<3>(MetricKind, Backend, int);

Reporting<itk::OptimizerParameterScalesEstimator>
NewScalesEstimator(V4Metric<3> * metric, Backend backend)
{
  return New<itk::OptimizerParameterScalesEstimator, itk::CLRegistrationParameterScalesFromPhysicalShift<V4Metric<3>>>(
    backend, [metric](auto & estimator) { estimator.SetMetric(metric); });
}

void
RegisterWithV4(const itk::Image<float, 3> *   fixed,
               const itk::Image<float, 3> *   moving,
               V4Metric<3> *                  metric,
               itk::Transform<double, 3, 3> * transform,
               const V4Settings &             settings)
{
  using Method = itk::ImageRegistrationMethodv4<itk::Image<float, 3>, itk::Image<float, 3>>;
  const auto optimizer = itk::GradientDescentOptimizerv4::New();
  optimizer->SetNumberOfIterations(settings.iterations);
  optimizer->SetConvergenceWindowSize(settings.iterations + 1);
  optimizer->SetLearningRate(settings.learningRate);
  optimizer->SetScalesEstimator(settings.estimator);

  const auto method = Method::New();
  method->SetFixedImage(fixed);
  method->SetMovingImage(moving);
  method->SetMetric(metric);
  method->SetOptimizer(optimizer);
  method->SetInitialTransform(transform);
  if (settings.initial != nullptr)
  {
    method->SetMovingInitialTransform(settings.initial);
  }
  method->SetNumberOfLevels(1);
  method->SetSmoothingSigmasPerLevel(Method::SmoothingSigmasArrayType(1, 0.0));
  if (settings.sampling < 1)
  {
    method->SetMetricSamplingStrategy(Method::MetricSamplingStrategyEnum::RANDOM);
    method->SetMetricSamplingPercentage(settings.sampling);
    method->MetricSamplingReinitializeSeed(2026);
  }
  method->Update();
}
} // namespace clreg::testing

// Here for this library's optimisation: scoring a real pair takes millions of points through a dozen of them.
template class itk::BSplineTransform<double, 3, 3>;
template class itk::BSplineInterpolationWeightFunction<double, 3, 3>;
