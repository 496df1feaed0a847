#include "IO/Reading.h"

#include "Compute/Text.h"
#include "clregErrors.h"

#include <utility>

namespace clreg
{
namespace fs = std::filesystem;

namespace
{
thread_local std::string_view PathBeingRead;
}

ReadableName::ReadableName(const std::string & path)
  : m_Name(path)
{
  CheckReadable(path);
  if (WithLowerCaseExtension(path) != m_Name && !HasDataFile(path))
  {
    m_Name = m_Folder.emplace(fs::temp_directory_path()).path / WithLowerCaseExtension(m_Name.filename());
    fs::create_symlink(fs::absolute(path), m_Name);
  }
}

FileBeingRead::FileBeingRead(const std::string & path)
  : m_Outer(PathBeingRead)
{
  if (Environment(CrashedReads).find('\n' + path + '\n') != std::string::npos)
  {
    throw InputError(path + CrashedItsReader);
  }
  PathBeingRead = path;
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

} // namespace clreg
