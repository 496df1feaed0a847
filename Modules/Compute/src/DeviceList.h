#pragma once

#include "clregDevices.h"

#include <memory>
#include <optional>

namespace clreg
{
class Device;

/** The device that the execution names, or the best that its backend allows, opened on first use. */
std::shared_ptr<Device>
OpenDevice(const Execution & execution);

/** That device's description if it is open already. Does not start OpenCL. */
std::optional<DeviceInfo>
OpenDeviceInfo(const Execution & execution);

/** Whether the user has asked for one device, by the execution or the environment. */
bool
NamesDevice(const Execution & execution);

/** Whether GPUs come before other devices, separate memory before shared, and larger before smaller. */
bool
IsBetterDevice(const DeviceInfo & a, const DeviceInfo & b);
} // namespace clreg
