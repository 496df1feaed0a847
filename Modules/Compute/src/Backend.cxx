#include "clregBackend.h"

#include "Compute/Text.h"
#include "clregErrors.h"

#include <fstream>
#include <iostream>

namespace clreg
{
namespace
{
// For `clreg run`. A line is one write, so those of several processes do not mix.
void
Record(const std::string & path, const std::string & caller, const BackendReport & report)
{
  std::string line =
    Joined({ caller, NameOf(report.used), report.device, report.fallbackReason.substr(0, 1000) }, "\t");
  std::replace(line.begin(), line.end(), '\n', ' ');
  thread_local std::ofstream file(path, std::ios::app);
  file << line << '\n' << std::flush;
}
} // namespace

const char *
NameOf(Backend backend)
{
  constexpr std::array names{ "auto", "opencl", "cpu", "itk" };
  return names.at(static_cast<std::size_t>(backend));
}

std::ostream &
operator<<(std::ostream & stream, Backend backend)
{
  return stream << NameOf(backend);
}

Backend
ParseBackend(const std::string & name, const std::string & origin)
{
  for (const Backend backend : { Backend::Auto, Backend::OpenCL, Backend::CPU })
  {
    if (Lowercase(name) == NameOf(backend))
    {
      return backend;
    }
  }
  throw InputError(origin + ": '" + name + "' is not auto, opencl or cpu");
}

Backend
DefaultBackend()
{
  const std::string name = Environment("CLREG_BACKEND");
  return name.empty() ? Backend::Auto : ParseBackend(name, "CLREG_BACKEND");
}

int
LogLevel()
{
  return static_cast<int>(std::strtol(Environment("CLREG_LOG").c_str(), nullptr, 10));
}

void
LogOperation(const std::string & caller, const BackendReport & report, const std::string & details)
{
  if (const std::string path = Environment("CLREG_RECORD"); !path.empty())
  {
    Record(path, caller, report);
  }
  if (LogLevel() < 1)
  {
    return;
  }
  std::string line = "clreg: " + caller + " " + NameOf(report.used);
  line += details.empty() ? "" : " " + details;
  line += report.device.empty() ? "" : " on " + report.device;
  line += report.fallbackReason.empty() ? "" : " (" + report.fallbackReason + ")";
  std::cerr << line + '\n';
}
} // namespace clreg
