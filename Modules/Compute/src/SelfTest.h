#pragma once

#include "Compute/Kernel.h"
#include "Compute/KernelChecks.h"
#include "clregDevices.h"
#include "clregErrors.h"

#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>

namespace clreg
{
/** The device gave wrong numbers in its self-test. */
class SelfTestError : public DeviceError
{
public:
  using DeviceError::DeviceError;
};

/** Whether this thread runs a check, which is neither logged, counted nor limited as the caller's jobs are. */
bool
IsSelfTesting();

/** Sets that for as long as it exists. */
class SelfTesting
{
public:
  explicit SelfTesting(bool is);
  SelfTesting(const SelfTesting &) = delete;
  SelfTesting &
  operator=(const SelfTesting &) = delete;
  ~SelfTesting();

private:
  bool m_Was;
};

/** What a check's tolerance is for. */
double
RelativeDifference(const std::vector<float> & actual, const std::vector<float> & expected);

/** Tests one device, and remembers on disk what its driver has passed and failed. */
class SelfTest
{
public:
  explicit SelfTest(DeviceInfo device);

  /** Throws a SelfTestError unless the program's checks pass, or have done so before. */
  void
  Require(const Program & program);

  /** Whether BatchCheck passes. A device that fails only that runs a batch's jobs one by one. */
  bool
  GivesSameBitsInBatches();

  /** Runs every check, whatever is remembered. */
  std::vector<CheckResult>
  RunAll();

  /** Empty unless a check has failed. */
  std::string
  Failure() const;

  std::atomic<int> index; ///< Of the device, which changes if a driver before it is listed late.

private:
  CheckResult
  Run(const KernelCheck & check);
  void
  RunOnce(const KernelCheck & check);
  bool
  IsDone(const KernelCheck & check) const;

  DeviceInfo                         m_Device;
  bool                               m_IsOn;
  std::filesystem::path              m_File;
  std::mutex                         m_Running;
  mutable std::mutex                 m_Mutex;
  std::map<std::string, std::string> m_Faults; // By check. Empty for one that passed.
};
} // namespace clreg
