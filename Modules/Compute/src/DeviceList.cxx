#include "DeviceList.h"

#include "Device.h"
#include "HostMemory.h"
#include "Text.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
struct Entry // NOLINT(bugprone-exception-escape): opencl.hpp's moves are noexcept, yet check for errors.
{
  cl::Device handle;
  DeviceInfo info;
  Device *   opened = nullptr;
};

// Never destroyed: drivers unload in no fixed order at exit.
struct Registry
{
  std::mutex         mutex;
  bool               listed = false;
  std::vector<Entry> entries;

  static Registry &
  Instance()
  {
    static Registry & registry = *new Registry;
    return registry;
  }
};

DeviceInfo
Describe(const cl::Platform & platform, const cl::Device & device)
{
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  DeviceInfo           info;
  info.name = device.getInfo<CL_DEVICE_NAME>();
  info.platform = platform.getInfo<CL_PLATFORM_NAME>();
  info.driver = device.getInfo<CL_DRIVER_VERSION>();
  // A simulator that claims every type runs on the CPU.
  info.type = (type & CL_DEVICE_TYPE_CPU) != 0 ? "cpu" : ((type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu" : "accelerator");
  info.memoryBytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  info.largestBufferBytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  info.computeUnits = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  info.hasDoubles = device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") != std::string::npos;
  info.sharesHostMemory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != CL_FALSE;
  return info;
}

std::vector<Entry>
FindDevices()
{
  std::vector<cl::Platform> platforms;
  try
  {
    cl::Platform::get(&platforms);
  }
  catch (const cl::Error &)
  {
    return {}; // The loader reports having no platform as an error.
  }
  std::vector<Entry> entries;
  for (const cl::Platform & platform : platforms)
  {
    try
    {
      std::vector<cl::Device> devices;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      for (const cl::Device & device : devices)
      {
        if (device.getInfo<CL_DEVICE_AVAILABLE>() != CL_FALSE &&
            device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != CL_FALSE)
        {
          entries.push_back({ device, Describe(platform, device) });
        }
      }
    }
    catch (const cl::Error &)
    {
      continue; // One broken driver must not hide the others.
    }
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry & a, const Entry & b) { return IsBetterDevice(a.info, b.info); });
  for (std::size_t n = 0; n < entries.size(); ++n)
  {
    entries[n].info.index = static_cast<int>(n);
  }
  return entries;
}

std::vector<Entry> &
Entries(Registry & registry)
{
  if (!registry.listed)
  {
    registry.entries = FindDevices();
    registry.listed = true;
  }
  return registry.entries;
}

std::string
WantedDevice(const Execution & execution)
{
  return execution.device.empty() ? Environment("CLREG_DEVICE") : execution.device;
}

Entry *
Match(std::vector<Entry> & entries, const std::string & wanted)
{
  // A longer number is part of a name, such as 4090.
  const bool isIndex =
    !wanted.empty() && wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == std::string::npos;
  const auto match = std::find_if(entries.begin(), entries.end(),
                                  [&](const Entry & entry)
                                  {
                                    return isIndex
                                             ? std::stoi(wanted) == entry.info.index
                                             : Lowercase(entry.info.name).find(Lowercase(wanted)) != std::string::npos;
                                  });
  return match == entries.end() ? nullptr : &*match;
}

bool
IsAllowed(const Entry & entry, const Execution & execution)
{
  return execution.backend == Backend::OpenCL || entry.info.type != "cpu";
}

void
ForEachOpenDevice(const std::function<void(Device &)> & visit)
{
  Registry &            registry = Registry::Instance();
  const std::lock_guard lock(registry.mutex);
  for (const Entry & entry : registry.entries)
  {
    if (entry.opened != nullptr)
    {
      visit(*entry.opened);
    }
  }
}
} // namespace

bool
IsBetterDevice(const DeviceInfo & a, const DeviceInfo & b)
{
  const auto rank = [](const DeviceInfo & info)
  { return std::tuple(info.type == "gpu", info.type != "cpu", !info.sharesHostMemory, info.memoryBytes); };
  return rank(a) > rank(b);
}

std::vector<DeviceInfo>
ListDevices()
{
  Registry &              registry = Registry::Instance();
  const std::lock_guard   lock(registry.mutex);
  std::vector<DeviceInfo> devices;
  for (const Entry & entry : Entries(registry))
  {
    devices.push_back(entry.info);
  }
  return devices;
}

void
WithDeviceErrors(const std::function<void()> & work)
{
  try
  {
    work();
  }
  catch (const cl::Error & error)
  {
    throw DeviceError(std::string(error.what()) + " failed with OpenCL error " + std::to_string(error.err()));
  }
}

Device &
OpenDevice(const Execution & execution)
{
  Registry &            registry = Registry::Instance();
  const std::lock_guard lock(registry.mutex);
  const std::string     wanted = WantedDevice(execution);
  Entry *               entry = Match(Entries(registry), wanted);
  if (entry == nullptr && wanted.empty())
  {
    throw DeviceError("no OpenCL device was found");
  }
  if (entry == nullptr)
  {
    throw InputError((execution.device.empty() ? "CLREG_DEVICE" : "--device") +
                     (": no OpenCL device matches '" + wanted + "'"));
  }
  if (!IsAllowed(*entry, execution))
  {
    throw DeviceError(wanted.empty() ? "no OpenCL GPU was found" : entry->info.name + " is not a GPU");
  }
  if (entry->opened == nullptr)
  {
    WithDeviceErrors([entry] { entry->opened = new Device(entry->handle, entry->info); });
  }
  return *entry->opened;
}

const DeviceInfo *
OpenDeviceInfo(const Execution & execution)
{
  Registry &            registry = Registry::Instance();
  const std::lock_guard lock(registry.mutex);
  const Entry *         entry = Match(registry.entries, WantedDevice(execution));
  return entry != nullptr && entry->opened != nullptr && IsAllowed(*entry, execution) ? &entry->info : nullptr;
}

void
OpenDeviceEarly(const Execution & execution) noexcept
{
  try
  {
    if (execution.backend != Backend::CPU)
    {
      OpenDevice(execution);
    }
  }
  catch (const std::exception &)
  {
    return;
  }
}

MemoryUse
HostMemoryUse()
{
  return HostPool().Use();
}

MemoryUse
DeviceMemoryUse()
{
  MemoryUse total;
  ForEachOpenDevice(
    [&total](Device & device)
    {
      const MemoryUse use = device.Buffers().Use();
      total = { total.inUse + use.inUse, total.idle + use.idle, total.peak + use.peak };
    });
  return total;
}

void
ReleaseIdleMemory()
{
  HostPool().ReleaseIdle();
  ForEachOpenDevice([](Device & device) { device.Buffers().ReleaseIdle(); });
}
} // namespace clreg
