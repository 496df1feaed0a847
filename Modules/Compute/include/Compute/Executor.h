#pragma once

#include "Compute/Buffer.h"
#include "Compute/Kernel.h"
#include "Compute/Parallel.h"
#include "clregDevices.h"
#include "clregResident.h"

#include <type_traits>
#include <vector>

namespace clreg
{
class Lane;

/** Memory and work on one backend. Work on a device is queued; only downloads and Finish() wait for it. */
class Executor
{
public:
  /** A null device means the CPU. */
  Executor(Device * device, int threads, Checkpoint checkpoint = {})
    : m_Device(device)
    , m_Threads(threads)
    , m_Checkpoint(std::move(checkpoint))
  {
  }

  Executor
  OnHost() const
  {
    return { nullptr, m_Threads, m_Checkpoint };
  }

  bool
  OnDevice() const
  {
    return m_Device != nullptr;
  }
  int
  Threads() const
  {
    return m_Threads;
  }
  const DeviceInfo &
  Info() const;

  /** How many voxels along z a work-item should walk: as many as still leave the device full. A kernel of many
   * registers fills it with a `share` of the items: 2 for half. No result may depend on it. */
  int
  RunLength(Extent size, int longest, int share = 1) const;

  /** Larger launches are split. */
  void
  LimitLaunches(std::size_t items)
  {
    m_MostLaunchItems = items;
  }

  template <typename T = float>
  Buffer
  Allocate(std::size_t count) const
  {
    return AllocateBytes(count * sizeof(T));
  }

  template <typename T = float>
  Buffer
  Zeros(std::size_t count) const
  {
    Buffer buffer = Allocate<T>(count);
    Zero(buffer, count * sizeof(T));
    return buffer;
  }

  template <typename T>
  Buffer
  Upload(const std::vector<T> & values) const
  {
    Buffer buffer = Allocate<T>(values.size());
    Write(buffer, values.data(), values.size() * sizeof(T));
    return buffer;
  }

  template <typename T = float>
  std::vector<T>
  Download(const Buffer & buffer, std::size_t count) const
  {
    std::vector<T> values(count);
    Read(values.data(), buffer, 0, count * sizeof(T));
    return values;
  }

  /** An image's pixels on the backend. The CPU uses `source` in place, so it must outlive the buffer. */
  Buffer
  Borrow(const void * source, std::size_t bytes) const;

  /** The only way for a buffer to outlive a job of a batch. */
  Resident
  Keep(const Buffer & buffer) const;

  bool
  Holds(const Resident & resident) const
  {
    return resident.buffer && resident.device == m_Device;
  }

  /** Read, counted as an image's download. Only Finish() tells whether the work before it was sound. */
  void
  ReadImage(void * target, const Buffer & source, std::size_t bytes) const;

  void
  Write(const Buffer & target, const void * source, std::size_t bytes) const;
  void
  Read(void * target, const Buffer & source, std::size_t offset, std::size_t bytes) const;
  void
  Copy(const Buffer & target,
       std::size_t    targetOffset,
       const Buffer & source,
       std::size_t    bytes,
       std::size_t    sourceOffset = 0) const;
  void
  Zero(const Buffer & buffer, std::size_t bytes) const;
  void
  Flush() const;
  void
  Finish() const;

  void
  ParallelFor(std::ptrdiff_t count, std::ptrdiff_t grain, const RangeBody & body) const;

  /** Over the rows of an image, in ranges that are worth a thread. */
  void
  ParallelForRows(Extent size, const RangeBody & body) const
  {
    ParallelFor(std::ptrdiff_t{ size.y } * size.z, DivideUp(1024, size.x), body);
  }

  template <typename... TArguments>
  void
  Launch(const Kernel & kernel, LaunchRange range, const TArguments &... arguments) const
  {
    LaunchArguments(kernel, range, { ArgumentOf(arguments)... });
  }

  /** Gets its number, and an executor of its own. */
  using BatchJob = std::function<void(std::size_t, const Executor &)>;

  /** Runs independent jobs side by side, each of which needs about `bytesEach`. On a device they share launches and
   * transfers, and each gets the bits that it would alone. A job may run on any thread, and again if memory runs out
   * beside others. An exception ends them all. */
  void
  RunBatch(std::size_t count, std::size_t bytesEach, const BatchJob & job) const;

private:
  static KernelArgument
  ArgumentOf(const Buffer & buffer)
  {
    return { nullptr, 0, &buffer };
  }

  template <typename T>
  static KernelArgument
  ArgumentOf(const T & value)
  {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
    return { &value, sizeof value };
  }

  /** Leaves undone those for which there is no room. */
  void
  RunInLanes(
    std::size_t first, std::size_t end, std::size_t bytesEach, const BatchJob & job, std::vector<char> & isDone) const;
  void
  LaunchArguments(const Kernel & kernel, LaunchRange range, const std::vector<KernelArgument> & arguments) const;
  void
  ReadBytes(void * target, const Buffer & source, std::size_t offset, std::size_t bytes) const;
  void
  CheckQueue() const;
  Buffer
  AllocateBytes(std::size_t bytes) const;

  Device *    m_Device;
  int         m_Threads;
  Checkpoint  m_Checkpoint;
  std::size_t m_MostLaunchItems = MostLaunchItems;
  Lane *      m_Lane = nullptr; // Of a job in a batch on a device.
};
} // namespace clreg
