// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregDevices_h
#define clregDevices_h

#include "clregBackend.h"

#include <cstddef>
#include <string>
#include <vector>

namespace clreg
{
struct DeviceInfo
{
  int         index = 0;
  std::string name;
  std::string platform;
  std::string driver;
  std::string type; ///< "gpu", "accelerator" or "cpu".
  std::size_t memoryBytes = 0;
  std::size_t largestBufferBytes = 0;
  int         computeUnits = 0;
  bool        hasDoubles = false;
  bool        sharesHostMemory = false;
  std::string version{}; ///< Of OpenCL.
  std::string failure{}; ///< If it is known to fail its self-test, how. It is then not used.
};

/** Every usable OpenCL device, best first. Empty where there is no platform. */
std::vector<DeviceInfo>
ListDevices();

/** Of one check of the self-test. */
struct CheckResult
{
  std::string name;
  double      difference = 0; ///< From the CPU's result, as a share of that.
  double      tolerance = 0;
  std::string fault{};    ///< Empty unless the device gave wrong numbers.
  std::string obstacle{}; ///< Empty unless the device could not run the check.
};

/** Runs the whole self-test on the device with this index. What a check finds replaces what was remembered. */
std::vector<CheckResult>
CheckDevice(int index);

/** Opens the device that `execution` would use, so that this can overlap other work. Failure is left for the
 * operation to report. */
void
OpenDeviceEarly(const Execution & execution) noexcept;

/** Bytes held by buffers, with the idle ones that wait in a pool. */
struct MemoryUse
{
  std::size_t inUse = 0;
  std::size_t idle = 0;
  std::size_t peak = 0; ///< Of their sum, since ReleaseIdleMemory().
};

MemoryUse
HostMemoryUse();

/** Summed over the open devices. */
MemoryUse
DeviceMemoryUse();

/** What has crossed between the host and any device in this process. */
struct Traffic
{
  std::size_t imageUploads = 0;
  std::size_t imageDownloads = 0;
  std::size_t uploadedBytes = 0; ///< Of images and all else, such as control points and taps.
  std::size_t downloadedBytes = 0;
};

Traffic
DeviceTraffic();

/** Returns the pools' idle buffers to the system. */
void
ReleaseIdleMemory();

/** Closes each device once no job or device image uses it. The next job lists and opens the devices afresh. */
void
CloseDevices();
} // namespace clreg

#endif
