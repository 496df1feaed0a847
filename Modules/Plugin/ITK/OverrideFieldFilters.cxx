#include "ITK/Factory.h"
#include "itkCLComposeDisplacementFieldsImageFilter.h"
#include "itkCLDemonsRegistrationFilter.h"
#include "itkCLDiffeomorphicDemonsRegistrationFilter.h"
#include "itkCLFastSymmetricForcesDemonsRegistrationFilter.h"
#include "itkCLInvertDisplacementFieldImageFilter.h"
#include "itkCLResampleImageFilter.h"
#include "itkCLWarpImageFilter.h"

namespace clreg
{
namespace
{
template <typename TImage, typename TField>
void
OverrideDemons(DropInFactory & factory)
{
  factory.Override<itk::CLDemonsRegistrationFilter<TImage, TImage, TField>,
                   itk::CLDiffeomorphicDemonsRegistrationFilter<TImage, TImage, TField>,
                   itk::CLFastSymmetricForcesDemonsRegistrationFilter<TImage, TImage, TField>,
                   itk::CLWarpImageFilter<TImage, TImage, TField>>();
}

template <typename Real, unsigned int VDimension>
void
OverrideFieldsOf(DropInFactory & factory)
{
  using Image = itk::Image<Real, VDimension>;
  using Field = itk::Image<itk::Vector<Real, VDimension>, VDimension>;
  factory.Override<itk::CLComposeDisplacementFieldsImageFilter<Field>, itk::CLInvertDisplacementFieldImageFilter<Field>,
                   itk::CLResampleImageFilter<Field, Field, Real>,
                   itk::CLWarpImageFilter<Image, Image, itk::VectorImage<double, VDimension>>>();
  OverrideDemons<Image, Field>(factory);
  if constexpr (std::is_same_v<Real, double>)
  {
    OverrideDemons<itk::Image<float, VDimension>, Field>(factory); // SimpleITK's fields are always doubles.
  }
}
} // namespace

void
OverrideFieldFilters(DropInFactory & factory)
{
  OverrideFieldsOf<float, 2>(factory);
  OverrideFieldsOf<float, 3>(factory);
  OverrideFieldsOf<double, 2>(factory);
  OverrideFieldsOf<double, 3>(factory);
}
} // namespace clreg
