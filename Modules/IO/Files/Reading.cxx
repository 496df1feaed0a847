#include "IO/Reading.h"

#include "Compute/Text.h"
#include "clregErrors.h"

#include <thread>

namespace clreg
{
namespace
{
thread_local std::string_view PathBeingRead;
}

int
DefaultThreads()
{
  const std::string own = Environment("ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS");
  const long        asked = std::strtol((own.empty() ? Environment("NSLOTS") : own).c_str(), nullptr, 10);
  return static_cast<int>(std::clamp<long>(asked > 0 ? asked : std::thread::hardware_concurrency(), 1, 128));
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
