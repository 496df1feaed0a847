#include "ITK/Factory.h"
#include "itkCLCorrelationImageToImageMetricv4.h"
#include "itkCLRegistrationParameterScalesFromPhysicalShift.h"
#include "itkCLSyNImageRegistrationMethod.h"

namespace clreg
{
namespace
{
template <typename... TMetrics>
void
OverrideWithScales(DropInFactory & factory)
{
  factory
    .Override<TMetrics..., itk::CLRegistrationParameterScalesFromPhysicalShift<typename TMetrics::Superclass>...>();
}

template <typename TPixel, unsigned int VDimension, typename Real>
void
OverrideMetricsOf(DropInFactory & factory)
{
  using Image = itk::Image<TPixel, VDimension>;
  OverrideWithScales<itk::CLMattesMutualInformationImageToImageMetricv4<Image, Image, Image, Real>,
                     itk::CLMeanSquaresImageToImageMetricv4<Image, Image, Image, Real>,
                     itk::CLCorrelationImageToImageMetricv4<Image, Image, Image, Real>,
                     itk::CLANTSNeighborhoodCorrelationImageToImageMetricv4<Image, Image, Image, Real>>(factory);
  factory
    .Override<itk::CLRegistrationParameterScalesFromPhysicalShift<itk::ImageToImageMetricv4<Image, Image, Image, Real>>,
              itk::CLSyNImageRegistrationMethod<Image, Image, itk::DisplacementFieldTransform<Real, VDimension>>>();
}

template <unsigned int VDimension>
void
OverrideMetricsIn(DropInFactory & factory)
{
  OverrideMetricsOf<float, VDimension, double>(factory);
  OverrideMetricsOf<double, VDimension, double>(factory);
  OverrideMetricsOf<float, VDimension, float>(factory); // antsRegistration --float
}
} // namespace

void
OverrideMetrics(DropInFactory & factory)
{
  OverrideMetricsIn<2>(factory);
  OverrideMetricsIn<3>(factory);
}
} // namespace clreg
