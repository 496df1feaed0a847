#include "ITK/Formats.h"

#include "itkBMPImageIOFactory.h"
#include "itkHDF5TransformIOFactory.h"
#include "itkJPEGImageIOFactory.h"
#include "itkMatlabTransformIOFactory.h"
#include "itkMetaImageIOFactory.h"
#include "itkMultiThreaderBase.h"
#include "itkNiftiImageIOFactory.h"
#include "itkNrrdImageIOFactory.h"
#include "itkPNGImageIOFactory.h"
#include "itkTIFFImageIOFactory.h"
#include "itkTxtTransformIOFactory.h"
#include "itkVTKImageIOFactory.h"

#include <mutex>
#include <regex>

namespace clreg
{
namespace
{
template <typename... TFactories>
void
Register()
{
  (itk::ObjectFactoryBase::RegisterFactory(TFactories::New()), ...);
}
} // namespace

void
RegisterFormats()
{
  using namespace itk;
  static std::once_flag once;
  std::call_once(once, Register<NiftiImageIOFactory, MetaImageIOFactory, NrrdImageIOFactory, PNGImageIOFactory,
                                TIFFImageIOFactory, JPEGImageIOFactory, BMPImageIOFactory, VTKImageIOFactory,
                                HDF5TransformIOFactory, TxtTransformIOFactory, MatlabTransformIOFactory>);
}

void
CallITK(const std::function<void()> & work)
{
  RegisterFormats();
  try
  {
    work();
  }
  catch (const itk::ExceptionObject & error)
  {
    const std::string line = std::regex_replace(error.GetDescription(), std::regex(R"(\s+)"), " ");
    throw CodecError(std::regex_replace(line, std::regex(R"((itk::|ITK )ERROR: (\w+\(0x\w+\): )?| $)"), ""));
  }
}

int
DefaultThreads()
{
  return static_cast<int>(itk::MultiThreaderBase::GetGlobalDefaultNumberOfThreads());
}
} // namespace clreg
