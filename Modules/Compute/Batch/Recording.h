#pragma once

#include "Compute/Volume.h"
#include "Launcher.h"

namespace clreg
{
inline constexpr std::size_t SlotBytes = 16; ///< Of the rows in Batched.h.

/** A place on the device. */
struct Address
{
  cl_mem      memory = nullptr;
  std::size_t offset = 0;
};

/** One launch that a job has asked for. */
struct Call
{
  Launcher::BuiltKernel * kernel;
  LaunchRange             range;
  std::size_t             first; ///< Of its row, among the recording's bytes.
  std::size_t             rowBytes = 0;
  std::size_t             payloadBytes = 0; ///< Of an upload. They follow the row.
  std::size_t             buffers = 0;
  std::array<cl_mem, 12>  memories{}; ///< That the buffers lie in.

  bool
  CanShareLaunchWith(const Call & other) const
  {
    return kernel == other.kernel && memories == other.memories && (payloadBytes > 0) == (other.payloadBytes > 0) &&
           (kernel->takesPadding || IndexOf(range.count) == IndexOf(other.range.count));
  }
};

/** Calls that are yet to be queued, in the order that they must run. */
struct Recording
{
  std::vector<Call> calls;
  std::string       bytes;
  std::size_t       lane = 0; ///< Its number in the batch.

  /** Its arguments follow. */
  void
  Begin(Launcher::BuiltKernel & kernel, const LaunchRange & range);

  void
  AddBuffer(Address address);

  void
  AddValue(const void * value, std::size_t size);

  /** A whole call of MoveKernel(). With no source it clears. */
  void
  AddMove(Launcher::BuiltKernel & kernel, Address target, Address source, std::size_t size);

  /** The same from the host, whose bytes it copies at once. */
  void
  AddUpload(Launcher::BuiltKernel & kernel, Address target, const void * source, std::size_t size);

  void
  Clear()
  {
    calls.clear();
    bytes.clear();
  }
};

const Kernel &
MoveKernel();
} // namespace clreg
