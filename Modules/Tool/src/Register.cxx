#include "Commands.h"
#include "ImageFile.h"
#include "Outputs.h"
#include "Terminal.h"
#include "TransformFile.h"
#include "clregDevices.h"
#include "clregErrors.h"

#include <chrono>
#include <fstream>
#include <future>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

namespace clreg
{
namespace
{
namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr const char * TransformName = "transform.h5";
constexpr const char * WarpedName = "warped.nii.gz";
constexpr const char * ReportName = "report.json";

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

struct Inputs
{
  std::map<std::string, Image> images; // By path.
  std::optional<Chain>         initial;

  RegistrationImage
  Side(const std::string & image, const std::string & mask) const
  {
    return { images.at(image).View(), mask.empty() ? std::nullopt : std::optional(images.at(mask).View()), image,
             mask };
  }
};

Inputs
ReadInputs(const RegisterOptions & options, int dimension)
{
  std::map<std::string, std::future<Image>> reads;
  for (const std::string & path : { options.fixed, options.moving, options.fixedMask, options.movingMask })
  {
    if (!path.empty() && reads.count(path) == 0)
    {
      reads[path] = std::async(std::launch::async, ReadImage, path, Channels::ToLuminance);
    }
  }
  Inputs inputs;
  for (auto & [path, read] : reads)
  {
    const Image & image = inputs.images[path] = read.get();
    if (image.dimension != dimension)
    {
      throw InputError(path + ": is " + std::to_string(image.dimension) + "-D, but " + options.fixed + " is " +
                       std::to_string(dimension) + "-D");
    }
  }
  if (!options.initial.empty())
  {
    inputs.initial = ReadTransforms({ options.initial }, dimension).chain;
  }
  return inputs;
}

Json
ReportOf(const RegisterOptions & options, const Execution & execution, const RegistrationReport & report)
{
  const auto kind = std::find_if(TransformKinds.begin(), TransformKinds.end(),
                                 [&](const auto & entry) { return entry.second == options.transform; });
  Json       stages = Json::array();
  for (const StageTime & stage : report.stages)
  {
    stages.push_back({ { "name", stage.name }, { "seconds", stage.seconds } });
  }
  return { { "format_version", 1 },
           { "fixed", options.fixed },
           { "moving", options.moving },
           { "transform", kind->first },
           { "backend", NameOf(report.backend.used) },
           { "device", report.backend.device },
           { "fallback_reason", report.backend.fallbackReason },
           { "threads", execution.threads },
           { "start", report.start },
           { "mutual_information", { { "before", report.similarityBefore }, { "after", report.similarityAfter } } },
           { "default_value", report.outside },
           { "stages", stages } };
}

void
PrintSummary(const RegistrationReport & report, const Json & seconds, const fs::path & folder)
{
  const BackendReport & backend = report.backend;
  std::cout << std::fixed << std::setprecision(3) << "Similarity  " << report.similarityBefore << " before, "
            << report.similarityAfter << " after (mutual information, nats)\n"
            << "Time        " << seconds["register"].get<double>() << " s to register, "
            << seconds["read"].get<double>() << " s to read, " << seconds["write"].get<double>() << " s to write\n"
            << "Backend     " << backend.used << (backend.device.empty() ? "" : " on " + backend.device)
            << (backend.fallbackReason.empty() ? "" : " (" + backend.fallbackReason + ")") << '\n'
            << "Results     " << TransformName << ", " << WarpedName << " and " << ReportName << " in "
            << folder.string() << '\n';
}
} // namespace

void
RunRegister(CommonOptions common, const RegisterOptions & options)
{
  Stopwatch   watch;
  Execution & execution = common.execution;
  execution.caller = "CLImageRegistrationFilter";
  std::vector<std::string> inputPaths = PathsOfTransforms({ options.initial });
  inputPaths.insert(inputPaths.end(), { options.fixed, options.moving, options.fixedMask, options.movingMask });
  for (const char * name : { TransformName, WarpedName, ReportName })
  {
    CheckOutput(fs::path(options.folder) / name, inputPaths);
  }

  Image             grid;
  Inputs            inputs;
  std::future<void> opening;
  WithMessagesHeld(
    [&]
    {
      grid = ReadImageHeader(options.fixed);
      if (execution.backend == Backend::OpenCL || RegistrationWantsDevice(grid.view.region.Count(), options.transform))
      {
        opening = std::async(std::launch::async, OpenDeviceEarly, execution);
      }
      inputs = ReadInputs(options, grid.dimension);
    });
  const RegistrationImage moving = inputs.Side(options.moving, options.movingMask);
  const Image             warped = grid.Blank(options.warp.type.value_or(moving.image.type));
  CheckOutside(options.warp, warped.view.type);
  Json seconds{ { "read", watch.Lap() } };

  RegistrationResult result;
  {
    const ProgressBar          bar(!common.quiet);
    const RegistrationSettings settings{ grid.dimension,
                                         options.transform,
                                         inputs.initial,
                                         options.warp.interpolation,
                                         options.warp.outside,
                                         [&bar](double share) { bar.Show(share); },
                                         {} };
    result = Register(execution, inputs.Side(options.fixed, options.fixedMask), moving, settings, warped.view);
  }
  seconds["register"] = watch.Lap();

  WriteTogether(options.folder,
                [&](const fs::path & scratch)
                {
                  WithMessagesHeld(
                    [&]
                    {
                      WriteTransform({ grid.dimension, result.transform }, scratch / TransformName, execution.threads);
                      WriteImage(warped, scratch / WarpedName, execution.threads);
                    });
                  Json report = ReportOf(options, execution, result.report);
                  seconds["write"] = watch.Lap();
                  report["seconds"] = seconds;
                  WriteText(scratch / ReportName, report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
                });
  if (!common.quiet)
  {
    PrintSummary(result.report, seconds, options.folder);
  }
}
} // namespace clreg
