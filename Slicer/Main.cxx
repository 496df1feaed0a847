// `clreg register` as a command-line module of 3D Slicer.
#include "Compute/Text.h"
#include "Parameters.h"
#include "Workflow/Outputs.h"
#include "Workflow/PairRegistration.h"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

namespace clreg::slicer
{
namespace
{
constexpr int FailedVerdict = 3; // Slicer then shows the error, and loads no result.
constexpr int BadInput = 2;

void
SaveResults(Context & context, const PairRegistration & pair, const Values & values)
{
  context.Make(pair.warped, values.volume);
  context.Save();
  if (!values.transform.empty())
  {
    const std::filesystem::path file = values.transform;
    WriteTogether(file.parent_path(), context.protectedFiles,
                  [&](const std::filesystem::path & scratch) {
                    WriteTransform({ pair.warped.dimension, pair.result.transform }, scratch / file.filename());
                  });
  }
}

int
RunModule(int argc, char ** argv)
{
  Values                       values;
  std::string                  returned;
  const std::vector<Parameter> parameters = ParametersOf(values);
  CLI::App                     app("A module of 3D Slicer, which describes itself under --xml");
  const CLI::Option *          describes = app.add_flag("--xml");
  app.add_option("--returnparameterfile", returned);
  for (const Parameter & parameter : parameters)
  {
    const auto take = [&parameter](const std::string & value)
    {
      value.empty() || (value == Unchosen && !parameter.choices.empty())
        ? void()
        : Naming(parameter.name, [&] { parameter.set(value); });
    };
    parameter.set ? void(app.add_option_function<std::string>("--" + parameter.name, take, parameter.help)) : void();
  }
  CLI11_PARSE(app, argc, argv)
  if (*describes)
  {
    std::cout << XmlOf(parameters);
    return 0;
  }
  if (values.pair.fixed.empty() || values.pair.moving.empty())
  {
    throw InputError("choose a fixed volume and a moving one");
  }

  Context context;
  context.execution = values.where.Resolved();
  context.endsProcess = true;
  values.pair.skipsPage = true;
  PairRegistration pair(context, values.pair);
  context.protectedFiles.clear(); // They are Slicer's copies, and one node may be both an input and an output.
  context.CheckOutput(values.transform);
  context.CheckOutput(values.volume);
  std::cout << "<filter-start><filter-name>CLRegistration</filter-name><filter-comment>Registering</filter-comment></"
               "filter-start>\n";
  pair.Fit(context.execution,
           [](double share) { std::cout << "<filter-progress>" << share << "</filter-progress>\n"
                                        << std::flush; });
  const auto report = nlohmann::json::parse(pair.Report(context));
  SaveResults(context, pair, values);
  std::cout << "<filter-end><filter-name>CLRegistration</filter-name><filter-time>" << report["seconds"]["register"]
            << "</filter-time></filter-end>\n";

  std::vector<std::string> words = report["warnings"];
  words.insert(words.begin(), report["verdict"]);
  std::string verdict = Joined(words, "; ");
  std::replace(verdict.begin(), verdict.end(), '\n', ' ');
  returned.empty() ? void() : void(std::ofstream(returned) << "verdict = " << verdict << '\n');
  (report["verdict"] == "failed" ? std::cerr : std::cout) << "Verdict: " << verdict << '\n';
  return report["verdict"] == "failed" ? FailedVerdict : 0;
}
} // namespace
} // namespace clreg::slicer

int
main(int argc, char ** argv)
try
{
  return clreg::slicer::RunModule(argc, argv);
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return dynamic_cast<const clreg::InputError *>(&error) != nullptr ? clreg::slicer::BadInput : 1;
}
