#include "Commands.h"
#include "Workflow/Report.h"
#include "clregDevices.h"

#include <iostream>

namespace clreg
{
void
RunDevices(bool asJson)
{
  const std::vector<DeviceInfo> devices = ListDevices();
  if (asJson)
  {
    std::cout << JsonText(DeviceReport());
    return;
  }
  for (const DeviceInfo & device : devices)
  {
    std::cout << device.index << "  " << device.name << "  (" << device.type << ", " << (device.memoryBytes >> 20U)
              << " MB, " << device.platform << ' ' << device.driver << ")\n";
  }
  if (devices.empty() || devices.front().type == "cpu")
  {
    std::cout << "No OpenCL GPU was found, so the auto backend uses the CPU.\n";
  }
}
} // namespace clreg
