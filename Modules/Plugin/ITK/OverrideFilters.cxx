#include "ITK/Factory.h"
#include "itkCLDiscreteGaussianImageFilter.h"
#include "itkCLDisplacementFieldJacobianDeterminantFilter.h"
#include "itkCLHistogramMatchingImageFilter.h"
#include "itkCLImageToHistogramFilter.h"
#include "itkCLMultiResolutionPyramidImageFilter.h"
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
  factory
    .Override<itk::CLDiscreteGaussianImageFilter<Image>, itk::CLSmoothingRecursiveGaussianImageFilter<Image>,
              itk::CLMultiResolutionPyramidImageFilter<Image, Image>, itk::CLTransformToDisplacementFieldFilter<Field>,
              itk::CLDisplacementFieldJacobianDeterminantFilter<Field, Real>,
              itk::CLHistogramMatchingImageFilter<Image, Image>, itk::Statistics::CLImageToHistogramFilter<Image>>();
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
