#include "clregBackend.h"

#include "Compute/Text.h"
#include "clregErrors.h"

#include <iostream>

namespace clreg
{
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
