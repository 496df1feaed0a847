#include "Formats.h"

#include "clregErrors.h"
#include "itkBMPImageIOFactory.h"
#include "itkHDF5TransformIOFactory.h"
#include "itkJPEGImageIOFactory.h"
#include "itkMatlabTransformIOFactory.h"
#include "itkMetaImageIOFactory.h"
#include "itkNiftiImageIOFactory.h"
#include "itkNrrdImageIOFactory.h"
#include "itkPNGImageIOFactory.h"
#include "itkTIFFImageIOFactory.h"
#include "itkTxtTransformIOFactory.h"
#include "itkVTKImageIOFactory.h"

#include <cstring>
#include <filesystem>
#include <fstream>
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
CheckReadable(const std::string & path)
{
  if (!std::ifstream(path))
  {
    throw InputError(path + ": " + std::strerror(errno));
  }
  if (std::filesystem::is_directory(path))
  {
    throw InputError(path + ": is a folder, not a file");
  }
}

std::string
CauseOf(const itk::ExceptionObject & error)
{
  const std::string line = std::regex_replace(error.GetDescription(), std::regex(R"(\s+)"), " ");
  return std::regex_replace(line, std::regex(R"((itk::|ITK )ERROR: (\w+\(0x\w+\): )?| $)"), "");
}
} // namespace clreg
