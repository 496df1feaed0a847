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
#include <random>
#include <regex>

namespace clreg
{
namespace fs = std::filesystem;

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
    m_Folder = fs::temp_directory_path() / ("clreg-" + std::to_string(std::random_device{}()));
    m_Name = m_Folder / WithLowerCaseExtension(m_Name.filename());
    fs::create_directory(m_Folder);
    fs::create_symlink(fs::absolute(path), m_Name);
  }
}

ReadableName::~ReadableName()
{
  if (!m_Folder.empty())
  {
    std::error_code ignored;
    fs::remove(m_Name, ignored);
    fs::remove(m_Folder, ignored);
  }
}

std::string
CauseOf(const itk::ExceptionObject & error)
{
  const std::string line = std::regex_replace(error.GetDescription(), std::regex(R"(\s+)"), " ");
  return std::regex_replace(line, std::regex(R"((itk::|ITK )ERROR: (\w+\(0x\w+\): )?| $)"), "");
}
} // namespace clreg
