#include "Bindings.h"
#include "IO/Outputs.h"
#include "Workflow/JobFiles.h"
#include "Workflow/Resume.h"
#include "Workflow/Stopwatch.h"
#include "Workflow/Summary.h"

namespace clreg::python
{
namespace
{
using Files = std::map<std::string, std::string>;

RegisterOptions
OptionsOf(const Files & files, const std::vector<std::string> & parameters, const std::string & folder, bool hasPage)
{
  RegisterOptions options;
  for (const auto & [key, member] : FileOptions)
  {
    options.*member = files.count(key) > 0 ? files.at(key) : "";
  }
  options.parameters = parameters;
  options.folder = folder;
  options.skipsPage = !hasPage;
  return options;
}

Files
FilesOf(const RegisterOptions & options)
{
  Files files;
  for (const auto & [key, member] : FileOptions)
  {
    if (!(options.*member).empty())
    {
      files[key] = options.*member;
    }
  }
  return files;
}

void
SetMethod(RegisterOptions &     options,
          const Name &          transform,
          const Name &          metric,
          const Name &          quality,
          double                smoothness,
          std::optional<double> gridSpacing)
{
  if (!options.parameters.empty() && (transform || metric || quality || gridSpacing))
  {
    throw InputError("parameters: cannot go with transform, metric, quality or grid_spacing");
  }
  RegistrationSettings & settings = options.settings;
  settings.transform = ChosenIfAny(TransformKinds, transform, "transform").value_or(settings.transform);
  settings.metric = ChosenIfAny(Metrics, metric, "metric").value_or(settings.metric);
  settings.quality = ChosenIfAny(Qualities, quality, "quality").value_or(settings.quality);
  settings.smoothness = smoothness;
  settings.gridSpacing = gridSpacing;
}

void
SetWarp(RegisterOptions & options, const Name & interpolation, std::optional<double> outside, const Name & type)
{
  options.warp = { ChosenIfAny(Interpolations, interpolation, "interpolation"), outside,
                   ChosenIfAny(PixelTypes, type, "type") };
}

struct Fitted
{
  std::vector<PlanePictures>
  Planes() const
  {
    const nb::gil_scoped_release release;
    return DrawPlanes(threads, fixed, moving, warped, initial, transform.chain);
  }

  int                          threads;
  Image                        fixed;
  Image                        moving;
  Image                        warped;
  Chain                        initial;
  StoredTransform              transform;
  std::vector<IterationReport> history;
  std::string                  report;
};

// The maps hold what the options' names stand for. Points that they lack are files.
Fitted
Fit(const Execution &                                  execution,
    const RegisterOptions &                            options,
    const std::map<std::string, Image> &               images,
    const std::optional<StoredTransform> &             initial,
    const std::map<std::string, std::vector<Vector>> & points,
    const std::optional<std::function<void(double)>> & onProgress)
{
  const Sources                     sources{ [&](const std::string & name) { return images.at(name); },
                         [&](const std::string &, int) { return initial.value_or(StoredTransform()); },
                         [&](const std::string & name, int dimension, const AffineMap & grid)
                         { return points.count(name) > 0 ? points.at(name) : ReadPointFile(name, dimension, grid); } };
  const Image &                     fixed = images.at(options.fixed);
  const RegisterJob                 job(options, fixed, sources);
  Fitted                            fitted{ execution.threads,
                 fixed,
                 images.at(options.moving),
                 job.BlankResult(options),
                 job.settings.initial.value_or(Chain()),
                 {},
                 {},
                 {} };
  const std::function<void(double)> progress = onProgress.value_or(nullptr);
  Interruptibly(execution,
                [&](const Execution & watched)
                {
                  Stopwatch                watch;
                  const RegistrationResult result = job.Run(watched, options, fitted.warped,
                                                            [&](double share) { progress ? progress(share) : void(); });
                  const double             seconds = watch.Lap();
                  Json                     report = ReportOf(watched, options, job, result);
                  report["exported"] = Json::array();
                  report["seconds"] = { { "read", 0.0 }, { "register", seconds }, { "write", 0.0 } };
                  fitted.transform = { fixed.dimension, result.transform };
                  fitted.history = result.report.history;
                  fitted.report = JsonText(report);
                });
  return fitted;
}

void
BindCohort(nb::module_ & module)
{
  nb::class_<CohortPair>(module, "Pair").def_ro("name", &CohortPair::name).def_ro("options", &CohortPair::options);
  module.def("read_manifest",
             [](const std::string & path, const RegisterOptions & shared)
             {
               const Manifest manifest = ReadManifest(path, shared);
               return std::pair(manifest.pairs, manifest.warning);
             });
  module.def("inputs_of", [](const RegisterOptions & options) { return JsonText(InputsOf(options)); });
  module.def("finished_report",
             [](const RegisterOptions & options, const std::string & inputs)
             {
               const std::optional<Json> report = FinishedReport(options, Json::parse(inputs));
               return report ? Name(JsonText(*report)) : Name();
             });
  module.def("write_summary",
             [](const std::string & folder, const std::vector<CohortPair> & pairs,
                const std::vector<std::pair<std::string, std::string>> & reportsAndErrors)
             {
               std::vector<PairOutcome> outcomes(reportsAndErrors.size());
               std::transform(reportsAndErrors.begin(), reportsAndErrors.end(), outcomes.begin(),
                              [](const auto & one) {
                                return PairOutcome{ Json::parse(one.first), one.second };
                              });
               WriteSummary(folder, pairs, outcomes);
             });
}
} // namespace

void
BindRegistration(nb::module_ & module)
{
  nb::class_<RegisterOptions>(module, "Options")
    .def(nb::new_(&OptionsOf))
    .def("set_method", SetMethod)
    .def("set_warp", SetWarp)
    .def("files", FilesOf)
    .def_ro("parameters", &RegisterOptions::parameters)
    .def_ro("folder", &RegisterOptions::folder);
  nb::class_<PlanePictures>(module, "Plane")
    .def_ro("aspect", &PlanePictures::aspect)
    .def_ro("fixed", &PlanePictures::fixed)
    .def_ro("before", &PlanePictures::before)
    .def_ro("after", &PlanePictures::after);
  nb::class_<Fitted>(module, "Fitted")
    .def_ro("warped", &Fitted::warped)
    .def_ro("transform", &Fitted::transform)
    .def_ro("report", &Fitted::report)
    .def("planes", &Fitted::Planes)
    .def("page", [](const Fitted & fitted, const std::string & report, const PictureCoder & coder)
         { return ReportPage(Json::parse(report), fitted.history, fitted.Planes(), coder); });
  module.def("register", Fit);
  module.def("write_together",
             [](const std::string & folder, const std::function<void(const std::string &)> & write)
             {
               WriteTogether(folder, [&](const std::filesystem::path & scratch)
                             { WatchingTheDisk([&] { write(scratch.string()); }); });
             });
  module.def("files_behind",
             [](const std::string & argument)
             {
               const std::vector<std::filesystem::path> files = FilesBehind(argument);
               return std::vector<std::string>(files.begin(), files.end());
             });
  module.def("earlier_exports", [](const std::string & report) { return EarlierExports(report); });
  BindCohort(module);
}
} // namespace clreg::python
