#include "Compute/Executor.h"

#include "Batch/Lane.h"
#include "Compute/HostMemory.h"
#include "Device.h"

#include <algorithm>
#include <cstring>

namespace clreg
{
namespace
{
std::atomic<std::size_t> ImageUploads;
std::atomic<std::size_t> ImageDownloads;
std::atomic<std::size_t> UploadedBytes;
std::atomic<std::size_t> DownloadedBytes;

void
CountTraffic(std::atomic<std::size_t> & counter, std::size_t amount)
{
  counter += IsSelfTesting() ? 0 : amount;
}

cl_mem
OnCard(const Buffer & buffer)
{
  return static_cast<cl_mem>(buffer.get());
}
} // namespace

Traffic
DeviceTraffic()
{
  return { ImageUploads, ImageDownloads, UploadedBytes, DownloadedBytes };
}

const DeviceInfo &
Executor::Info() const
{
  return m_Device->info;
}

int
Executor::RunLength(Extent size, int longest, int share) const
{
  constexpr std::ptrdiff_t itemsPerComputeUnit = 2048;
  share *= m_Lane != nullptr ? static_cast<int>(m_Lane->Companions()) : 1;
  return static_cast<int>(
    std::clamp<std::ptrdiff_t>(share * CountOf(size) / (itemsPerComputeUnit * Info().computeUnits), 1, longest));
}

Buffer
Executor::AllocateBytes(std::size_t bytes) const
{
  return m_Lane != nullptr ? m_Lane->Allocate(bytes)
         : OnDevice()      ? m_Device->pool.Take(bytes, m_Device->shared_from_this())
                           : HostPool().Take(bytes);
}

Resident
Executor::Keep(const Buffer & buffer) const
{
  return { m_Lane != nullptr ? m_Lane->Lasting(buffer) : buffer, m_Device };
}

Buffer
Executor::Borrow(const void * source, std::size_t bytes) const
{
  if (!OnDevice())
  {
    return { Buffer(), const_cast<void *>(source) }; // Owns nothing.
  }
  Buffer buffer = AllocateBytes(bytes);
  Write(buffer, source, bytes);
  CountTraffic(ImageUploads, 1);
  return buffer;
}

void
Executor::ReadImage(void * target, const Buffer & source, std::size_t bytes) const
{
  CountTraffic(ImageDownloads, OnDevice() ? 1 : 0);
  ReadBytes(target, source, 0, bytes);
}

void
Executor::Write(const Buffer & target, const void * source, std::size_t bytes) const
{
  if (OnDevice())
  {
    m_Lane != nullptr ? m_Lane->Write(m_Threads, target, source, bytes)
                      : m_Device->staging.Upload(m_Threads, OnCard(target), 0, source, bytes);
    CountTraffic(UploadedBytes, bytes);
  }
  else if (bytes > 0)
  {
    ParallelCopy(m_Threads, target.get(), source, bytes);
  }
}

void
Executor::CheckQueue() const
{
  if (OnDevice() && m_Device->queue.HasFailed())
  {
    throw DeviceError(Info().name + " failed during this job");
  }
}

void
Executor::Read(void * target, const Buffer & source, std::size_t offset, std::size_t bytes) const
{
  ReadBytes(target, source, offset, bytes);
  CheckQueue();
}

void
Executor::ReadBytes(void * target, const Buffer & source, std::size_t offset, std::size_t bytes) const
{
  if (OnDevice())
  {
    m_Lane != nullptr ? m_Lane->Read(m_Threads, target, source, offset, bytes)
                      : m_Device->staging.Download(m_Threads, target, OnCard(source), offset, bytes);
    CountTraffic(DownloadedBytes, bytes);
  }
  else if (bytes > 0)
  {
    ParallelCopy(m_Threads, target, HostData<char>(source) + offset, bytes);
  }
}

void
Executor::Copy(const Buffer & target,
               std::size_t    targetOffset,
               const Buffer & source,
               std::size_t    bytes,
               std::size_t    sourceOffset) const
{
  if (m_Lane != nullptr)
  {
    m_Lane->Copy(target, targetOffset, source, sourceOffset, bytes);
  }
  else if (OnDevice())
  {
    CLREG_CALL(clEnqueueCopyBuffer, m_Device->queue.Handle(), OnCard(source), OnCard(target), sourceOffset,
               targetOffset, bytes, 0, nullptr, nullptr);
  }
  else
  {
    ParallelCopy(m_Threads, HostData<char>(target) + targetOffset, HostData<char>(source) + sourceOffset, bytes);
  }
}

void
Executor::Zero(const Buffer & buffer, std::size_t bytes) const
{
  if (m_Lane != nullptr)
  {
    m_Lane->Copy(buffer, 0, {}, 0, bytes);
  }
  else if (OnDevice())
  {
    const cl_uint zero = 0;
    CLREG_CALL(clEnqueueFillBuffer, m_Device->queue.Handle(), OnCard(buffer), &zero, sizeof(zero), 0, bytes, 0, nullptr,
               nullptr);
  }
  else
  {
    std::memset(buffer.get(), 0, bytes);
  }
}

void
Executor::Flush() const
{
  if (OnDevice())
  {
    m_Lane != nullptr ? m_Lane->Wait() : m_Device->queue.Flush();
  }
}

void
Executor::Finish() const
{
  if (OnDevice())
  {
    m_Lane != nullptr ? m_Lane->Wait({ true }) : m_Device->queue.Finish();
    CheckQueue();
  }
}

void
Executor::ParallelFor(std::ptrdiff_t count, std::ptrdiff_t grain, const RangeBody & body) const
{
  const std::ptrdiff_t betweenCheckpoints = 128 * std::max<std::ptrdiff_t>(grain, 1);
  clreg::ParallelFor(m_Threads, count, grain,
                     [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                     {
                       for (; begin < end; begin += betweenCheckpoints)
                       {
                         Pass(m_Checkpoint);
                         body(begin, std::min(begin + betweenCheckpoints, end));
                       }
                     });
}

void
Executor::LaunchArguments(const Kernel & kernel, LaunchRange range, const std::vector<KernelArgument> & arguments) const
{
  if (m_Lane != nullptr)
  {
    Pass(m_Checkpoint);
    m_Lane->Launch(kernel, range, arguments);
    return;
  }
  m_Device->launcher.Launch(m_Device->launcher.Tested(kernel, false), range, arguments, m_MostLaunchItems,
                            m_Checkpoint);
}
} // namespace clreg
