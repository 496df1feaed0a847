#include "ITK/Factory.h"
#include "itkCLDiscreteGaussianImageFilter.h"
#include "itkCLDisplacementFieldJacobianDeterminantFilter.h"
#include "itkCLHistogramMatchingImageFilter.h"
#include "itkCLImageToHistogramFilter.h"
#include "itkCLMultiResolutionPyramidImageFilter.h"
#include "itkCLN4BiasFieldCorrectionImageFilter.h"
#include "itkCLSmoothingRecursiveGaussianImageFilter.h"
#include "itkCLTransformToDisplacementFieldFilter.h"

namespace clreg
{
namespace
{
template <typename Real, unsigned int VDimension>
void
OverrideFor(DropInFactory & factory)
{
  using Image = itk::Image<Real, VDimension>;
  using Field = itk::Image<itk::Vector<Real, VDimension>, VDimension>;
  factory.Override<
    itk::CLDiscreteGaussianImageFilter<Image>, itk::CLSmoothingRecursiveGaussianImageFilter<Image>,
    itk::CLMultiResolutionPyramidImageFilter<Image, Image>, itk::CLTransformToDisplacementFieldFilter<Field>,
    itk::CLDisplacementFieldJacobianDeterminantFilter<Field, Real>, itk::CLHistogramMatchingImageFilter<Image, Image>,
    itk::Statistics::CLImageToHistogramFilter<Image>, itk::CLN4BiasFieldCorrectionImageFilter<Image>>();
  if constexpr (std::is_same_v<Real, float>)
  {
    factory.Override<itk::CLN4BiasFieldCorrectionImageFilter<Image, Image>>(); // ANTs reads masks as floats.
  }
}
} // namespace

void
OverrideFilters(DropInFactory & factory)
{
  OverrideFor<float, 2>(factory);
  OverrideFor<float, 3>(factory);
  OverrideFor<double, 2>(factory);
  OverrideFor<double, 3>(factory);
}
} // namespace clreg
