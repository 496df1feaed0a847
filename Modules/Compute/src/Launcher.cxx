#include "Launcher.h"

#include "Batch/BatchedSource.h"
#include "Compute/Text.h"
#include "ProgramCache.h"

#include <algorithm>
#include <cstring>
#include <iostream>
#include <utility>

namespace clreg
{
namespace
{
constexpr std::size_t MostGroupItems = 256; // MOST_ITEMS in the kernels.
constexpr std::size_t MostTileItems = 128;  // Smaller groups pack better where registers are the limit.
constexpr std::size_t TileWidth = 32;

// Watchdogs allow 2 s. A compute unit that manages only 2e8 reads a second needs a sixth of that.
constexpr std::size_t MostReadsPerComputeUnit = std::size_t{ 1 } << 26U;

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

// Outer axes are cut first, which keeps a piece's memory together.
std::array<std::size_t, 3>
PieceOf(std::array<std::size_t, 3> groups, std::size_t mostGroups)
{
  for (std::size_t & count : groups)
  {
    count = std::max<std::size_t>(std::min(mostGroups, count), 1);
    mostGroups /= count;
  }
  return groups;
}

cl_ulong
TimeOf(const OwnedEvent & event, cl_profiling_info moment)
{
  cl_ulong nanoseconds = 0;
  clGetEventProfilingInfo(event.get(), moment, sizeof(nanoseconds), &nanoseconds, nullptr);
  return nanoseconds;
}
} // namespace

Launcher::Launcher(
  cl_context context, cl_device_id device, Queue & queue, SelfTest & selfTest, std::string options, bool profiles)
  : m_Context(context)
  , m_Device(device)
  , m_Queue(queue)
  , m_SelfTest(selfTest)
  , m_Options(std::move(options))
  , m_Profiles(profiles)
  , m_MostItemsAlong(AskDevice<std::vector<std::size_t>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES))
  , m_LocalBytes(AskDevice<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE))
  , m_MostReads(MostReadsPerComputeUnit * AskDevice<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS))
{
}

Launcher::BuiltKernel &
Launcher::Find(const Kernel & kernel, bool isBatched)
{
  const std::string      variant = isBatched ? "batched " + kernel.options : kernel.options;
  const std::scoped_lock lock(m_Mutex);
  const auto             named = m_Kernels.find(std::string_view(kernel.name));
  BuiltKernel &          built = (named != m_Kernels.end() ? named->second : m_Kernels[kernel.name])[variant];
  if (built.kernel)
  {
    return built;
  }
  // A return before a barrier makes PoCL 3.1 run loops on work-items that should skip them, which write out of bounds.
  built.takesPadding = Lowercase(AskDevice(m_Device, CL_DEVICE_VERSION)).find("pocl") == std::string::npos ||
                       std::strstr(kernel.program.source, "barrier(") == nullptr;
  OwnedProgram & program = m_Programs[kernel.program.name + (' ' + variant)];
  if (!program)
  {
    const std::string source =
      isBatched ? BatchedSource(kernel.program.source, built.takesPadding) : kernel.program.source;
    program = BuildProgram(m_Context, m_Device, { kernel.program.name, source.c_str() }, m_Options + kernel.options);
  }
  OwnedKernel created(CLREG_CREATE(clCreateKernel, program.get(), kernel.name));
  if (CLREG_ASK(cl_ulong, clGetKernelWorkGroupInfo, created.get(), m_Device, CL_KERNEL_LOCAL_MEM_SIZE) > m_LocalBytes)
  {
    throw DeviceError(std::string("the kernel ") + kernel.name + " needs more local memory than the device has");
  }
  built.groupItems = PowerOfTwoWithin(
    std::min({ MostGroupItems, m_MostItemsAlong[0],
               CLREG_ASK(std::size_t, clGetKernelWorkGroupInfo, created.get(), m_Device, CL_KERNEL_WORK_GROUP_SIZE) }));
  built.kernel = std::move(created);
  return built;
}

// A kernel's arguments are the one part of OpenCL that threads may not share.
void
Launcher::Enqueue(BuiltKernel &                       built,
                  const std::vector<KernelArgument> & arguments,
                  const Sizes &                       first,
                  const Sizes &                       items,
                  const Sizes &                       local)
{
  const std::scoped_lock lock(m_Mutex);
  cl_uint                index = 0;
  for (const KernelArgument & argument : arguments)
  {
    const void * const memory = argument.buffer != nullptr ? argument.buffer->get() : nullptr;
    CLREG_CALL(clSetKernelArg, built.kernel.get(), index++,
               argument.buffer != nullptr ? sizeof(cl_mem) : argument.bytes,
               argument.buffer != nullptr ? static_cast<const void *>(&memory) : argument.value);
  }
  cl_event launch = nullptr;
  CLREG_CALL(clEnqueueNDRangeKernel, m_Queue.Handle(), built.kernel.get(), 3, first.data(), items.data(), local.data(),
             0, nullptr, m_Profiles ? &launch : nullptr);
  if (m_Profiles)
  {
    built.launches.emplace_back(launch);
  }
}

Launcher::BuiltKernel &
Launcher::Tested(const Kernel & kernel, bool isBatched)
{
  BuiltKernel & built = Find(kernel, isBatched);
  if (!built.isTested && !IsSelfTesting())
  {
    m_SelfTest.Require(kernel.program);
    built.isTested = true;
  }
  return built;
}

void
Launcher::Launch(BuiltKernel &                       built,
                 LaunchRange                         range,
                 const std::vector<KernelArgument> & arguments,
                 std::size_t                         mostItems,
                 const Checkpoint &                  checkpoint)
{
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
  const std::size_t groupReads = std::max<std::size_t>(range.reads, 1) * (range.countsGroups ? 1 : groupItems);
  const Sizes       piece = PieceOf(groups, std::min(mostItems / groupItems, m_MostReads / groupReads));
  for (std::size_t z = 0; z < groups[2]; z += piece[2])
  {
    for (std::size_t y = 0; y < groups[1]; y += piece[1])
    {
      for (std::size_t x = 0; x < groups[0]; x += piece[0])
      {
        const Sizes own{ std::min(piece[0], groups[0] - x), std::min(piece[1], groups[1] - y),
                         std::min(piece[2], groups[2] - z) };
        // Waiting keeps a driver from joining the launches again, and an abort from having a long queue before it.
        const std::size_t reads = own[0] * own[1] * own[2] * groupReads;
        m_QueuedReads += reads;
        if (m_QueuedReads > 2 * m_MostReads)
        {
          m_QueuedReads = reads;
          m_Queue.Finish();
        }
        Pass(checkpoint);
        Enqueue(built, arguments, { x * local[0], y * local[1], z }, { own[0] * local[0], own[1] * local[1], own[2] },
                local);
      }
    }
  }
}

void
Launcher::LogKernelTimes()
{
  if (!m_Profiles)
  {
    return;
  }
  const std::scoped_lock lock(m_Mutex);
  for (auto & [name, variants] : m_Kernels)
  {
    std::size_t launches = 0;
    cl_ulong    nanoseconds = 0;
    for (auto & [options, built] : variants)
    {
      for (const OwnedEvent & launch : std::exchange(built.launches, {}))
      {
        ++launches;
        nanoseconds += TimeOf(launch, CL_PROFILING_COMMAND_END) - TimeOf(launch, CL_PROFILING_COMMAND_START);
      }
    }
    if (launches > 0)
    {
      std::cerr << "clreg kernel: " << name << ' ' << launches << " launches " << nanoseconds / 1000 << " us\n";
    }
  }
}
} // namespace clreg
