#pragma once

#include "Batch/FreeSpace.h"
#include "Batch/Lockstep.h"

namespace clreg
{
/** A lane ran out of memory beside others. Unlike a MemoryError, this makes no job go on in pieces. */
struct CrowdedLane : std::exception
{
};

/** One job of a batch on a device. It records the job's work until the job has to wait. Only buffers in one memory can
 * share a launch, so it takes them from its range of an arena that all lanes share. */
class Lane
{
public:
  Lane(Lockstep & lockstep, cl_mem arena, std::size_t number, std::size_t bytes);
  Lane(const Lane &) = delete;
  Lane &
  operator=(const Lane &) = delete;

  std::size_t
  Companions() const
  {
    return m_Lockstep.lanes;
  }

  /** The buffer must not outlive the lane. */
  Buffer
  Allocate(std::size_t bytes);

  /** The buffer, or a copy of it that may outlive the lane. */
  Buffer
  Lasting(const Buffer & buffer);

  void
  Launch(const Kernel & kernel, LaunchRange range, const std::vector<KernelArgument> & arguments);

  /** With no source, the bytes become 0. */
  void
  Copy(const Buffer & target, std::size_t targetOffset, const Buffer & source, std::size_t offset, std::size_t bytes);

  void
  Write(int threads, const Buffer & target, const void * source, std::size_t bytes);

  void
  Read(int threads, void * target, const Buffer & source, std::size_t offset, std::size_t bytes);

  /** Until the work so far has been queued, and the wish is met. */
  void
  Wait(const Lockstep::Wish & wish = {});

private:
  struct Part;

  Buffer
  FromPool(std::size_t bytes);

  Launcher::BuiltKernel &
  Built(const Kernel & kernel);

  /** Where in its memory the buffer starts. Keeps a pool's buffer from other jobs until the work on it is queued. */
  std::size_t
  Use(const Buffer & buffer);

  Lockstep &                                              m_Lockstep;
  cl_mem                                                  m_Arena;
  FreeSpace                                               m_Free;
  Recording                                               m_Recording;
  std::vector<Buffer>                                     m_Held;
  std::vector<std::pair<Kernel, Launcher::BuiltKernel *>> m_Built; // Spares the lanes the launcher's lock.
};
} // namespace clreg
