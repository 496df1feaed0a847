#include "ITK/Factory.h"
#include "itkCLCorrelationImageToImageMetricv4.h"
#include "itkCLMattesMutualInformationImageToImageMetricv4.h"
#include "itkCLMeanSquaresImageToImageMetricv4.h"
#include "itkCLRegistrationParameterScalesFromPhysicalShift.h"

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

template <typename TImage>
void
OverrideFor(DropInFactory & factory)
{
  OverrideWithScales<itk::CLMattesMutualInformationImageToImageMetricv4<TImage, TImage>,
                     itk::CLMeanSquaresImageToImageMetricv4<TImage, TImage>,
                     itk::CLCorrelationImageToImageMetricv4<TImage, TImage>>(factory);
  factory.Override<itk::CLRegistrationParameterScalesFromPhysicalShift<itk::ImageToImageMetricv4<TImage, TImage>>>();
}
} // namespace

void
OverrideMetrics(DropInFactory & factory)
{
  OverrideFor<itk::Image<float, 2>>(factory);
  OverrideFor<itk::Image<float, 3>>(factory);
  OverrideFor<itk::Image<double, 3>>(factory); // antsRegistration
}
} // namespace clreg
