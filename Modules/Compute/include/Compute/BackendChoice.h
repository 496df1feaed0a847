#pragma once

#include "Compute/Executor.h"
#include "clregImageView.h"

namespace clreg
{
/** What Auto knows of a job before running it. */
struct Workload
{
  double      coreSeconds = 0; ///< On one CPU core.
  double      transferBytes = 0;
  bool        needsDoubles = false;
  bool        ignoresHistory = false; ///< For results that must not depend on what ran before.
  bool        fallsBack = true;       ///< Or else an open device's failure is an error under Auto too.
  std::string details;                ///< For the log.

  /** What a job that cannot go in pieces is sure to need, so that it does not start in vain. */
  std::size_t deviceBytes = 0;
  std::size_t largestBufferBytes = 0;
};

/** How many more bytes a view makes a device move than the CPU: fewer, for an input that is on a device already. */
template <typename TVoid>
double
TransferBytesOf(const BasicImageView<TVoid> & view)
{
  const auto bytes = static_cast<double>(view.Bytes());
  if constexpr (std::is_const_v<TVoid>)
  {
    return view.resident != nullptr && view.resident->device != nullptr ? -bytes : bytes;
  }
  else
  {
    return view.pixels != nullptr ? bytes : 0;
  }
}

/** Whether a job that ignores history is large enough for Auto to look for a GPU. */
bool
IsWorthOpeningDevice(double coreSeconds);

/** Runs `job` where the execution asks. Under Auto, a job that fails on the device runs again on the CPU. */
BackendReport
RunOnBackend(const Execution & execution, const Workload & workload, const std::function<void(const Executor &)> & job);
} // namespace clreg
