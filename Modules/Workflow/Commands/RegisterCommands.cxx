#include "Cohort/Batch.h"
#include "Commands/CommandList.h"
#include "Compute/Text.h"
#include "Report/Json.h"
#include "Workflow/PairRegistration.h"

namespace clreg
{
namespace
{
struct BatchValues : RegisterOptions
{
  std::string manifest;
};

std::string
SummaryOf(const Json & report, const RegisterOptions & options, const std::string & exported)
{
  std::ostringstream text;
  text << std::fixed << std::setprecision(3) << "Verdict     " << report["verdict"].get<std::string>() << '\n';
  for (const Json & choice : report["choices"])
  {
    text << "Choice      " << choice.get<std::string>() << '\n';
  }
  for (const auto & [title, key, figure, unit] :
       { std::array{ "Similarity  ", "mutual_information", "", "mutual information, nats" },
         { "Landmarks   ", "landmark_error", "/mean", "mean error" },
         { "Labels      ", "dice", "", "mean Dice" },
         { "Guides      ", "guide_landmark_error", "/mean", "mean error" },
         { "Guides      ", "guide_dice", "", "mean Dice" } })
  {
    if (report.contains(key))
    {
      const Json::json_pointer place(figure);
      text << title << report[key]["before"][place].get<double>() << " before, "
           << report[key]["after"][place].get<double>() << " after (" << unit
           << (place.empty() ? "" : ", " + report["unit"].get<std::string>()) << ")\n";
    }
  }
  const std::string device = report["device"];
  const std::string reason = report["fallback_reason"];
  const Json &      seconds = report["seconds"];
  text << "Time        " << seconds["register"].get<double>() << " s to register, " << seconds["read"].get<double>()
       << " s to read, " << seconds["write"].get<double>() << " s to write\n"
       << "Backend     " << report["backend"].get<std::string>() << (device.empty() ? "" : " on " + device)
       << (reason.empty() ? "" : " (" + reason + ")") << '\n'
       << "Results     " << TransformName << ", " << WarpedName << " and "
       << (options.skipsPage ? ReportName : PageName) << " in " << options.folder << '\n'
       << (exported.empty() ? "" : "Exported    for " + exported + '\n');
  return text.str();
}

void
RegisterOne(Context & context, const RegisterOptions & options)
{
  const auto pair = context.madeRegistration = std::make_shared<PairRegistration>(context, options);
  pair->Fit(context.execution, context.onProgress);
  std::string & report = context.madeReport = pair->Report(context);
  context.hasFailedVerdict = pair->result.report.verdict == Verdict::Failed;
  if (!options.folder.empty())
  {
    const std::string advice = pair->Save(context, options.folder, !options.skipsPage, report);
    for (const auto & [file, keys] : pair->ignoredKeys)
    {
      Tell(context.onNote, keys.empty() ? "" : file + ": ignoring " + Joined(keys, ", "));
    }
    Tell(context.onSummary, SummaryOf(Json::parse(report), options, advice));
  }
  for (const std::string & warning : Json::parse(report).at("warnings").get<std::vector<std::string>>())
  {
    context.Warn(warning);
  }
}

void
RegisterAll(Context & context, const BatchValues & values)
{
  RunBatch(context, values.manifest, values);
}

std::vector<Option>
OptionsAfter(std::vector<Option> options, RegisterOptions & values, const std::string & results)
{
  options.push_back(Required(Value<std::string>("-o,--output", values.folder, "The folder for " + results)));
  const std::vector<Option> shared = values.Options();
  options.insert(options.end(), shared.begin(), shared.end());
  return options;
}
} // namespace

std::vector<Option>
PairOptions(RegisterOptions & values)
{
  return OptionsAfter({ Required(Value<std::string>("FIXED", values.fixed, FileOptions[0].help)),
                        Required(Value<std::string>("MOVING", values.moving, FileOptions[1].help)) },
                      values, "transform.h5, warped.nii.gz and the reports");
}

std::vector<Command>
RegisterCommands()
{
  // In a batch, the manifest may give the partner.
  const auto ofRegister = [](RegisterOptions & values)
  {
    const std::map<std::string, std::string> partners{ { "fixed_points", "moving_points" },
                                                       { "moving_points", "fixed_points" },
                                                       { "fixed_labels", "moving_labels" },
                                                       { "moving_labels", "fixed_labels" } };
    std::vector<Option>                      options = PairOptions(values);
    for (Option & option : options)
    {
      option.partner = partners.count(option.Key()) > 0 ? partners.at(option.Key()) : "";
    }
    return options;
  };
  const auto ofBatch = [](BatchValues & values)
  {
    return OptionsAfter(
      { Required(Value<std::string>("MANIFEST", values.manifest, "A CSV file with the columns fixed and moving")) },
      values, "summary.csv, index.html and each pair's folder");
  };
  return { Declare("register", "Align MOVING to FIXED", ofRegister, RegisterOne),
           Declare("batch", "Register each pair of a table; a second run resumes", ofBatch, RegisterAll) };
}
} // namespace clreg
