#include "Formats.h"

#include "Text.h"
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
ExtensionOf(const fs::path & path)
{
  const std::string last = Lowercase(path.extension().string());
  return last == ".gz" ? Lowercase(path.stem().extension().string()) + last : last;
}

fs::path
WithLowerCaseExtension(const fs::path & path)
{
  const std::string name = path.string();
  return name.substr(0, name.size() - ExtensionOf(path).size()) + ExtensionOf(path);
}

bool
HasDataFile(const fs::path & path)
{
  const std::string extension = ExtensionOf(path);
  return extension == ".hdr" || extension == ".img" || extension == ".img.gz" || extension == ".mhd" ||
         extension == ".nhdr";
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
