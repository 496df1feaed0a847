#include "itkCLRegisterFactories.h"

#include "ITK/Factory.h"

#include <algorithm>

namespace itk
{
namespace
{
ObjectFactoryBase *
RegisteredFactory()
{
  const auto factories = ObjectFactoryBase::GetRegisteredFactories();
  const auto ours =
    std::find_if(factories.begin(), factories.end(),
                 [](ObjectFactoryBase * factory) { return dynamic_cast<clreg::DropInFactory *>(factory) != nullptr; });
  return ours != factories.end() ? *ours : nullptr;
}
} // namespace

void
CLRegisterFactories()
{
  if (RegisteredFactory() == nullptr)
  {
    const auto factory = clreg::DropInFactory::New();
    OverrideResamplers(*factory);
    OverrideFilters(*factory);
    OverrideFieldFilters(*factory);
    OverrideMetrics(*factory);
    OverrideWriters(*factory);
    ObjectFactoryBase::RegisterFactory(factory);
  }
}

void
CLUnRegisterFactories()
{
  if (ObjectFactoryBase * factory = RegisteredFactory())
  {
    ObjectFactoryBase::UnRegisterFactory(factory);
  }
}
} // namespace itk

/** For the plugin, which finds it by name. */
extern "C" void
clregRegisterFactories()
{
  itk::CLRegisterFactories();
}
