#include "Export.h"
#include "Outputs.h"
#include "Report.h"
#include "Results.h"
#include "Terminal.h"
#include "TransformFile.h"
#include "clregDevices.h"

#include <chrono>
#include <future>
#include <iomanip>
#include <iostream>
#include <set>

namespace clreg
{
namespace
{
namespace fs = std::filesystem;

constexpr const char * TransformName = "transform.h5";
constexpr const char * WarpedName = "warped.nii.gz";
constexpr const char * ReportName = "report.json";
constexpr const char * PageName = "report.html";

class Stopwatch
{
public:
  double
  Lap()
  {
    const auto start = std::exchange(m_Start, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(m_Start - start).count();
  }

private:
  std::chrono::steady_clock::time_point m_Start = std::chrono::steady_clock::now();
};

void
CheckOutputs(const RegisterOptions & options, std::vector<std::string> inputs, const std::vector<std::string> & names)
{
  for (const std::vector<std::string> & paths :
       { options.ImagePaths(), options.parameters, { options.fixedPoints, options.movingPoints } })
  {
    inputs.insert(inputs.end(), paths.begin(), paths.end());
  }
  for (const std::string & name : names)
  {
    CheckOutput(fs::path(options.folder) / name, inputs);
  }
}

std::set<std::string>
NamesIn(const fs::path & folder)
{
  std::set<std::string> names;
  for (const fs::directory_entry & entry : fs::directory_iterator(folder))
  {
    names.insert(entry.path().filename().string());
  }
  return names;
}

void
PrintIgnoredKeys(const RegisterJob & job)
{
  for (const auto & [file, keys] : job.ignoredKeys)
  {
    for (const std::string & key : keys)
    {
      std::cerr << (&key == &keys.front() ? "clreg: " + file + ": ignoring " : ", ") << key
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
PrintSummary(const Json &            report,
             const BackendReport &   backend,
             const RegisterOptions & options,
             const std::string &     exported)
{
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
            << "Backend     " << backend.used << (backend.device.empty() ? "" : " on " + backend.device)
            << (backend.fallbackReason.empty() ? "" : " (" + backend.fallbackReason + ")") << '\n'
            << "Results     " << TransformName << ", " << WarpedName << " and "
            << (options.skipsPage ? ReportName : PageName) << " in " << options.folder << '\n'
            << (exported.empty() ? "" : "Exported    for " + exported + '\n');
}

RegistrationResult
Run(const CommonOptions & common, const RegisterOptions & options, const RegisterJob & job, const Image & warped)
{
  const ProgressBar    bar(!common.quiet);
  RegistrationSettings settings = job.settings;
  settings.onProgress = [&bar](double share) { bar.Show(share); };
  settings.keepsHistory = !options.skipsPage;
  return Register(common.execution, job.Side(options.fixed, options.fixedMask),
                  job.Side(options.moving, options.movingMask), settings, warped.view);
}
} // namespace

void
RunRegister(CommonOptions common, const RegisterOptions & options)
{
  Stopwatch   watch;
  Execution & execution = common.execution;
  execution.caller = "CLImageRegistrationFilter";
  CheckOutputs(options, PathsOfTransforms({ options.initial }), { TransformName, WarpedName, ReportName, PageName });

  Image                      grid;
  std::optional<RegisterJob> job;
  std::future<void>          opening;
  WithMessagesHeld(
    [&]
    {
      grid = ReadImageHeader(options.fixed);
      if (execution.backend == Backend::OpenCL ||
          (options.parameters.empty() && RegistrationWantsDevice(grid.view.region.Count(), options.settings.transform)))
      {
        opening = std::async(std::launch::async, OpenDeviceEarly, execution);
      }
      job.emplace(options, grid);
    });
  CheckOutputs(options, job->transformFiles, ExportNames(options, *job));

  // What an earlier run left would describe the transform that this one replaces.
  std::vector<std::string> outdated = EarlierExports(fs::path(options.folder) / ReportName);
  outdated.emplace_back(PageName);
  CheckOutputs(options, job->transformFiles, outdated);
  const Image & moving = job->images.at(options.moving);
  const Image   warped = grid.Blank(job->warp.type.value_or(moving.view.type));
  CheckOutside(job->warp, warped.view.type);
  Json seconds{ { "read", watch.Lap() } };

  const RegistrationResult result = Run(common, options, *job, warped);
  seconds["register"] = watch.Lap();

  // The pictures are drawn while the files are written, which takes one thread much of the time.
  std::future<std::vector<PlanePictures>> planes;
  if (!options.skipsPage)
  {
    planes = std::async(std::launch::async, DrawPlanes, execution.threads, job->images.at(options.fixed), moving,
                        warped, job->settings.initial.value_or(Chain()), result.transform);
  }
  Json                  report = ReportOf(execution, options, *job, result);
  std::string           exported;
  std::set<std::string> written;
  const auto            write = [&](const fs::path & scratch)
  {
    exported = options.exportFormat ? Export(execution, options, *job, result, warped, scratch) : "";
    report["exported"] = NamesIn(scratch);
    WriteTransform({ grid.dimension, result.transform }, scratch / TransformName, execution.threads);
    WriteImage(warped, scratch / WarpedName, execution.threads);
    seconds["write"] = watch.Lap();
    report["seconds"] = seconds;
    WriteText(scratch / ReportName, report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
    if (planes.valid())
    {
      WriteText(scratch / PageName, ReportPage(report, result.report.history, planes.get(), scratch));
    }
    written = NamesIn(scratch);
  };
  WriteTogether(options.folder, [&](const fs::path & scratch) { WithMessagesHeld([&] { write(scratch); }); });
  for (const std::string & name : outdated)
  {
    if (written.count(name) == 0)
    {
      fs::remove(fs::path(options.folder) / name);
    }
  }

  if (!common.quiet)
  {
    PrintIgnoredKeys(*job);
    PrintSummary(report, result.report.backend, options, exported);
  }
  for (const Json & warning : report["warnings"])
  {
    Warn(warning);
  }
}
} // namespace clreg
