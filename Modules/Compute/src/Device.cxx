#include "Device.h"

#include "ProgramCache.h"
#include "Text.h"
#include "clregErrors.h"

#include <iostream>

namespace clreg
{
namespace
{
using Sizes = std::array<std::size_t, 3>;

constexpr std::size_t MostGroupItems = 256; // MOST_ITEMS in the kernels.
constexpr std::size_t MostTileItems = 128;  // Smaller groups pack better where registers are the limit.
constexpr std::size_t TileWidth = 32;

std::size_t
PowerOfTwoWithin(std::size_t limit)
{
  std::size_t power = 1;
  while (2 * power <= limit)
  {
    power *= 2;
  }
  return power;
}

std::string
Megabytes(std::size_t bytes)
{
  return std::to_string(((bytes - 1) >> 20U) + 1) + " MB";
}

std::size_t
AllowedBytes(const DeviceInfo & info)
{
  const std::string text = Environment("CLREG_DEVICE_MEMORY_MB");
  if (text.empty())
  {
    return info.memoryBytes;
  }
  if (text.size() > 9 || text.find_first_not_of("0123456789") != std::string::npos)
  {
    throw InputError("CLREG_DEVICE_MEMORY_MB: '" + text + "' is not a whole number of megabytes");
  }
  return std::min<std::size_t>(info.memoryBytes, std::stoull(text) << 20U);
}

// Outer axes are cut first, which keeps a piece's memory together.
Sizes
PieceOf(Sizes groups, std::size_t mostGroups)
{
  for (std::size_t & count : groups)
  {
    count = std::clamp<std::size_t>(mostGroups, 1, count);
    mostGroups /= count;
  }
  return groups;
}
} // namespace

Device::Device(cl::Device device, DeviceInfo info)
  : m_Device(std::move(device))
  , m_Info(std::move(info))
  , m_Profiles(LogLevel() >= 2)
  , m_MostItemsAlong(m_Device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>())
  , m_Context(m_Device)
  , m_Queue(m_Context, m_Device, m_Profiles ? CL_QUEUE_PROFILING_ENABLE : 0)
  , m_Staging(m_Context, m_Queue)
  , m_Pool([this](std::size_t bytes) { return Allocate(bytes); },
           [this](void * memory) { Release(memory); },
           m_Info.memoryBytes / 4)
{
}

void *
Device::Allocate(std::size_t bytes)
{
  if (bytes > m_Info.largestBufferBytes)
  {
    throw DeviceError("a buffer of " + Megabytes(bytes) + " is larger than " + m_Info.name + " allows");
  }
  if (m_AllocatedBytes + bytes > AllowedBytes(m_Info))
  {
    throw DeviceError("the job needs at least " + Megabytes(m_AllocatedBytes + bytes) +
                      ", more memory than is allowed on " + m_Info.name);
  }
  cl::Buffer buffer(m_Context, CL_MEM_READ_WRITE, bytes);
  m_AllocatedBytes += bytes;
  return std::exchange(buffer(), nullptr);
}

void
Device::Release(void * memory)
{
  std::size_t bytes = 0;
  clGetMemObjectInfo(static_cast<cl_mem>(memory), CL_MEM_SIZE, sizeof(bytes), &bytes, nullptr);
  m_AllocatedBytes -= bytes;
  clReleaseMemObject(static_cast<cl_mem>(memory));
}

Device::BuiltKernel &
Device::Find(const Kernel & kernel)
{
  BuiltKernel & built = m_Kernels[kernel.name + (' ' + kernel.options)];
  if (built.kernel() == nullptr)
  {
    cl::Program & program = m_Programs[kernel.program.name + (' ' + kernel.options)];
    if (program() == nullptr)
    {
      program = BuildProgram(m_Context, m_Device, kernel.program, kernel.options);
    }
    const cl::Kernel created(program, kernel.name);
    built.groupItems = PowerOfTwoWithin(
      std::min({ MostGroupItems, m_MostItemsAlong[0], created.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(m_Device) }));
    built.kernel = created;
  }
  return built;
}

void
Device::Launch(const Kernel &                        kernel,
               LaunchRange                           range,
               std::initializer_list<KernelArgument> arguments,
               std::size_t                           mostItems)
{
  const std::lock_guard lock(m_KernelMutex);
  BuiltKernel &         built = Find(kernel);
  cl_uint               index = 0;
  for (const KernelArgument & argument : arguments)
  {
    built.kernel.setArg(index++, argument.bytes, argument.value);
  }

  const std::size_t groupItems = range.countsGroups ? built.groupItems : std::min(built.groupItems, MostTileItems);
  Sizes             local{ groupItems, 1, 1 };
  Sizes             groups{ static_cast<std::size_t>(range.count.x), static_cast<std::size_t>(range.count.y),
                static_cast<std::size_t>(range.count.z) };
  if (!range.countsGroups)
  {
    local[1] = PowerOfTwoWithin(std::min({ groupItems / TileWidth, groups[1], m_MostItemsAlong[1] }));
    local[0] /= local[1];
    groups = { (groups[0] + local[0] - 1) / local[0], (groups[1] + local[1] - 1) / local[1], groups[2] };
  }
  const Sizes piece = PieceOf(groups, mostItems / groupItems);
  for (std::size_t z = 0; z < groups[2]; z += piece[2])
  {
    for (std::size_t y = 0; y < groups[1]; y += piece[1])
    {
      for (std::size_t x = 0; x < groups[0]; x += piece[0])
      {
        const cl::NDRange items(std::min(piece[0], groups[0] - x) * local[0],
                                std::min(piece[1], groups[1] - y) * local[1], std::min(piece[2], groups[2] - z));
        m_Queue.enqueueNDRangeKernel(built.kernel, { x * local[0], y * local[1], z }, items, { local[0], local[1], 1 },
                                     nullptr, m_Profiles ? &built.launches.emplace_back() : nullptr);
      }
    }
  }
}

void
Device::LogKernelTimes()
{
  if (!m_Profiles)
  {
    return;
  }
  const std::lock_guard lock(m_KernelMutex);
  m_Queue.finish();
  for (auto & [name, built] : m_Kernels)
  {
    cl_ulong nanoseconds = 0;
    for (const cl::Event & launch : built.launches)
    {
      nanoseconds +=
        launch.getProfilingInfo<CL_PROFILING_COMMAND_END>() - launch.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    }
    if (!built.launches.empty())
    {
      std::cerr << "clreg kernel: " << name.substr(0, name.find(' ')) << ' ' << built.launches.size() << " launches "
                << nanoseconds / 1000 << " us\n";
    }
    built.launches.clear();
  }
}
} // namespace clreg
