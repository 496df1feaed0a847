#include "Workflow/PairRegistration.h"
#include "Compute/Text.h"
#include "IO/DicomSeries.h"
#include "IO/ElastixParameters.h"
#include "IO/Outputs.h"
#include "Pair/Export.h"
#include "Pair/PairFiles.h"
#include "Pair/PlanFile.h"
#include "Report/Report.h"
#include "Warping/Losses.h"
#include "clregDevices.h"
#include "clregErrors.h"

#include <chrono>
#include <set>

namespace clreg
{
namespace
{
namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr int MostGainFromThreads = 12; // Coarse levels and memory leave the rest of more threads idle.

double
SecondsSince(Clock::time_point start)
{
  return std::chrono::duration<double>(Clock::now() - start).count();
}

TransformKind
FreestModelOf(const Plan & plan)
{
  const auto deforms = [](const Stage & stage) { return stage.model == TransformKind::BSpline; };
  return std::any_of(plan.stages.begin(), plan.stages.end(), deforms) ? TransformKind::BSpline : TransformKind::Affine;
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
} // namespace

PairRegistration::PairRegistration(Context & context, RegisterOptions given)
  : options(std::move(given))
{
  const Clock::time_point start = Clock::now();
  if (options.fixedPoints.empty() != options.movingPoints.empty() ||
      options.fixedLabels.empty() != options.movingLabels.empty())
  {
    throw InputError("points and labels are scored in pairs, so each needs its partner in the other image");
  }
  if (options.fixedGuidePoints.empty() != options.movingGuidePoints.empty() ||
      options.fixedGuideLabels.empty() != options.movingGuideLabels.empty())
  {
    throw InputError("guiding points and labels each need their partner in the other image");
  }
  std::vector<std::string> named = options.ImagePaths();
  named.push_back(options.initial);
  for (const char * name : { TransformName, WarpedName })
  {
    context.CheckOutput(options.folder.empty() ? "" : (fs::path(options.folder) / name).string(), named);
  }
  if (!options.plan.empty())
  {
    const StoredPlan stored = ReadPlan(context, options.plan);
    options.settings.plan = stored.plan;
    options.warp = options.warp.Or(stored.output);
    options.settings.transform = FreestModelOf(stored.plan);
  }
  context.AroundFiles([&] { ReadImages(context); });
  std::tie(fixedPoints, movingPoints) = ReadPoints(context, options.fixedPoints, options.movingPoints);
  ReadGuidance(context);
  ReadMethod(context);
  m_Inputs = context.protectedFiles;
  if (!options.folder.empty())
  {
    CheckFolder(options.folder);
  }
  const PixelType type = options.warp.type.value_or(images.at(options.moving).view.type);
  CheckOutside(options.warp.outside.value_or(0), type);
  warped = images.at(options.fixed).Blank(type);
  if (const std::string loss = CheckImageFormat(WarpedName, warped); !loss.empty())
  {
    warnings.push_back(loss);
  }
  m_ReadSeconds = SecondsSince(start);
}

// The device opens while the files are read.
void
PairRegistration::ReadImages(Context & context)
{
  const bool        isFile = context.images.count(options.fixed) == 0 && !context.readShared;
  const Execution & execution = context.execution;
  const std::size_t voxels =
    isFile && options.parameters.empty() ? ReadImageHeader(options.fixed).view.region.Count() : 0;
  const bool wantsDevice = RegistrationWantsDevice(voxels, options.settings.transform);
  m_IsQuickerOnCPU = wantsDevice && context.endsProcess && execution.backend == Backend::Auto &&
                     execution.device.empty() && Environment("CLREG_DEVICE").empty() &&
                     !RegistrationWantsDevice(voxels / std::clamp(execution.threads, 1, MostGainFromThreads),
                                              options.settings.transform);
  if (execution.backend == Backend::OpenCL || (wantsDevice && !m_IsQuickerOnCPU))
  {
    m_Opening = std::async(std::launch::async, OpenDeviceEarly, execution);
  }
  std::vector<std::pair<std::string, std::future<Image>>> reads;
  for (const std::string & name : options.ImagePaths())
  {
    if (!name.empty() && images.emplace(name, Image()).second)
    {
      // Contours are drawn on their image's grid, and so wait for it.
      const bool isOfMoving =
        name == options.movingMask || name == options.movingLabels || name == options.movingGuideLabels;
      const bool mayBeContours =
        name != options.fixed && name != options.moving && context.images.count(name) == 0 && NamesDicom(name);
      const Image * grid = mayBeContours ? &images.at(isOfMoving ? options.moving : options.fixed) : nullptr;
      reads.emplace_back(name, std::async(mayBeContours ? std::launch::deferred : std::launch::async, &Context::Load,
                                          &context, name, Channels::ToLuminance, false, grid));
    }
  }
  bool areFlat = true;
  bool isAny2D = false;
  for (auto & [name, read] : reads)
  {
    const Image & image = images[name] = read.get();
    areFlat = areFlat && Flattened(image).dimension == 2;
    isAny2D = isAny2D || image.dimension == 2;
    warnings.insert(warnings.end(), image.warning.empty() ? 0 : 1, image.warning);
  }
  for (const auto & [name, read] : reads)
  {
    Image & image = images[name];
    image = areFlat && isAny2D ? Flattened(image) : image;
    CheckDimension(name, image, options.fixed, images.at(options.fixed));
  }
  options.settings.dimension = images.at(options.fixed).dimension;
}

void
PairRegistration::ReadMethod(Context & context)
{
  RegistrationSettings & settings = options.settings;
  if (!options.initial.empty())
  {
    const StoredTransform initial =
      context.ReadTransforms({ options.initial }, settings.dimension, { {}, {}, options.fixed, options.moving });
    settings.initial = initial.chain;
    warnings.insert(warnings.end(), initial.warnings.begin(), initial.warnings.end());
  }
  Plan &      plan = settings.plan;
  WarpOptions ofLastFile;
  for (const std::string & path : options.parameters)
  {
    context.Protect(path);
    const ElastixParameters parameters =
      ReadElastixParameters(ElastixFile(path), path, images.at(options.fixed), images.at(options.moving),
                            settings.initial || !plan.stages.empty());
    if (plan.stages.empty())
    {
      plan.start.method = settings.guidance.HasGuides() ? StartKind::Guides : parameters.start;
    }
    for (Term & term : plan.stages.emplace_back(parameters.stage).terms)
    {
      term.weight *= term.name == "diffusion" ? settings.smoothness : 1;
    }
    settings.transform = FreestModelOf(plan);
    warnings.insert(warnings.end(), parameters.warnings.begin(), parameters.warnings.end());
    ignoredKeys.emplace_back(path, parameters.ignoredKeys);
    ofLastFile = { parameters.interpolation, parameters.outside, parameters.type };
  }
  options.warp = options.warp.Or(ofLastFile);
  settings.interpolation = options.warp.interpolation.value_or(Interpolation::Linear);
  settings.outside = options.warp.outside;
  settings.keepsHistory = !options.skipsPage;
}

std::pair<std::vector<Vector>, std::vector<Vector>>
PairRegistration::ReadPoints(Context & context, const std::string & inFixed, const std::string & inMoving)
{
  if (inFixed.empty())
  {
    return {};
  }
  const auto read = [&](const std::string & name, const std::string & image)
  { return context.ReadPoints(name, options.settings.dimension, images.at(image).view.indexToWorld); };
  PointSet fixed = read(inFixed, options.fixed);
  PointSet moving = read(inMoving, options.moving);
  // A point that was not placed takes its partner with it, or else the rest would get the wrong ones.
  for (std::size_t n = 0; fixed.points.size() == moving.points.size() && n < fixed.points.size(); ++n)
  {
    fixed.points[n].isPlaced = moving.points[n].isPlaced = fixed.points[n].isPlaced && moving.points[n].isPlaced;
  }
  for (const std::string & warning :
       { fixed.warning, moving.warning, fixed.DropUnplaced(inFixed), moving.DropUnplaced(inMoving) })
  {
    warnings.insert(warnings.end(), warning.empty() ? 0 : 1, warning);
  }
  if (fixed.points.size() != moving.points.size())
  {
    throw InputError(inMoving + ": has " + std::to_string(moving.points.size()) + " points, but " + inFixed + " has " +
                     std::to_string(fixed.points.size()));
  }
  return { fixed.Places(), moving.Places() };
}

void
PairRegistration::ReadGuidance(Context & context)
{
  Guidance & guidance = options.settings.guidance;
  std::tie(guidance.fixedPoints, guidance.movingPoints) =
    ReadPoints(context, options.fixedGuidePoints, options.movingGuidePoints);
  const auto labels = [this](const std::string & name) {
    return name.empty() ? std::nullopt : std::optional(RegistrationImage{ images.at(name).View(), {}, name, {} });
  };
  guidance.fixedLabels = labels(options.fixedGuideLabels);
  guidance.movingLabels = labels(options.movingGuideLabels);
  guidance.rigidMask = labels(options.rigidMask);
  for (const ChannelFiles & files : options.channels)
  {
    Context inColour = context;
    inColour.readShared = {};
    inColour.onWarning = [this](const std::string & warning) { warnings.push_back(warning); };
    std::array pair{ inColour.ReadImage(files.fixed, Channels::Keep),
                     inColour.ReadImage(files.moving, Channels::Keep) };
    const auto side = [&](int n, const std::string & name)
    {
      context.Protect(name);
      CheckDimension(name, pair[n], options.fixed, images.at(options.fixed));
      const bool areColours = pair[0].kind == PixelKind::Colour && pair[1].kind == PixelKind::Colour;
      m_Channels.push_back(areColours ? pair[n]
                                      : Naming(name, [&] { return WithChannels(pair[n], Channels::ToLuminance); }));
      return RegistrationImage{ m_Channels.back().View(), {}, name, {} };
    };
    guidance.channels.push_back({ side(0, files.fixed), side(1, files.moving), files.weight });
  }
}

// What an earlier run left would describe the transform that this one replaces.
std::vector<std::string>
PairRegistration::CheckFolder(const std::string & folder) const
{
  std::vector<std::string> outdated = EarlierExports(fs::path(folder) / ReportName);
  outdated.emplace_back(PageName);
  for (const std::vector<std::string> & names :
       { { TransformName, WarpedName, ReportName }, outdated, ExportNames(*this, folder) })
  {
    for (const std::string & name : names)
    {
      CheckOutput(fs::path(folder) / name, m_Inputs);
    }
  }
  return outdated;
}

void
PairRegistration::Fit(Execution execution, const Setter<double> & onProgress)
{
  const Clock::time_point start = Clock::now();
  const auto              side = [this](const std::string & image, const std::string & mask) -> RegistrationImage
  {
    return { images.at(image).View(), mask.empty() ? std::nullopt : std::optional(images.at(mask).View()), image,
             mask };
  };
  execution.caller = "CLImageRegistrationFilter";
  execution.backend = m_IsQuickerOnCPU ? Backend::CPU : execution.backend;
  RegistrationSettings watched = options.settings;
  watched.onProgress = onProgress;
  Tell(onProgress, 0);
  result = Register(execution, side(options.fixed, options.fixedMask), side(options.moving, options.movingMask),
                    watched, warped.view);
  if (m_IsQuickerOnCPU)
  {
    result.report.backend.fallbackReason = "the CPU's threads finish before a GPU would be open";
  }
  const Image & moving = images.at(options.moving);
  const auto    exact = [&]
  {
    Image     doubles = warped.Blank(PixelType::Float64);
    Execution onHost = execution; // Some devices have no doubles.
    onHost.backend = Backend::CPU;
    Resample(onHost, moving.View(), result.transform, doubles.view, { options.settings.interpolation, true, {} });
    return doubles;
  };
  if (const std::string loss = RangeWarning(moving, warped.view.type, exact); !loss.empty())
  {
    warnings.push_back(WarpedName + (": " + loss));
  }
  Tell(onProgress, 1);
  m_FitSeconds = SecondsSince(start);
  m_FitThreads = execution.threads;
}

std::string
PairRegistration::Report(const Execution & execution) const
{
  Json report = ReportOf(execution, *this);
  report["threads"] = m_FitThreads;
  report["exported"] = Json::array();
  report["seconds"] = { { "read", m_ReadSeconds }, { "register", m_FitSeconds }, { "write", 0.0 } };
  return JsonText(report);
}

std::vector<PlanePictures>
PairRegistration::Planes(int threads) const
{
  return DrawPlanes(threads, images.at(options.fixed), images.at(options.moving), warped,
                    options.settings.initial.value_or(Chain()));
}

std::string
PairRegistration::Save(Context & context, const std::string & folder, bool hasPage, std::string & report) const
{
  const Clock::time_point        start = Clock::now();
  const int                      threads = context.execution.threads;
  const std::vector<std::string> outdated = CheckFolder(folder);
  // The pictures are drawn while the files are written, which takes one thread much of the time.
  std::future<Json> viewed =
    std::async(hasPage ? std::launch::async : std::launch::deferred, ViewerData, std::cref(*this), threads);
  Json                  fields = Json::parse(report);
  std::string           advice;
  std::set<std::string> written;
  const auto            write = [&](const fs::path & scratch)
  {
    advice = Export(context, *this, scratch, folder);
    fields["exported"] = NamesIn(scratch);
    WriteTransform({ warped.dimension, result.transform }, scratch / TransformName, threads);
    WriteImage(warped, scratch / WarpedName, threads);
    fields["seconds"]["write"] = SecondsSince(start);
    WriteText(scratch / ReportName, report = JsonText(fields));
    if (hasPage)
    {
      WriteText(scratch / PageName, ReportPage(fields, result.report.history, viewed.get()));
    }
    written = NamesIn(scratch);
  };
  WriteTogether(folder, [&](const fs::path & scratch) { context.AroundFiles([&] { write(scratch); }); });
  for (const std::string & name : outdated)
  {
    if (written.count(name) == 0)
    {
      fs::remove(fs::path(folder) / name);
    }
  }
  return advice;
}

void
SaveBareResult(const std::string &     folder,
               const StoredTransform & transform,
               const Image &           warped,
               const std::string &     report,
               int                     threads)
{
  std::vector<std::string> outdated = EarlierExports(fs::path(folder) / ReportName);
  outdated.emplace_back(PageName);
  WriteTogether(folder,
                [&](const fs::path & scratch)
                {
                  WriteTransform(transform, scratch / TransformName, threads);
                  WriteImage(warped, scratch / WarpedName, threads);
                  WriteText(scratch / ReportName, JsonText(Json::parse(report)));
                });
  std::for_each(outdated.begin(), outdated.end(),
                [&](const std::string & name) { fs::remove(fs::path(folder) / name); });
}
} // namespace clreg
