#pragma once

#include "Compute/Pool.h"
#include "Launcher.h"
#include "SelfTest.h"
#include "Staging.h"

namespace clreg
{
/** An open OpenCL device. Its one queue is in order, so a buffer may go back to the pool while work on it waits. */
class Device : public std::enable_shared_from_this<Device>
{
  // These come first, to outlive the parts that use them.
  OwnedContext m_Context;
  std::size_t  m_AllocatedBytes = 0; // Guarded by the pool.

public:
  Device(cl_platform_id platform, cl_device_id device, DeviceInfo description, std::shared_ptr<SelfTest> test);

  /** All its memory, or CLREG_DEVICE_MEMORY_MB. */
  std::size_t
  AllowedBytes() const;

  /** Throws a MemoryError unless this much could be in use at once. */
  void
  CheckRoomFor(std::size_t bytes, std::size_t largestBufferBytes) const;

  const DeviceInfo                info;
  const std::shared_ptr<SelfTest> selfTest;
  Queue                           queue;
  Launcher                        launcher;
  Pool                            pool;
  Staging                         staging; ///< Closes first, and waits for the queue.

  /** After a driver's error its context may be beyond use, so the next job opens the device afresh. This one closes
   * with its last buffer. */
  std::atomic<bool> isRetired = false;

private:
  void *
  Allocate(std::size_t bytes);
  void
  Release(void * memory, std::size_t bytes);
};
} // namespace clreg
