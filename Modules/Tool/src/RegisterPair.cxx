#include "RegisterPair.h"

#include "Export.h"
#include "IO/Outputs.h"
#include "Workflow/JobFiles.h"
#include "Workflow/Stopwatch.h"
#include "clregDevices.h"
#include "itksys/Base64.h"

#include <fstream>
#include <future>
#include <set>

namespace clreg
{
namespace
{
namespace fs = std::filesystem;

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

std::string
CodedPicture(const Image & picture, const fs::path & scratch)
{
  const fs::path file = scratch / "picture.png";
  WriteImage(picture, file, 1);
  std::ifstream                    stream(file, std::ios::binary);
  const std::vector<unsigned char> bytes(std::istreambuf_iterator<char>(stream), {});
  fs::remove(file);
  std::vector<unsigned char> encoded(2 * bytes.size() + 4);
  encoded.resize(itksysBase64_Encode(bytes.data(), bytes.size(), encoded.data(), 0));
  return { encoded.begin(), encoded.end() };
}

// The device opens while the files are read.
RegisterJob
ReadJob(const Execution &       execution,
        const RegisterOptions & options,
        const PairContext &     context,
        std::future<void> &     opening)
{
  const Sources                sources{ context.readImage,
                         [](const std::string & path, int dimension) { return ReadTransforms({ path }, dimension); } };
  std::unique_ptr<RegisterJob> job;
  context.aroundFiles(
    [&]
    {
      const Image grid = context.readGrid(options.fixed);
      if (execution.backend == Backend::OpenCL ||
          (options.parameters.empty() && RegistrationWantsDevice(grid.view.region.Count(), options.settings.transform)))
      {
        opening = std::async(std::launch::async, OpenDeviceEarly, execution);
      }
      job = std::make_unique<RegisterJob>(options, grid, sources);
    });
  return std::move(*job);
}
} // namespace

SavedPair
RegisterPair(const Execution & execution, const RegisterOptions & options, const PairContext & context)
{
  Stopwatch watch;
  CheckOutputs(options, PathsOfTransforms({ options.initial }), { TransformName, WarpedName, ReportName, PageName });
  std::future<void> opening;
  const RegisterJob job = ReadJob(execution, options, context, opening);
  CheckOutputs(options, job.transformFiles, ExportNames(options, job));

  // What an earlier run left would describe the transform that this one replaces.
  std::vector<std::string> outdated = EarlierExports(fs::path(options.folder) / ReportName);
  outdated.emplace_back(PageName);
  CheckOutputs(options, job.transformFiles, outdated);
  const Image warped = job.BlankResult(options);
  Json        seconds{ { "read", watch.Lap() } };

  int                      fitThreads = 0;
  const RegistrationResult result = context.aroundFit(
    [&](const Execution & granted, const std::function<void(double)> & onProgress)
    {
      watch.Lap(); // Waiting for a device is not this pair's time.
      fitThreads = granted.threads;
      return job.Run(granted, options, warped, onProgress);
    });
  seconds["register"] = watch.Lap();

  // The pictures are drawn while the files are written, which takes one thread much of the time.
  std::future<std::vector<PlanePictures>> planes;
  if (!options.skipsPage)
  {
    planes =
      std::async(std::launch::async, DrawPlanes, execution.threads, job.images.at(options.fixed),
                 job.images.at(options.moving), warped, job.settings.initial.value_or(Chain()), result.transform);
  }
  SavedPair             saved{ ReportOf(execution, options, job, result), {} };
  Json &                report = saved.report;
  std::set<std::string> written;
  const auto            write = [&](const fs::path & scratch)
  {
    Execution exporting = execution;
    exporting.caller = "CLImageRegistrationFilter";
    saved.exportAdvice = options.exportFormat ? Export(exporting, options, job, result, warped, scratch) : "";
    report["threads"] = fitThreads;
    report["exported"] = NamesIn(scratch);
    WriteTransform({ warped.dimension, result.transform }, scratch / TransformName, execution.threads);
    WriteImage(warped, scratch / WarpedName, execution.threads);
    seconds["write"] = watch.Lap();
    report["seconds"] = seconds;
    report.update(context.moreFields);
    WriteText(scratch / ReportName, JsonText(report));
    if (planes.valid())
    {
      const auto coder = [&scratch](const Image & picture) { return CodedPicture(picture, scratch); };
      WriteText(scratch / PageName, ReportPage(report, result.report.history, planes.get(), coder));
    }
    written = NamesIn(scratch);
  };
  WriteTogether(options.folder, [&](const fs::path & scratch) { context.aroundFiles([&] { write(scratch); }); });
  for (const std::string & name : outdated)
  {
    if (written.count(name) == 0)
    {
      fs::remove(fs::path(options.folder) / name);
    }
  }
  return saved;
}
} // namespace clreg
