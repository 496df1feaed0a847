#include "Workflow/Report.h"

#include "Pair/Scores.h"
#include "Workflow/Names.h"
#include "clregDevices.h"

namespace clreg
{
namespace
{
Json
SettingsOf(const RegisterOptions & options, const RegistrationSettings & settings)
{
  Json given{ { "metric", NameOf(settings.metric) },
              { "quality", TextOf(settings.quality) },
              { "smoothness", settings.smoothness },
              { "interpolation",
                settings.interpolation == Interpolation::BSpline ? "cubic" : TextOf(settings.interpolation) } };
  if (settings.gridSpacing)
  {
    given["grid_spacing"] = *settings.gridSpacing;
  }
  if (!options.parameters.empty())
  {
    given.erase("metric");
    given.erase("quality");
    given["parameters"] = options.parameters;
  }
  for (const auto & [key, path] : { std::pair("fixed_mask", options.fixedMask),
                                    { "moving_mask", options.movingMask },
                                    { "initial", options.initial } })
  {
    if (!path.empty())
    {
      given[key] = path;
    }
  }
  return given;
}

void
AddScores(
  Execution execution, const RegisterOptions & options, const RegisterJob & job, const Chain & fitted, Json & report)
{
  for (const auto & [when, chain] :
       { std::pair("before", job.settings.initial.value_or(Chain())), { "after", fitted } })
  {
    if (!job.fixedPoints.empty())
    {
      execution.caller = "MapPoints";
      const LandmarkErrors errors = ErrorsUnder(execution, chain, job.fixedPoints, job.movingPoints);
      report["landmark_error"][when] = { { "mean", errors.mean },
                                         { "median", errors.median },
                                         { "max", errors.largest } };
    }
    if (!options.fixedLabels.empty())
    {
      execution.caller = "CLResampleImageFilter";
      const std::optional<double> dice =
        MeanDiceUnder(execution, chain, job.images.at(options.fixedLabels), job.images.at(options.movingLabels));
      if (!dice)
      {
        report["warnings"].push_back(options.fixedLabels + " and " + options.movingLabels + " have no label in common");
        return;
      }
      report["dice"][when] = *dice;
    }
  }
}
} // namespace

Json
DeviceReport()
{
  Json list = Json::array();
  for (const DeviceInfo & device : ListDevices())
  {
    list.push_back({ { "index", device.index },
                     { "name", device.name },
                     { "type", device.type },
                     { "platform", device.platform },
                     { "driver", device.driver },
                     { "memory_mb", device.memoryBytes >> 20U },
                     { "compute_units", device.computeUnits },
                     { "doubles", device.hasDoubles } });
  }
  return list;
}

std::string
JsonText(const Json & json)
{
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json
ReportOf(const Execution &          execution,
         const RegisterOptions &    options,
         const RegisterJob &        job,
         const RegistrationResult & result)
{
  const RegistrationSettings & settings = job.settings;
  const RegistrationReport &   fit = result.report;
  std::vector<std::string>     warnings = job.warnings;
  warnings.insert(warnings.end(), fit.warnings.begin(), fit.warnings.end());
  Json report{ { "format_version", 1 },
               { "fixed", options.fixed },
               { "moving", options.moving },
               { "transform", NameOf(settings.stages.empty() ? settings.transform : settings.stages.back().transform) },
               { "metric", NameOf(fit.metric) },
               { "backend", NameOf(fit.backend.used) },
               { "device", fit.backend.device },
               { "fallback_reason", fit.backend.fallbackReason },
               { "threads", execution.threads },
               { "warnings", warnings },
               { "start", fit.start },
               { "mutual_information", { { "before", fit.similarityBefore }, { "after", fit.similarityAfter } } },
               { "overlap", fit.overlap },
               { "edge_alignment", fit.edgeAlignment },
               { "edge_sharpness", fit.edgeSharpness },
               { "contrast_agreement", fit.contrastAgreement },
               { "volume_change", fit.volumeChange },
               { "default_value", fit.outside },
               { "settings", SettingsOf(options, settings) } };
  AddScores(execution, options, job, result.transform, report);
  for (const auto & [file, keys] : job.ignoredKeys)
  {
    report["ignored_keys"][file] = keys;
  }
  for (const StageTime & stage : fit.stages)
  {
    report["stages"].push_back({ { "name", stage.name }, { "seconds", stage.seconds } });
  }
  return report;
}
} // namespace clreg
