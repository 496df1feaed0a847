#include "SelfTest.h"
#include "BuildFacts.h"
#include "Command.h"
#include "Jobs.h"
#include "Layer.h"
#include "clregDevices.h"
#include "clregErrors.h"

#include <fstream>
#include <nlohmann/json.hpp>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
// A driver that claims to be a GPU's, and of which nothing is known yet.
class NewDriver : public ::testing::Test
{
protected:
  ScratchFolder  folder;
  ScopedVariable cache{ "CLREG_CACHE_DIR", folder / "" };
  Layer          layer{ { true, true, 0, 0, 0, 0, true } };
  AnyImage       image = Textured(PixelType::Float32, { 9, 8, 7 });
  Job            job = ResampleJob("", image, { PhantomMove() }, image, {});

  std::size_t
  LaunchesOfJob() const
  {
    layer.Disarm();
    EXPECT_EQ(job.run({ Backend::OpenCL, 1, {}, {} }).report.used, Backend::OpenCL);
    const std::vector<std::string> calls = layer.Disarm();
    return std::count(calls.begin(), calls.end(), "clEnqueueNDRangeKernel");
  }
};

// Large enough for Auto to want a GPU.
Job
LargeFit()
{
  RegistrationSettings settings;
  settings.plan.stages = { { TransformKind::Rigid, { { "mi" } }, { { 2, 20 } } },
                           { TransformKind::BSpline, { { "mi" } }, { { 4, 1, 0, 0, 1 } } } };
  return RegistrationJob({ 70, 64, 64 }, settings);
}

void
ExpectToFail(const std::string & name)
{
  const KernelCheck & check = *std::find_if(KernelChecks().begin(), KernelChecks().end(),
                                            [&](const KernelCheck & one) { return one.name == name; });
  EXPECT_GT(RelativeDifference(check.run({ Backend::OpenCL, 1, {}, {} }), check.run({ Backend::CPU, 1, {}, {} })),
            check.tolerance)
    << name;
}
} // namespace

TEST(Driver, PassesEveryCheckWithRoomToSpare)
{
  const std::vector<CheckResult> results = CheckDevice(0);
  EXPECT_EQ(results.size(), KernelChecks().size());
  for (const CheckResult & result : results)
  {
    const bool lacksDoubles = result.name == "matching" && !DeviceHasDoubles();
    EXPECT_EQ(result.fault + (lacksDoubles ? "" : result.obstacle), "") << result.name;
    EXPECT_LT(result.difference, result.tolerance / 5) << result.name;
  }
  EXPECT_TRUE(ThrowsWith<InputError>("no OpenCL device 99", [] { CheckDevice(99); }));
}

TEST(Driver, RunsEveryKernelInSomeCheck)
{
  const Layer layer;
  layer.Skip("");
  for (const KernelCheck & check : KernelChecks())
  {
    CLREG_GIVEN_DOUBLES(check.run({ Backend::OpenCL, 1, {}, {} }));
  }
  std::istringstream names(CLREG_KERNEL_NAMES);
  for (std::string name; names >> name;)
  {
    EXPECT_EQ(layer.KernelsThatRan().count(name), name != "MapIntensities" || DeviceHasDoubles() ? 1U : 0U) << name;
  }
}

TEST_F(NewDriver, IsTestedAgainIfItsRecordIsDamaged)
{
  const std::size_t first = LaunchesOfJob();
  for (const auto & file : std::filesystem::directory_iterator(folder.path))
  {
    if (file.path().extension() == ".txt")
    {
      std::ofstream(file.path())
        << "resampling\tresampling\tpassed\nother\trefuses what the CPU can do\nresampling\tdiffers";
    }
  }
  CloseDevices();
  EXPECT_EQ(LaunchesOfJob(), first);
}

TEST_F(NewDriver, IsTestedOnceAndRemembered)
{
  const Traffic before = DeviceTraffic();
  EXPECT_GT(LaunchesOfJob(), 1U);
  EXPECT_EQ(DeviceTraffic().imageUploads, before.imageUploads + 1);
  EXPECT_EQ(LaunchesOfJob(), 1U);
  CloseDevices();
  EXPECT_EQ(LaunchesOfJob(), 1U);
}

