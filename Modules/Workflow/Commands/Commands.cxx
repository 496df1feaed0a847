#include "Commands/CommandList.h"
#include "Report/Json.h"
#include "clregDevices.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
struct DeviceValues
{
  bool asJson = false;
};

void
PrintDevices(Context & context, const DeviceValues & values)
{
  const std::vector<DeviceInfo> devices = ListDevices();
  std::ostringstream            text;
  for (const DeviceInfo & device : devices)
  {
    text << device.index << "  " << device.name << "  (" << device.type << ", " << (device.memoryBytes >> 20U)
         << " MB, " << device.platform << ' ' << device.driver << ")\n";
  }
  if (devices.empty() || devices.front().type == "cpu")
  {
    text << "No OpenCL GPU was found, so the auto backend uses the CPU.\n";
  }
  Tell(context.onOutput, values.asJson ? DeviceReport() : text.str());
}
} // namespace

void
CheckOutputs(Context & context, const FilterFiles & files, const std::string & first)
{
  const auto resolved = [](const std::string & path)
  { return std::filesystem::weakly_canonical(std::filesystem::absolute(path)); };
  context.CheckOutput(first, { files.image, files.mask });
  context.CheckOutput(files.secondOutput);
  if (!first.empty() && !files.secondOutput.empty() && resolved(first) == resolved(files.secondOutput))
  {
    throw InputError(files.secondOutput + ": is named for two outputs");
  }
}

std::string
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
  return JsonText(list);
}

std::vector<Command>
Commands()
{
  std::vector<Command> all;
  for (const auto group : { RegisterCommands, SeriesCommands, TemplateCommands, SegmentCommands, TransformCommands,
                            IntensityCommands, BiasCommands, CropCommands, DetectionCommands })
  {
    const std::vector<Command> some = group();
    all.insert(all.end(), some.begin(), some.end());
  }
  all.push_back(Declare(
    "devices", "List the OpenCL devices, best first",
    [](DeviceValues & values) { return std::vector{ Value<bool>("--json", values.asJson, "Write JSON") }; },
    PrintDevices));
  return all;
}
} // namespace clreg
