#pragma once

#include "Workflow/Commands.h"

namespace clreg
{
/** `add` lists the options of a fresh TValues, which `run` then gets. */
template <typename TValues, typename TAdd>
Command
Declare(const std::string & name, const std::string & help, TAdd && add, void (*run)(Context &, const TValues &))
{
  const auto values = std::make_shared<TValues>();
  return { name, help, add(*values), [values, run](Context & context) { run(context, *values); } };
}

/** What a command that filters one image reads and writes. */
struct FilterFiles
{
  std::string              image;
  std::string              mask;
  std::string              output;
  std::string              secondOutput;
  std::optional<PixelType> type;

  /** The image, the output unless it has no help, and then the others. */
  std::vector<Option>
  With(std::vector<Option> others, const std::string & outputHelp = "The image to write")
  {
    others.insert(others.begin(), outputHelp.empty() ? 0 : 1,
                  Required(Value<std::string>("-o,--output", output, outputHelp)));
    others.insert(others.begin(), Required(Value<std::string>("IMAGE", image, "The image to read")));
    return others;
  }
};

/** Throws an InputError unless both `first` and the second output can be written, and are two files. */
void
CheckOutputs(Context & context, const FilterFiles & files, const std::string & first);

/** `things` names what an inverse was asked for. Empty if it reached all. */
std::string
UnreachedWarning(std::size_t unreached, std::size_t total, const std::string & things);

// Each is a file of this folder.
std::vector<Command>
RegisterCommands();

std::vector<Command>
SeriesCommands();

std::vector<Command>
TemplateCommands();

std::vector<Command>
SegmentCommands();

std::vector<Command>
TransformCommands();

std::vector<Command>
IntensityCommands();

std::vector<Command>
BiasCommands();

std::vector<Command>
CropCommands();

std::vector<Command>
DetectionCommands();

std::vector<Command>
TrackCommands();

std::vector<Command>
DeviceCommands();
} // namespace clreg
