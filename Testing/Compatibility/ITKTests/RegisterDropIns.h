#pragma once

#include "ITK/Factory.h"
#include "itkCLDemonsRegistrationFilter.h"
#include "itkCLDiffeomorphicDemonsRegistrationFilter.h"
#include "itkCLFastSymmetricForcesDemonsRegistrationFilter.h"
#include "itkCLRegisterFactories.h"
#include "itkTestDriverIncludeRequiredIOFactories.h"

/** The usual factory, and another for the bytes that ITK's tests of demons have as pixels. */
inline void
RegisterDropIns()
{
  using Image = itk::Image<unsigned char, 2>;
  using Field = itk::Image<itk::Vector<float, 2>, 2>;
  itk::CLRegisterFactories();
  const auto factory = clreg::DropInFactory::New();
  factory->Override<itk::CLDemonsRegistrationFilter<Image, Image, Field>,
                    itk::CLDiffeomorphicDemonsRegistrationFilter<Image, Image, Field>,
                    itk::CLFastSymmetricForcesDemonsRegistrationFilter<Image, Image, Field>>();
  itk::ObjectFactoryBase::RegisterFactory(factory);
}
