#include "Output/OutputFolder.h"
#include "Pair/PairFiles.h"
#include "Report/Json.h"
#include "Workflow/Cohort.h"
#include "Workflow/PairRegistration.h"
#include "clregErrors.h"

#include <fstream>

namespace clreg
{
namespace
{
namespace fs = std::filesystem;

template <typename TValue>
int
NumberOf(const std::optional<TValue> & choice)
{
  return choice ? static_cast<int>(*choice) : -1;
}

// All that a pair's result depends on. Stored reports hold it, so a new option may add a key only when it is given.
Json
InputsOf(const RegisterOptions & options, const std::vector<double> & spacing, Json (*identityOf)(const std::string &))
{
  const RegistrationSettings & settings = options.settings;
  std::ostringstream           method;
  method << std::hexfloat << settings.transform << ' ' << settings.metric << ' ' << settings.quality << ' '
         << settings.smoothness << ' ' << settings.gridSpacing.value_or(0) << ' '
         << NumberOf(options.warp.interpolation) << ' ' << NumberOf(options.warp.type) << ' '
         << (options.exports.empty() ? -1 : static_cast<int>(*options.exports.begin())) << ' '
         << options.warp.outside.has_value() << ' ' << options.warp.outside.value_or(0);
  Json inputs{ { "method", method.str() } };
  for (const auto & [key, member, help] : FileOptions)
  {
    if (!(options.*member).empty())
    {
      inputs[key] = identityOf(options.*member);
    }
  }
  if (!options.plan.empty())
  {
    inputs["plan"] = identityOf(options.plan);
  }
  if (options.exports.size() > 1)
  {
    inputs["exports"] = options.exports;
  }
  if (!spacing.empty())
  {
    inputs["spacing"] = spacing;
  }
  if (settings.guidance.axis)
  {
    inputs["axis"] = *settings.guidance.axis;
  }
  for (const auto & [fixed, moving, weight] : options.channels)
  {
    inputs["channels"].push_back({ identityOf(fixed), identityOf(moving), weight });
  }
  for (const std::string & file : options.parameters)
  {
    inputs["parameters"].push_back(identityOf(file));
  }
  return Json::parse(JsonText(inputs)); // As it will read back.
}

// The report in the pair's folder, if the results there are whole and came from these inputs.
std::optional<Json>
FinishedReport(const RegisterOptions & options, const std::vector<double> & spacing, const Json & inputs)
{
  const fs::path folder = options.folder;
  const Json     report = Json::parse(std::ifstream(folder / ReportName), nullptr, false);
  const auto     isThere = [&folder](const std::string & name) { return fs::is_regular_file(folder / name); };
  const bool     isStamped = report.contains(Json::json_pointer("/inputs/fixed/time"));
  if (!report.contains("inputs") || report["inputs"] != (isStamped ? InputsOf(options, spacing, StampOf) : inputs))
  {
    return {};
  }
  const std::vector<std::string> exported = report.value("exported", Json::array());
  const bool isWhole = isThere(TransformName) && isThere(WarpedName) && (options.skipsPage || isThere(PageName)) &&
                       std::all_of(exported.begin(), exported.end(), isThere);
  return isWhole ? std::optional(report) : std::nullopt;
}
} // namespace

PairOutcome
RegisterOrResume(Context context, const RegisterOptions & options, const std::function<void(PairRegistration &)> & fit)
{
  PairOutcome failure;
  try
  {
    const Json inputs = InputsOf(options, context.spacing, DigestOf);
    if (const std::optional<Json> finished = FinishedReport(options, context.spacing, inputs))
    {
      return { JsonText(*finished), {}, true };
    }
    PairRegistration pair(context, options);
    pair.mostViewedVoxels /= 8; // A cohort has many pages, and waits for each.
    fit ? fit(pair) : pair.Fit(context.execution, {});
    Json fields = Json::parse(pair.Report(context));
    fields["inputs"] = inputs;
    std::string report = JsonText(fields);
    pair.Save(context, options.folder, !options.skipsPage, report);
    return { report, {} };
  }
  catch (const std::exception & error)
  {
    failure.error =
      dynamic_cast<const std::bad_alloc *>(&error) != nullptr ? "out of memory" : context.AsGiven(error.what());
    failure.blamesInput = dynamic_cast<const InputError *>(&error) != nullptr;
  }
  // What an earlier run left would pass for the result of these inputs.
  try
  {
    OutputFolder output(context, options.folder, "batch");
    output.Claim({ TransformName, WarpedName, ReportName, PageName });
    output.Clear();
  }
  catch (const std::exception &) // NOLINT(bugprone-empty-catch): a folder that is not ours alone stays as it is.
  {
  }
  return failure;
}
} // namespace clreg
