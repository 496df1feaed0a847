#include "Commands.h"
#include "RegisterPair.h"
#include "Results.h"
#include "Terminal.h"

#include <iomanip>
#include <iostream>

namespace clreg
{
namespace
{
void
PrintIgnoredKeys(const Json & report)
{
  const Json ignored = report.value("ignored_keys", Json::object());
  for (const auto & [file, keys] : ignored.items())
  {
    for (const Json & key : keys)
    {
      std::cerr << (&key == &keys.front() ? "clreg: " + file + ": ignoring " : ", ") << key.get<std::string>()
                << (&key == &keys.back() ? "\n" : "");
    }
  }
}

void
PrintChange(const char * title, const Json & before, const Json & after, const char * unit)
{
  std::cout << title << before.get<double>() << " before, " << after.get<double>() << " after (" << unit << ")\n";
}

void
PrintSummary(const Json & report, const RegisterOptions & options, const std::string & exported)
{
  const std::string device = report["device"];
  const std::string reason = report["fallback_reason"];
  std::cout << std::fixed << std::setprecision(3);
  PrintChange("Similarity  ", report["mutual_information"]["before"], report["mutual_information"]["after"],
              "mutual information, nats");
  if (const auto errors = report.find("landmark_error"); errors != report.end())
  {
    PrintChange("Landmarks   ", (*errors)["before"]["mean"], (*errors)["after"]["mean"], "mean error, mm");
  }
  if (const auto dice = report.find("dice"); dice != report.end())
  {
    PrintChange("Labels      ", (*dice)["before"], (*dice)["after"], "mean Dice");
  }
  const Json & seconds = report["seconds"];
  std::cout << "Time        " << seconds["register"].get<double>() << " s to register, "
            << seconds["read"].get<double>() << " s to read, " << seconds["write"].get<double>() << " s to write\n"
            << "Backend     " << report["backend"].get<std::string>() << (device.empty() ? "" : " on " + device)
            << (reason.empty() ? "" : " (" + reason + ")") << '\n'
            << "Results     " << TransformName << ", " << WarpedName << " and "
            << (options.skipsPage ? ReportName : PageName) << " in " << options.folder << '\n'
            << (exported.empty() ? "" : "Exported    for " + exported + '\n');
}
} // namespace

void
RunRegister(const CommonOptions & common, const RegisterOptions & options)
{
  const auto showingProgress = [&common](const Fit & fit)
  {
    const ProgressBar bar(!common.quiet);
    return fit(common.execution, [&bar](double share) { bar.Show(share); });
  };
  const auto readImage = [](const std::string & path) { return ReadImage(path, Channels::ToLuminance); };
  const auto [report, exportAdvice] =
    RegisterPair(common.execution, options, { ReadImageHeader, readImage, WithMessagesHeld, showingProgress });
  if (!common.quiet)
  {
    PrintIgnoredKeys(report);
    PrintSummary(report, options, exportAdvice);
  }
  for (const Json & warning : report["warnings"])
  {
    Warn(warning);
  }
}
} // namespace clreg
