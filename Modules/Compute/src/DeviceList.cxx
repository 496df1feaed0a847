#include "DeviceList.h"

#include "Compute/HostMemory.h"
#include "Compute/System.h"
#include "Compute/Text.h"
#include "Device.h"

namespace clreg
{
namespace
{
constexpr cl_int NoPlatform = -1001; // CL_PLATFORM_NOT_FOUND_KHR, which Apple's headers lack.

struct Entry
{
  cl_platform_id            platform;
  cl_device_id              handle;
  DeviceInfo                info;
  std::shared_ptr<Device>   opened{};
  std::shared_ptr<SelfTest> selfTest{};
};

struct Registry
{
  std::mutex         mutex;
  bool               listed = false;
  bool               isForbidden = false;
  std::string        failure; // Of a driver that could not list its devices, and is asked again.
  std::vector<Entry> entries;
};

// Never destroyed: drivers unload in no fixed order at exit.
Registry *&
CurrentRegistry()
{
  static Registry * registry = new Registry;
  return registry;
}

// A driver's threads do not survive a fork, so the child must neither use nor release what the parent opened.
void
ForbidInForkedChildren()
{
  const auto forbid = []
  {
    CurrentRegistry() = new Registry;
    CurrentRegistry()->listed = CurrentRegistry()->isForbidden = true;
  };
  static std::once_flag once;
  std::call_once(once, CallInForkedChildren, forbid);
}

DeviceInfo
Describe(cl_platform_id platform, cl_device_id device)
{
  const auto type = AskDevice<cl_device_type>(device, CL_DEVICE_TYPE);
  DeviceInfo info;
  info.name = AskDevice(device, CL_DEVICE_NAME);
  info.platform = CLREG_ASK(std::string, clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  info.version = AskDevice(device, CL_DEVICE_VERSION);
  info.driver = AskDevice(device, CL_DRIVER_VERSION);
  // A simulator that claims every type runs on the CPU.
  info.type = (type & CL_DEVICE_TYPE_CPU) != 0 ? "cpu" : ((type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu" : "accelerator");
  info.memoryBytes = AskDevice<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.largestBufferBytes = AskDevice<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.computeUnits = static_cast<int>(AskDevice<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  info.hasDoubles = AskDevice(device, CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") != std::string::npos;
  info.hasDoubles &= info.platform != "rusticl"; // Mesa 25.0 offers them on request, and gets them wrong.
  info.sharesHostMemory = AskDevice<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
  return info;
}

bool
IsUsable(cl_device_id device)
{
  return AskDevice<cl_bool>(device, CL_DEVICE_AVAILABLE) != CL_FALSE &&
         AskDevice<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != CL_FALSE &&
         AskDevice<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) != CL_FALSE &&
         AskDevice(device, CL_DEVICE_VERSION) >= "OpenCL 1.2";
}

// Having none is reported as the error `none`.
template <typename THandle, typename TList, typename... TKeys>
std::vector<THandle>
HandlesFrom(const char * name, TList list, cl_int none, TKeys... keys)
{
  cl_uint      count = 0;
  const cl_int status = list(keys..., 0, nullptr, &count);
  Check(status == none ? CL_SUCCESS : status, name);
  std::vector<THandle> handles(status == none ? 0 : count);
  Check(handles.empty() ? CL_SUCCESS : list(keys..., count, handles.data(), nullptr), name);
  return handles;
}

std::vector<cl_platform_id>
Platforms()
{
  // CUDA's loader cuts this list at its first colon, in place, which would hide the other drivers from child processes.
  char * const      drivers = std::getenv("OCL_ICD_FILENAMES");
  const std::string whole = drivers != nullptr ? drivers : "";
  auto              platforms = HandlesFrom<cl_platform_id>("clGetPlatformIDs", clGetPlatformIDs, NoPlatform);
  if (drivers != nullptr && whole != drivers)
  {
    whole.copy(drivers, whole.size());
  }
  return platforms;
}

std::vector<Entry>
FindDevices(std::string & failure)
{
  // One broken driver must not hide the others.
  const auto attempt = [&failure](const std::function<void()> & work)
  {
    try
    {
      work();
    }
    catch (const DriverError & error)
    {
      failure = error.what();
    }
  };
  std::vector<Entry> entries;
  const auto         addDevicesOf = [&entries](cl_platform_id platform)
  {
    for (cl_device_id device :
         HandlesFrom<cl_device_id>("clGetDeviceIDs", clGetDeviceIDs, CL_DEVICE_NOT_FOUND, platform, CL_DEVICE_TYPE_ALL))
    {
      if (IsUsable(device))
      {
        entries.push_back({ platform, device, Describe(platform, device) });
      }
    }
  };
  attempt(
    [&]
    {
      for (cl_platform_id platform : Platforms())
      {
        attempt([&] { addDevicesOf(platform); });
      }
    });
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry & a, const Entry & b) { return IsBetterDevice(a.info, b.info); });
  for (std::size_t n = 0; n < entries.size(); ++n)
  {
    entries[n].info.index = static_cast<int>(n);
    entries[n].selfTest = std::make_shared<SelfTest>(entries[n].info);
  }
  return entries;
}

std::vector<Entry> &
Entries(Registry & registry)
{
  if (!registry.listed)
  {
    ForbidInForkedChildren();
    registry.failure.clear();
    std::vector<Entry> found = FindDevices(registry.failure);
    for (Entry & entry : found)
    {
      for (const Entry & known : registry.entries)
      {
        if (known.handle == entry.handle)
        {
          entry.opened = known.opened;
          entry.selfTest = known.selfTest;
          entry.selfTest->index = entry.info.index;
        }
      }
    }
    registry.entries = std::move(found);
    registry.listed = registry.failure.empty();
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
  const auto matches = [&](const Entry & entry)
  {
    return isIndex ? std::stoi(wanted) == entry.info.index
                   : Lowercase(entry.info.name).find(Lowercase(wanted)) != std::string::npos;
  };
  const auto match = std::find_if(entries.begin(), entries.end(), matches);
  return match == entries.end() ? nullptr : &*match;
}

bool
IsAllowed(const Entry & entry, const Execution & execution)
{
  return execution.backend == Backend::OpenCL || entry.info.type != "cpu";
}

bool
HasFailed(const Entry & entry)
{
  return !IsSelfTesting() && !entry.selfTest->Failure().empty();
}

// Where the best device has failed its self-test, the next best stands in.
Entry *
Choose(std::vector<Entry> & entries, const Execution & execution)
{
  Entry * match = Match(entries, WantedDevice(execution));
  if (match == nullptr || NamesDevice(execution) || !HasFailed(*match))
  {
    return match;
  }
  const auto sound =
    std::find_if(entries.begin(), entries.end(),
                 [&](const Entry & entry) { return IsAllowed(entry, execution) && !HasFailed(entry); });
  return sound != entries.end() ? &*sound : match;
}

void
ForEachOpenDevice(const std::function<void(Device &)> & visit)
{
  Registry &             registry = *CurrentRegistry();
  const std::scoped_lock lock(registry.mutex);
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
NamesDevice(const Execution & execution)
{
  return execution.isDeviceNamed && !WantedDevice(execution).empty();
}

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
  Registry &              registry = *CurrentRegistry();
  const std::scoped_lock  lock(registry.mutex);
  std::vector<DeviceInfo> devices;
  for (const Entry & entry : Entries(registry))
  {
    devices.emplace_back(entry.info).failure = entry.selfTest->Failure();
  }
  return devices;
}

std::vector<CheckResult>
CheckDevice(int index)
{
  Registry &       registry = *CurrentRegistry();
  std::unique_lock lock(registry.mutex);
  const Entry *    entry = Match(Entries(registry), std::to_string(index));
  if (entry == nullptr || entry->info.index != index)
  {
    throw InputError("there is no OpenCL device " + std::to_string(index));
  }
  const std::shared_ptr<SelfTest> test = entry->selfTest;
  lock.unlock();
  return test->RunAll();
}

std::shared_ptr<Device>
OpenDevice(const Execution & execution)
{
  Registry &             registry = *CurrentRegistry();
  const std::scoped_lock lock(registry.mutex);
  const std::string      wanted = WantedDevice(execution);
  Entry *                entry = Choose(Entries(registry), execution);
  if (registry.isForbidden)
  {
    throw DeviceError("this process was forked from one that had used OpenCL; start workers by spawning them");
  }
  if ((entry == nullptr || !IsAllowed(*entry, execution)) && !registry.failure.empty())
  {
    throw DeviceError("an OpenCL driver could not list its devices: " + registry.failure);
  }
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
  if (HasFailed(*entry))
  {
    throw SelfTestError(entry->selfTest->Failure());
  }
  if (entry->opened == nullptr || entry->opened->isRetired || entry->opened->queue.HasFailed())
  {
    entry->opened.reset(); // Its memory goes back first.
    entry->opened = std::make_shared<Device>(entry->platform, entry->handle, entry->info, entry->selfTest);
  }
  return entry->opened;
}

std::optional<DeviceInfo>
OpenDeviceInfo(const Execution & execution)
{
  Registry &             registry = *CurrentRegistry();
  const std::scoped_lock lock(registry.mutex);
  const Entry *          entry = Choose(registry.entries, execution);
  return entry != nullptr && entry->opened != nullptr && IsAllowed(*entry, execution) ? std::optional(entry->info)
                                                                                      : std::nullopt;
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
      const MemoryUse use = device.pool.Use();
      total = { total.inUse + use.inUse, total.idle + use.idle, total.peak + use.peak };
    });
  return total;
}

void
ReleaseIdleMemory()
{
  HostPool().ReleaseIdle();
  ForEachOpenDevice([](Device & device) { device.pool.ReleaseIdle(); });
}

void
CloseDevices()
{
  Registry &             registry = *CurrentRegistry();
  const std::scoped_lock lock(registry.mutex);
  registry.entries.clear();
  registry.listed = registry.isForbidden;
}
} // namespace clreg
