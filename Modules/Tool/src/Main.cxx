#include "Parser.h"
#include "Signals.h"
#include "clregErrors.h"
#include "itkMultiThreaderBase.h"

namespace clreg
{
namespace
{
constexpr int BadInput = 2;
constexpr int Failure = 1;

// CLI11 would split "[FILE,1]" into a list if the option took several values at once.
void
AddTransforms(CLI::App & command, std::vector<std::string> & transforms, bool isRequired)
{
  command
    .add_option("-t,--transform", transforms,
                "An ITK or elastix transform, a displacement field, or [FILE,1] for a linear one's inverse. Points go "
                "through the first one first")
    ->allow_extra_args(false)
    ->required(isRequired);
}

class CommandLine
{
public:
  CommandLine()
  {
    m_Parser.common.execution.threads = static_cast<int>(itk::MultiThreaderBase::GetGlobalDefaultNumberOfThreads());
    m_Parser.app.require_subcommand(0, 1);
    m_Parser.app.set_version_flag("--version", "clreg " CLREG_VERSION);
    AddRegisterCommands(m_Parser);
    AddApply();
    AddPoints();
    AddField("field", FieldProduct::Field, "Write transforms as one displacement field", "fixed");
    AddField("jacobian", FieldProduct::Jacobian, "Write the transforms' local change of volume", "fixed");
    AddField("invert", FieldProduct::Inverse, "Write the transforms' inverse as a displacement field", "moving");
    AddStageCommands(m_Parser);
    m_Parser.AddCommand("devices", "List the OpenCL devices, best first", [this] { RunDevices(m_AsJson); })
      .add_flag("--json", m_AsJson, "Write JSON");
    AddManualCommands(m_Parser);

    // An empty value, as from an unset shell variable, must not pass for an option that was left out.
    for (CLI::App * command : m_Parser.app.get_subcommands({}))
    {
      for (CLI::Option * option : command->get_options([](CLI::Option * any) { return any->get_expected_min() > 0; }))
      {
        option->check([](const std::string & value) { return value.empty() ? "the value is empty" : ""; });
      }
    }
  }

  void
  Run(int argc, char ** argv)
  {
    try
    {
      m_Parser.app.parse(argc, argv);
    }
    catch (const CLI::Success & request)
    {
      m_Parser.app.exit(request);
      return;
    }
    catch (const CLI::ParseError & error)
    {
      throw InputError(error.what());
    }
    if (!m_Parser.chosen)
    {
      throw InputError("name a command, such as register or apply; --help lists them");
    }
    m_Parser.common.execution.backend = m_Parser.backend ? *m_Parser.backend : DefaultBackend();
    m_Parser.chosen();
  }

private:
  void
  AddApply()
  {
    CLI::App & command =
      m_Parser.AddCommand("apply", "Resample IMAGE through transforms", [this] { RunApply(m_Parser.common, m_Apply); });
    command.add_option("IMAGE", m_Apply.image, "The image, or 4-D series, to resample")->required();
    command.add_option("-r,--reference", m_Apply.reference, "An image with the output's grid")->required();
    AddTransforms(command, m_Apply.transforms, false);
    command.add_option("-o,--output", m_Apply.output, "The image to write")->required();
    AddWarpOptions(command, m_Apply.warp, "0");
  }

  void
  AddPoints()
  {
    CLI::App & command = m_Parser.AddCommand("points", "Map points from fixed to moving space",
                                             [this] { RunPoints(m_Parser.common, m_Points); });
    command
      .add_option("POINTS", m_Points.points,
                  "One point a line, in LPS millimetres, or a file of elastix's or 3D Slicer's")
      ->required();
    AddTransforms(command, m_Points.transforms, true);
    command.add_option("-o,--output", m_Points.output, "The file to write, or - for standard output")->required();
    command.add_flag("--inverse", m_Points.inverts, "Map from moving to fixed space");
  }

  void
  AddField(const std::string & name, FieldProduct product, const std::string & help, const std::string & space)
  {
    CLI::App & command =
      m_Parser.AddCommand(name, help, [this, product] { RunField(m_Parser.common, m_Field, product); });
    AddTransforms(command, m_Field.transforms, true);
    command.add_option("-r,--reference", m_Field.reference, "An image with the output's grid, in " + space + " space")
      ->required();
    command.add_option("-o,--output", m_Field.output, "The image to write")->required();
    AddChoice<PixelType>(command, "--type", FieldTypes, m_Field.type, "Default: float32");
  }

  Parser        m_Parser;
  ApplyOptions  m_Apply;
  PointsOptions m_Points;
  FieldOptions  m_Field;
  bool          m_AsJson = false;
};

int
Complain(std::string message, int status)
{
  std::replace(message.begin(), message.end(), '\n', ' ');
  std::cerr << "clreg: " << message << '\n';
  return status;
}

int
Run(int argc, char ** argv)
{
  try
  {
    CommandLine().Run(argc, argv);
    return std::cout.flush() ? 0 : Complain("cannot write to standard output", Failure);
  }
  catch (const InputError & error)
  {
    return Complain(error.what(), BadInput);
  }
  catch (const std::bad_alloc &)
  {
    return Complain("out of memory", Failure);
  }
  catch (const std::exception & error)
  {
    return Complain(error.what(), Failure);
  }
}
} // namespace
} // namespace clreg

int
main(int argc, char ** argv)
{
  clreg::HandleSignals();
  // Every output is closed by now, and a GPU driver's orderly teardown can take longer than the registration.
  std::_Exit(clreg::Run(argc, argv));
}
