#include "Bindings.h"
#include "Compute/Text.h"
#include "Workflow/Cohort.h"
#include "Workflow/Commands.h"
#include "Workflow/Defaults.h"
#include "Workflow/PairRegistration.h"

#include <mutex>
#include <nanobind/stl/map.h>

namespace clreg::python
{
namespace
{
Context
ContextFor(const nb::dict & where)
{
  ExecutionOptions options;
  SetOptions(options.Options(), where);
  Context context;
  context.execution = options.Resolved();
  context.spacing = options.spacing;
  context.overwrites = options.overwrites;
  context.keepsResults = true;
  return context;
}

std::vector<nb::str>
WarningsOf(const Context & context)
{
  std::vector<nb::str> warnings;
  std::transform(context.warnings.begin(), context.warnings.end(), std::back_inserter(warnings), Legible);
  return warnings;
}

std::vector<nb::str>
Run(Context &                             context,
    const std::string &                   name,
    const nb::dict &                      values,
    const std::optional<Setter<double>> & onProgress)
{
  const std::vector<Command> all = Commands();
  const Command &            command =
    *std::find_if(all.begin(), all.end(), [&name](const Command & one) { return one.name == name; });
  SetOptions(command.options, values);
  context.onProgress = onProgress.value_or(nullptr);
  Interruptibly(context, [&] { command.run(context); });
  context.onProgress = {};
  return WarningsOf(context);
}

RegisterOptions
PairOptionsOf(const nb::dict & values)
{
  RegisterOptions options;
  SetOptions(PairOptions(options), values);
  return options;
}

// The options that differ from those of the whole cohort, or whose paths were made absolute.
nb::dict
FilesOf(const CohortPair & pair)
{
  nb::dict files;
  for (const FileOption & file : FileOptions)
  {
    if (file.help != nullptr)
    {
      files[file.key] = pair.options.*file.member;
    }
  }
  const RegisterOptions & options = pair.options;
  const auto              both = [](const std::string & fixed, const std::string & moving) {
    return WordGroups((fixed + moving).empty() ? 0 : 1, { fixed, moving });
  };
  files["guide_points"] = both(options.fixedGuidePoints, options.movingGuidePoints);
  files["guide_labels"] = both(options.fixedGuideLabels, options.movingGuideLabels);
  WordGroups channels;
  for (const auto & [fixed, moving, weight] : options.channels)
  {
    channels.push_back({ fixed, moving, nb::cast<std::string>(nb::repr(nb::cast(weight))) });
  }
  files["channel"] = channels;
  files["parameters"] = pair.options.parameters;
  files["plan"] = pair.options.plan;
  files["output"] = pair.options.folder;
  return files;
}

// A worker's pairs mostly share one. `run` tells batches apart, between which the file may change.
Image
LastFixedImage(const std::string & path, const std::string & run)
{
  static std::mutex                    mutex;
  static std::pair<std::string, Image> last;
  const std::scoped_lock               lock(mutex);
  if (last.first != run + path)
  {
    last = { run + path, ReadImage(path, Channels::ToFitted) };
  }
  return last.second;
}

void
BindContext(nb::module_ & module)
{
  nb::class_<Context>(module, "Context")
    .def(nb::new_(&ContextFor))
    .def("add_image",
         [](Context & context, const std::string & name, const Image & image) { context.images[name] = image; })
    .def("add_transform", [](Context & context, const std::string & name, const StoredTransform & one)
         { context.transforms[name] = one; })
    .def("add_series", [](Context & context, const std::string & name, const std::vector<StoredTransform> & all)
         { context.seriesOfTransforms[name] = all; })
    .def("add_rows",
         [](Context & context, const std::string & name, const Rows & rows) { context.points[name] = rows; })
    .def("add_text",
         [](Context & context, const std::string & name, const std::string & text) { context.texts[name] = text; })
    .def(
      "read_image", [](Context & context, const std::string & name) { return context.ReadImage(name); }, Unlocked())
    .def(
      "read_grid", [](const Context & context, const std::string & name) { return Context(context).ReadGrid(name); },
      Unlocked())
    .def(
      "read_transforms",
      [](Context & context, const std::vector<std::string> & names, int dimension)
      { return context.ReadTransforms(names, dimension); },
      Unlocked())
    .def(
      "read_series",
      [](Context & context, const std::string & name) { return context.ReadImage(name, Channels::Keep, true); },
      Unlocked())
    .def("protect", &Context::Protect)
    .def(
      "save_image",
      [](Context & context, const Image & image, const std::string & path)
      {
        context.Make(image, path);
        context.Save();
      },
      Unlocked())
    .def("run", Run, nb::arg("command"), nb::arg("options"), nb::arg("progress").none())
    .def_rw("bases", &Context::bases)
    .def_rw("overwrites", &Context::overwrites)
    .def_ro("has_failed_verdict", &Context::hasFailedVerdict)
    .def_prop_ro("warnings", WarningsOf)
    .def_ro("images", &Context::madeImages, nb::rv_policy::copy)
    .def_ro("rows", &Context::madeRows)
    .def_ro("columns", &Context::madeColumns)
    .def_ro("transforms", &Context::madeTransforms, nb::rv_policy::copy)
    .def_ro("registration", &Context::madeRegistration)
    .def_ro("report", &Context::madeReport);
}
} // namespace

void
BindWorkflow(nb::module_ & module)
{
  nb::class_<PlanePictures>(module, "Plane")
    .def(nb::new_(
      [](double aspect, const Image & fixed, const Image & before, const Image & after) {
        return PlanePictures{ {}, aspect, fixed, before, after };
      }))
    .def_ro("aspect", &PlanePictures::aspect)
    .def_ro("fixed", &PlanePictures::fixed)
    .def_ro("before", &PlanePictures::before)
    .def_ro("after", &PlanePictures::after);
  nb::class_<PairRegistration>(module, "Registration")
    .def_ro("warped", &PairRegistration::warped)
    .def_prop_ro("is_good", [](const PairRegistration & pair) { return pair.result.report.verdict == Verdict::Good; })
    .def_prop_ro("moving", [](const PairRegistration & pair) { return pair.images.at(pair.options.moving); })
    .def_prop_ro("transform",
                 [](const PairRegistration & pair) {
                   return StoredTransform{ pair.warped.dimension, pair.result.transform };
                 })
    .def(
      "planes",
      [](const PairRegistration & pair, const Context & context) { return pair.Planes(context.execution.threads); },
      Unlocked())
    .def(
      "save",
      [](const PairRegistration & pair, Context context, const std::string & folder, bool hasPage, std::string report)
      {
        pair.Save(context, folder, hasPage, report);
        return std::pair(report, context.warnings);
      },
      Unlocked());
  BindContext(module);
  module.def(
    "background_of",
    [](const Context & context, const Image & image) { return BackgroundFor(context.execution, image); }, Unlocked());
  module.def("save_bare_result", SaveBareResult, Unlocked());
  module.def(
    "planes_of", [](const Image & image) { return DrawPlanes(1, image, image, image, {}); }, Unlocked());
  module.def("commands",
             []
             {
               const std::vector<Command> all = Commands();
               std::vector<std::string>   names(all.size());
               std::transform(all.begin(), all.end(), names.begin(), std::mem_fn(&Command::name));
               return names;
             });
  module.def("devices", DeviceReport, Unlocked());
  module.def("command_options",
             []
             {
               std::map<std::string, std::map<std::string, std::string>> helps;
               for (const Command & command : Commands())
               {
                 for (const Option & option : command.options)
                 {
                   helps[command.name][option.Key()] =
                     option.help + (option.choices.empty() ? "" : " [" + Joined(option.choices, ", ") + "]");
                 }
               }
               return helps;
             });

  nb::class_<CohortPair>(module, "Pair").def("files", FilesOf);
  module.def("read_cohort", [](Context & context, const std::string & manifest, const nb::dict & values)
             { return ReadCohort(context, manifest, PairOptionsOf(values)); });
  module.def("register_or_resume",
             [](Context & context, const nb::dict & values, const std::string & run, bool isDeviceNamed)
             {
               context.execution.isDeviceNamed = isDeviceNamed;
               RegisterOptions options = PairOptionsOf(values);
               options.isOfBatch = true;
               context.readShared = [&](const std::string & path)
               { return path == options.fixed ? LastFixedImage(path, run) : ReadImage(path, Channels::ToFitted); };
               const nb::gil_scoped_release release;
               const PairOutcome            outcome = RegisterOrResume(context, options);
               return std::pair(outcome.report, outcome.error);
             });
  module.def("write_summary",
             [](const Context & context, const std::string & folder, const std::vector<CohortPair> & pairs,
                const std::vector<std::pair<std::string, std::string>> & reportsAndErrors)
             {
               std::vector<PairOutcome> outcomes(reportsAndErrors.size());
               std::transform(reportsAndErrors.begin(), reportsAndErrors.end(), outcomes.begin(),
                              [](const auto & one) {
                                return PairOutcome{ one.first, one.second };
                              });
               WriteSummary(context, folder, pairs, outcomes);
             });
}
} // namespace clreg::python
