#include "Report/Report.h"
#include "Compute/Text.h"
#include "Pair/PlanFile.h"
#include "Pair/Scores.h"

namespace clreg
{
namespace
{
constexpr std::size_t MostListedLabels = 2000;

Json
SettingsOf(const RegisterOptions & options, const RegistrationSettings & settings)
{
  Json given{ { "metric", NameOf(settings.metric) },
              { "quality", TextOf(settings.quality) },
              { "smoothness", settings.smoothness },
              { "interpolation", NameIn(Interpolations, settings.interpolation) } };
  if (settings.gridSpacing)
  {
    given["grid_spacing"] = *settings.gridSpacing;
  }
  if (!options.plan.empty())
  {
    given = { { "interpolation", given["interpolation"] }, { "plan", options.plan } };
  }
  if (!options.parameters.empty())
  {
    given.erase("metric");
    given.erase("quality");
    given["parameters"] = options.parameters;
  }
  for (const auto & [key, path] :
       { std::pair("fixed_mask", options.fixedMask),
         { "moving_mask", options.movingMask },
         { "initial", options.initial },
         { "fixed_guide_points", options.fixedGuidePoints },
         { "moving_guide_points", options.movingGuidePoints },
         { "fixed_guide_labels", options.fixedGuideLabels },
         { "moving_guide_labels", options.movingGuideLabels },
         { "rigid_mask", options.rigidMask },
         { "axis", settings.guidance.axis ? std::string(1, "ijk"[*settings.guidance.axis]) : "" } })
  {
    if (!path.empty())
    {
      given[key] = path;
    }
  }
  for (const auto & [fixed, moving, weight] : options.channels)
  {
    given["channels"].push_back({ fixed, moving, weight });
  }
  return given;
}

void
AddScores(Execution execution, const PairRegistration & pair, Json & report)
{
  const RegisterOptions & options = pair.options;
  for (const auto & [when, chain] :
       { std::pair("before", options.settings.initial.value_or(Chain())), { "after", pair.result.transform } })
  {
    const Guidance & guidance = options.settings.guidance;
    for (const auto & [key, fixed, moving] :
         { std::tuple("landmark_error", &pair.fixedPoints, &pair.movingPoints),
           { "guide_landmark_error", &guidance.fixedPoints, &guidance.movingPoints } })
    {
      if (!fixed->empty())
      {
        execution.caller = "MapPoints";
        const LandmarkErrors errors = ErrorsUnder(execution, chain, *fixed, *moving);
        report[key][when] = { { "mean", errors.mean }, { "median", errors.median }, { "max", errors.largest } };
      }
    }
    for (const auto & [key, fixed, moving] : { std::tuple("dice", options.fixedLabels, options.movingLabels),
                                               { "guide_dice", options.fixedGuideLabels, options.movingGuideLabels } })
    {
      execution.caller = "CLResampleImageFilter";
      const auto dice = fixed.empty() ? std::map<double, double>()
                                      : DiceUnder(execution, chain, pair.images.at(fixed), pair.images.at(moving));
      if (!dice.empty())
      {
        report[key][when] = MeanOver(dice);
      }
      std::size_t row = 0;
      for (const auto & [label, overlap] : dice.size() <= MostListedLabels ? dice : std::map<double, double>())
      {
        const Json number =
          label == std::floor(label) && std::abs(label) < 0x1p53 ? Json(std::llround(label)) : Json(label);
        report[key + std::string("_by_label")][row++].update({ { "label", number }, { when, overlap } });
      }
    }
  }
  if (!options.fixedLabels.empty() && !report.contains("dice"))
  {
    report["warnings"].push_back(options.fixedLabels + " and " + options.movingLabels + " have no label in common");
  }
}

// A score that got worse overrules any sign of success.
void
JudgeScores(Json & report)
{
  constexpr double rounding = 1e-4;
  for (const auto & [key, figure, sign, what] :
       { std::tuple("landmark_error", "/mean", 1, "the landmarks got worse: their mean error rose"),
         { "dice", "", -1, "the labels got worse: their mean Dice fell" },
         { "guide_landmark_error", "/mean", 1, "the guiding landmarks got worse: their mean error rose" },
         { "guide_dice", "", -1, "the guiding labels got worse: their mean Dice fell" } })
  {
    const auto valueOf = [&, name = std::string("/") + key, end = figure](const char * when)
    { return report.value(Json::json_pointer(name + when + end), std::nan("")); };
    if (sign * (valueOf("/after") - valueOf("/before")) > rounding)
    {
      const std::string reason =
        what + (" from " + Figure(valueOf("/before"), 3)) + " to " + Figure(valueOf("/after"), 3);
      report["verdict"] =
        report["verdict"] == NameOf(Verdict::Good) ? Json(NameOf(Verdict::Doubtful)) : report["verdict"];
      report["verdict_reasons"].push_back(reason);
      report["warnings"].push_back(reason);
    }
  }
}
} // namespace

Json
ReportOf(const Execution & execution, const PairRegistration & pair)
{
  const RegisterOptions &      options = pair.options;
  const RegistrationSettings & settings = options.settings;
  const RegistrationReport &   fit = pair.result.report;
  std::vector<std::string>     warnings = pair.warnings;
  warnings.insert(warnings.end(), fit.warnings.begin(), fit.warnings.end());
  Json report{ { "format_version", 1 },
               { "version", CLREG_VERSION },
               { "fixed", options.fixed },
               { "moving", options.moving },
               { "transform", NameOf(fit.plan.stages.back().model) },
               { "metric", NameOf(fit.metric) },
               { "backend", NameOf(fit.backend.used) },
               { "device", fit.backend.device },
               { "fallback_reason", fit.backend.fallbackReason },
               { "threads", execution.threads },
               { "verdict", NameOf(fit.verdict) },
               { "verdict_reasons", fit.reasons },
               { "warnings", warnings },
               { "choices", fit.choices },
               { "start", fit.start },
               { "mutual_information", { { "before", fit.similarityBefore }, { "after", fit.similarityAfter } } },
               { "overlap", fit.overlap },
               { "edge_alignment", fit.edgeAlignment },
               { "edge_sharpness", fit.edgeSharpness },
               { "contrast_agreement", fit.contrastAgreement },
               { "volume_change", fit.volumeChange },
               { "default_value", fit.outside },
               { "settings", SettingsOf(options, settings) },
               { "plan", JsonOf({ fit.plan, options.warp }) } };
  AddScores(execution, pair, report);
  JudgeScores(report);
  for (const auto & [file, keys] : pair.ignoredKeys)
  {
    report["ignored_keys"][file] = keys;
  }
  for (const StageTime & stage : fit.stages)
  {
    report["stages"].push_back({ { "name", stage.name }, { "seconds", stage.seconds } });
    if (stage.cost)
    {
      report["stages"].back().update({ { "iterations", stage.iterations }, { "cost", *stage.cost } });
    }
  }
  return report;
}
} // namespace clreg
