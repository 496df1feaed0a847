#pragma once

#include "Compute/Kernel.h"
#include "Queue.h"
#include "SelfTest.h"

#include <map>
#include <mutex>

namespace clreg
{
/** Builds a device's kernels on first use, and queues them in launches short enough for a display's watchdog. */
class Launcher
{
public:
  /** With `profiles`, the queue must have profiling on. Every program is built with `options`. */
  Launcher(
    cl_context context, cl_device_id device, Queue & queue, SelfTest & selfTest, std::string options, bool profiles);

  struct BuiltKernel
  {
    OwnedKernel             kernel;
    std::size_t             groupItems = 1;
    bool                    takesPadding = false; ///< Whether a shared launch may exceed a caller's range.
    std::atomic<bool>       isTested = false;
    std::vector<OwnedEvent> launches;
  };

  /** One that `isBatched` is of BatchedSource. */
  BuiltKernel &
  Find(const Kernel & kernel, bool isBatched);

  /** The same, once its program has passed the self-test. */
  BuiltKernel &
  Tested(const Kernel & kernel, bool isBatched);

  /** Launches take at most `mostItems`, as far as work-groups allow. `checkpoint` comes before each. */
  void
  Launch(BuiltKernel &                       built,
         LaunchRange                         range,
         const std::vector<KernelArgument> & arguments,
         std::size_t                         mostItems,
         const Checkpoint &                  checkpoint);

  /** If it profiles, writes each kernel's launches and time since the last call. */
  void
  LogKernelTimes();

private:
  using Sizes = std::array<std::size_t, 3>;

  void
  Enqueue(BuiltKernel &                       built,
          const std::vector<KernelArgument> & arguments,
          const Sizes &                       first,
          const Sizes &                       items,
          const Sizes &                       local);

  cl_context                                                             m_Context;
  cl_device_id                                                           m_Device;
  Queue &                                                                m_Queue;
  SelfTest &                                                             m_SelfTest;
  std::string                                                            m_Options;
  bool                                                                   m_Profiles;
  std::vector<std::size_t>                                               m_MostItemsAlong;
  cl_ulong                                                               m_LocalBytes;
  std::size_t                                                            m_MostReads;
  std::atomic<std::size_t>                                               m_QueuedReads = 0;
  std::mutex                                                             m_Mutex;
  std::map<std::string, OwnedProgram>                                    m_Programs;
  std::map<std::string, std::map<std::string, BuiltKernel>, std::less<>> m_Kernels; // By name, then by options.
};
} // namespace clreg
