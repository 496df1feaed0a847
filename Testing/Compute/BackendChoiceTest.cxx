#include "Compute/BackendChoice.h"
#include "BackendTest.h"
#include "clregErrors.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
const Workload Large{ 100, 0, false, true, true, "large" };

bool
HasGPU()
{
  return ListDevices().front().type != "cpu";
}

BackendReport
RunNothing(Backend backend, const Workload & workload)
{
  bool          ranOnDevice = false;
  BackendReport report = RunOnBackend({ backend, 1, {}, "Caller" }, workload,
                                      [&](const Executor & executor) { ranOnDevice = executor.OnDevice(); });
  EXPECT_EQ(ranOnDevice, report.used == Backend::OpenCL);
  return report;
}
} // namespace

TEST(BackendChoice, AutoTakesAGPUButNeverACPUDevice)
{
  const BackendReport report = RunNothing(Backend::Auto, Large);
  EXPECT_EQ(report.used, HasGPU() ? Backend::OpenCL : Backend::CPU);
  EXPECT_EQ(report.fallbackReason, HasGPU() ? "" : "no OpenCL GPU was found");
}

TEST(BackendChoice, AutoKeepsATinyJobOnTheCPUEvenWithTheDeviceOpen)
{
  EXPECT_EQ(RunNothing(Backend::OpenCL, {}).used, Backend::OpenCL);
  const BackendReport report = RunNothing(Backend::Auto, { 1e-6, 100, false, false, true, {} });
  EXPECT_EQ(report.used, Backend::CPU);
  EXPECT_NE(report.fallbackReason.find("too small"), std::string::npos);
}

TEST(BackendChoice, AFailedAllocationFallsBackOnceUnderAutoAndThrowsUnderOpenCL)
{
  const auto allocate = [](const Executor & executor) { executor.Allocate(4U << 20U); };
  ReleaseIdleMemory();
  {
    const ScopedVariable limit("CLREG_DEVICE_MEMORY_MB", "1");
    EXPECT_TRUE(ThrowsWith<DeviceError>("more memory than is allowed",
                                        [&] {
                                          RunOnBackend({ Backend::OpenCL, 1, {}, {} }, Large, allocate);
                                        }));
    const BackendReport report = RunOnBackend({ Backend::Auto, 1, {}, {} }, Large, allocate);
    EXPECT_EQ(report.used, Backend::CPU);
    EXPECT_NE(report.fallbackReason.find(HasGPU() ? "memory" : "GPU"), std::string::npos);
  }
  EXPECT_EQ(RunOnBackend({ HasGPU() ? Backend::Auto : Backend::OpenCL, 1, {}, {} }, Large, allocate).used,
            Backend::OpenCL);
}

TEST(BackendChoice, LogsOneLineForAnOperation)
{
  const ScopedVariable log("CLREG_LOG", "1");
  ::testing::internal::CaptureStderr();
  RunNothing(Backend::CPU, Large);
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "clreg: Caller cpu large\n");
}

TEST(BackendChoice, TheDefaultComesFromTheEnvironment)
{
  const ScopedVariable valid("CLREG_BACKEND", "OpenCL");
  EXPECT_EQ(DefaultBackend(), Backend::OpenCL);
  const ScopedVariable invalid("CLREG_BACKEND", "cuda");
  EXPECT_TRUE(ThrowsWith<InputError>("CLREG_BACKEND: 'cuda'", DefaultBackend));
}

TEST(Devices, AreChosenByIndexOrPartOfAName)
{
  const DeviceInfo last = ListDevices().back();
  for (const std::string & wanted : { std::to_string(last.index), last.name.substr(1) })
  {
    const ScopedVariable device("CLREG_DEVICE", wanted);
    EXPECT_EQ(RunNothing(Backend::OpenCL, {}).device, last.name);
  }
  const ScopedVariable device("CLREG_DEVICE", "abacus");
  EXPECT_TRUE(ThrowsWith<InputError>("'abacus'", [] { RunNothing(Backend::OpenCL, {}); }));
}

TEST(Devices, AGPUComesBeforeALargerCPUDevice)
{
  DeviceInfo cpu;
  cpu.type = "cpu";
  cpu.memoryBytes = 1000;
  DeviceInfo gpu;
  gpu.type = "gpu";
  gpu.memoryBytes = 1;
  EXPECT_TRUE(IsBetterDevice(gpu, cpu));
  EXPECT_FALSE(IsBetterDevice(cpu, gpu));
}
} // namespace clreg::testing::CLREG_THIS_FILE
