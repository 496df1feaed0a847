#include "Commands.h"
#include "clregDevices.h"

#include <iostream>
#include <nlohmann/json.hpp>

namespace clreg
{
void
RunDevices(bool asJson)
{
  using Json = nlohmann::ordered_json;
  const std::vector<DeviceInfo> devices = ListDevices();
  if (asJson)
  {
    Json list = Json::array();
    for (const DeviceInfo & device : devices)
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
    std::cout << list.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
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
