#ifndef clregDevice_h
#define clregDevice_h

#include "Compute/Pool.h"
#include "Launcher.h"
#include "Staging.h"

namespace clreg
{
/** An open OpenCL device. Its one queue is in order, so a buffer may go back to the pool while work on it waits. */
class Device : public std::enable_shared_from_this<Device>
{
public:
  Device(cl_platform_id platform, cl_device_id device, DeviceInfo info);

  const DeviceInfo &
  Info() const
  {
    return m_Info;
  }
  Queue &
  Commands()
  {
    return m_Queue;
  }
  Pool &
  Buffers()
  {
    return m_Pool;
  }
  Staging &
  Transfers()
  {
    return m_Staging;
  }
  Launcher &
  Kernels()
  {
    return m_Launcher;
  }

  /** Throws a MemoryError unless this much could be in use at once. */
  void
  CheckRoomFor(std::size_t bytes, std::size_t largestBufferBytes) const;

  /** After a driver's error its context may be beyond use, so the next job opens the device afresh. This one closes
   * with its last buffer. */
  void
  Retire()
  {
    m_IsRetired = true;
  }
  bool
  IsRetired() const
  {
    return m_IsRetired || m_Queue.HasFailed();
  }

private:
  void *
  Allocate(std::size_t bytes);
  void
  Release(void * memory, std::size_t bytes);

  DeviceInfo        m_Info;
  OwnedContext      m_Context;
  Queue             m_Queue;
  Launcher          m_Launcher;
  std::size_t       m_AllocatedBytes = 0; // Guarded by the pool.
  Pool              m_Pool;
  Staging           m_Staging; // Closes first, and waits for the queue.
  std::atomic<bool> m_IsRetired = false;
};
} // namespace clreg

#endif
