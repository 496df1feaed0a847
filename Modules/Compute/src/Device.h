#ifndef clregDevice_h
#define clregDevice_h

#include "Kernel.h"
#include "Pool.h"
#include "Staging.h"

#include <atomic>
#include <map>

namespace clreg
{
/** An open OpenCL device. Its one queue is in order, so a buffer may go back to the pool while work on it waits. */
class Device
{
public:
  Device(cl::Device device, DeviceInfo info);

  const DeviceInfo &
  Info() const
  {
    return m_Info;
  }
  const cl::CommandQueue &
  Queue() const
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

  /** Splits the launch into pieces of at most `mostItems`, as far as work-groups allow. */
  void
  Launch(const Kernel &                        kernel,
         LaunchRange                           range,
         std::initializer_list<KernelArgument> arguments,
         std::size_t                           mostItems);

  /** At CLREG_LOG=2, writes each kernel's launches and time since the last call. */
  void
  LogKernelTimes();

private:
  struct BuiltKernel
  {
    cl::Kernel             kernel;
    std::size_t            groupItems = 1;
    std::vector<cl::Event> launches;
  };

  void *
  Allocate(std::size_t bytes);
  void
  Release(void * memory);
  BuiltKernel &
  Find(const Kernel & kernel);

  cl::Device                         m_Device;
  DeviceInfo                         m_Info;
  bool                               m_Profiles;
  std::vector<std::size_t>           m_MostItemsAlong;
  cl::Context                        m_Context;
  cl::CommandQueue                   m_Queue;
  Staging                            m_Staging;
  std::size_t                        m_AllocatedBytes = 0; // Guarded by the pool.
  Pool                               m_Pool;
  std::mutex                         m_KernelMutex;
  std::map<std::string, cl::Program> m_Programs;
  std::map<std::string, BuiltKernel> m_Kernels;
};
} // namespace clreg

#endif
