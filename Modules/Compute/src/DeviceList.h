#ifndef clregDeviceList_h
#define clregDeviceList_h

#include "clregDevices.h"

#include <functional>

namespace clreg
{
class Device;

/** The device that the execution names, or the best that its backend allows, opened on first use. */
Device &
OpenDevice(const Execution & execution);

/** That device's description if it is open already, else null. Does not start OpenCL. */
const DeviceInfo *
OpenDeviceInfo(const Execution & execution);

/** Runs `work`, turning OpenCL's exceptions into DeviceError. */
void
WithDeviceErrors(const std::function<void()> & work);

/** Whether GPUs come before other devices, separate memory before shared, and larger before smaller. */
bool
IsBetterDevice(const DeviceInfo & a, const DeviceInfo & b);
} // namespace clreg

#endif
