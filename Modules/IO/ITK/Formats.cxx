#include "IO/Formats.h"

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

#include <filesystem>
#include <mutex>
#include <regex>
#include <utility>

namespace clreg
{
namespace fs = std::filesystem;

namespace
{
thread_local std::string_view PathBeingRead;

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

ReadableName::ReadableName(const std::string & path)
  : m_Name(path)
{
  CheckReadable(path);
  const bool isShadowed = ExtensionOf(path) == ".nii.gz" && fs::exists(fs::path(path).replace_extension());
  if (isShadowed || (WithLowerCaseExtension(path) != m_Name && !HasDataFile(path)))
  {
    m_Name = m_Folder.emplace(fs::temp_directory_path()).path / WithLowerCaseExtension(m_Name.filename());
    fs::create_symlink(fs::absolute(path), m_Name);
  }
}

FileBeingRead::FileBeingRead(const std::string & path)
  : m_Outer(std::exchange(PathBeingRead, path))
{
}

FileBeingRead::~FileBeingRead()
{
  PathBeingRead = m_Outer;
}

std::string_view
FileBeingRead::OnThisThread()
{
  return PathBeingRead;
}

std::string
CauseOf(const itk::ExceptionObject & error)
{
  const std::string line = std::regex_replace(error.GetDescription(), std::regex(R"(\s+)"), " ");
  return std::regex_replace(line, std::regex(R"((itk::|ITK )ERROR: (\w+\(0x\w+\): )?| $)"), "");
}
} // namespace clreg
