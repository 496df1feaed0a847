#pragma once

#include "itkObjectFactoryBase.h"
#include "itkVersion.h"

namespace clreg
{
/** An override matches on every template argument. The groups are compiled apart, since each is slow to. */
class DropInFactory : public itk::ObjectFactoryBase
{
public:
  using Pointer = itk::SmartPointer<DropInFactory>;
  itkFactorylessNewMacro(DropInFactory);

  const char *
  GetITKSourceVersion() const override
  {
    return ITK_SOURCE_VERSION;
  }

  const char *
  GetDescription() const override
  {
    return "CLRegistration's drop-ins";
  }

  template <typename... TDropIns>
  void
  Override()
  {
    (RegisterOverride(typeid(typename TDropIns::Superclass).name(), typeid(TDropIns).name(), "CLRegistration", true,
                      itk::CreateObjectFunction<TDropIns>::New()),
     ...);
  }
};

void
OverrideResamplers(DropInFactory & factory);
void
OverrideFilters(DropInFactory & factory);
void
OverrideFieldFilters(DropInFactory & factory);
void
OverrideWriters(DropInFactory & factory);
void
OverrideMetrics(DropInFactory & factory);
} // namespace clreg