TEST_F(NewDriver, ThatLiesIsLeftForTheCPU)
{
  const Job    fit = LargeFit();
  const Values expected = fit.run({ Backend::CPU, 2, {}, {} }).values;
  layer.Lie(1.2F);
  for (int run = 0; run < 2; ++run)
  {
    const JobResult result = fit.run({ Backend::Auto, 2, {}, {} });
    EXPECT_EQ(result.report.used, Backend::CPU);
    EXPECT_NE(result.report.fallbackReason.find("failed its self-test"), std::string::npos)
      << result.report.fallbackReason;
    EXPECT_TRUE(SameBits(result.values, expected));
  }
  EXPECT_TRUE(ThrowsWith<DeviceError>("failed its self-test", [&] { fit.run({ Backend::Auto, 2, "0", {} }); }));
  EXPECT_TRUE(ThrowsWith<DeviceError>("failed its self-test", [&] { job.run({ Backend::OpenCL, 2, {}, {} }); }));
  EXPECT_EQ(fit.run({ Backend::Auto, 2, "0", {}, {}, false }).report.used, Backend::CPU);
}

TEST_F(NewDriver, FailureIsKnownToOtherProcessesAndCanBeOverruled)
{
  layer.Lie(1.01F); // In balanced values, a scale is half of the squared length.
  EXPECT_TRUE(ThrowsWith<DeviceError>("'resampling' differs from the CPU's result by 0.70%", [&] { LaunchesOfJob(); }));
  EXPECT_NE(RunClreg({ "devices" }).output.find("Not used: " + ListDevices().front().failure), std::string::npos);

  const ScopedVariable off("CLREG_SELF_TEST", "0");
  CloseDevices();
  EXPECT_EQ(LaunchesOfJob(), 1U);
}

TEST(Driver, ThatSkipsAKernelFailsTheCheckOfItsProgram)
{
  const Layer layer;
  for (const auto & [name, kernel] : std::map<std::string, std::string>{ { "linear fit", "StepPoses" },
                                                                         { "deformation", "ComposeLink" },
                                                                         { "sum of terms", "AddWeighted" },
                                                                         { "bending", "AddBendingEnergy" },
                                                                         { "local correlation", "GatherDerivative" },
                                                                         { "correlation", "ApplyFit" } })
  {
    layer.Skip(kernel);
    ExpectToFail(name);
  }
}

// These share a kernel, in which each has an argument that turns it off.
TEST(Driver, ThatDropsOnePenaltyFailsItsCheck)
{
  for (const auto & [name, argument] :
       std::map<std::string, unsigned>{ { "diffusion", 3 }, { "strain", 5 }, { "consistency", 7 } })
  {
    const Layer layer;
    layer.Blank("StepControlPoints", argument);
    ExpectToFail(name);
  }
}

TEST(Driver, ListStaysWholeForChildProcesses)
{
  const std::size_t devices = ListDevices().size(); // The real loader reads the list once.
  EXPECT_EQ(nlohmann::json::parse(RunClreg({ "devices", "--json" }).output).size(), devices);

  const ScopedVariable drivers("OCL_ICD_FILENAMES", "first.so:second.so");
  Disguise             disguise;
  disguise.cutsDriverList = true;
  const Layer layer(disguise);
  EXPECT_EQ(ListDevices().size(), devices);
  EXPECT_STREQ(std::getenv("OCL_ICD_FILENAMES"), "first.so:second.so");
}

TEST(Driver, CheckCommandPrintsWhatAReportNeeds)
{
  const Outcome    outcome = RunClreg({ "devices", "--check" });
  const DeviceInfo device = ListDevices().front();
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  for (const std::string & fact :
       { device.name, device.driver, device.version, std::string("linear fit"), std::string("passed") })
  {
    EXPECT_NE(outcome.output.find(fact), std::string::npos) << outcome.output;
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
