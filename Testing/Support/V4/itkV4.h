#ifndef itkV4_h
#define itkV4_h

#include "clregBackend.h"
#include "clregPairMetric.h"
#include "itkImageToImageMetricv4.h"
#include "itkOptimizerParameterScalesEstimator.h"

// ITK's v4 framework is slow to compile, so the tests and the benchmarks share one copy. Backend::ITK means the stock
// class.
namespace clreg::testing
{
template <unsigned int VDimension>
using V4Metric = itk::ImageToImageMetricv4<itk::Image<float, VDimension>, itk::Image<float, VDimension>>;

template <typename TObject>
struct Reporting
{
  typename TObject::Pointer      object;
  std::function<BackendReport()> report;
};

template <unsigned int VDimension>
Reporting<V4Metric<VDimension>>
NewMetric(MetricKind kind, Backend backend, int bins = 32);

Reporting<itk::OptimizerParameterScalesEstimator>
NewScalesEstimator(V4Metric<3> * metric, Backend backend);

struct V4Settings
{
  int                                      iterations = 50;
  double                                   sampling = 1;
  double                                   learningRate = 1; ///< Unless there is an estimator.
  itk::OptimizerParameterScalesEstimator * estimator = nullptr;
  const itk::Transform<double, 3, 3> *     initial = nullptr;
};

/** ImageRegistrationMethodv4 with gradient descent on one unsmoothed level. Fits `transform` in place. */
void
RegisterWithV4(const itk::Image<float, 3> *   fixed,
               const itk::Image<float, 3> *   moving,
               V4Metric<3> *                  metric,
               itk::Transform<double, 3, 3> * transform,
               const V4Settings &             settings);
} // namespace clreg::testing

extern template class itk::ImageToImageMetricv4<itk::Image<float, 2>, itk::Image<float, 2>>;
extern template class itk::ImageToImageMetricv4<itk::Image<float, 3>, itk::Image<float, 3>>;

#endif
