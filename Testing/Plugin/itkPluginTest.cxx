#include "BuildFacts.h"
#include "Command.h"
#include "Compute/Text.h"
#include "Tolerances.h"
#include "itkCLRegisterFactories.h"
#include "itkTestImages.h"
#include "itkV4.h"

#include <csignal>
#include <iterator>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
std::vector<double>
NumbersIn(const std::string & text)
{
  std::istringstream stream(text);
  return { std::istream_iterator<double>(stream), {} };
}

class Plugin : public BackendTest
{
protected:
  void
  SetUp() override
  {
    if (!std::filesystem::exists(library))
    {
      GTEST_SKIP() << "this build has no plugin, and CLREG_TEST_PLUGIN names none";
    }
  }

  const std::filesystem::path library =
    Environment("CLREG_TEST_PLUGIN").empty() ? CLREG_BUILT_PLUGIN : Environment("CLREG_TEST_PLUGIN");
  const ScopedVariable log{ "CLREG_LOG", "1" };
  const ScopedVariable backend{ "CLREG_BACKEND", NameOf(GetParam()) };
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(Plugin);

TEST_P(Plugin, AnUnchangedProgramRunsOurCodeAndGetsTheSamePixels)
{
  const Outcome        stock = RunProgram("CLRegistrationUnchangedProgram", {});
  const ScopedVariable path("ITK_AUTOLOAD_PATH", library.parent_path());
  const Outcome        ours = RunProgram("CLRegistrationUnchangedProgram", {});
  EXPECT_EQ(stock.errors, "");
  EXPECT_EQ(ours.status, 0);
  EXPECT_EQ(ours.errors.rfind(std::string("clreg: CLResampleImageFilter ") + NameOf(GetParam()), 0), 0U) << ours.errors;
  EXPECT_TRUE(AllNear(NumbersIn(ours.output), NumbersIn(stock.output), 100 * FloatResampling));
}

TEST_P(Plugin, AProgramWithoutThisITKGetsAMessage)
{
  const ScopedVariable preload("LD_PRELOAD", library);
  const Outcome        outcome = RunProgram("true", {});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_NE(outcome.errors.find("the plugin is not used: it was built for ITK"), std::string::npos) << outcome.errors;
}

TEST_P(Plugin, RunSaysWhatWasAcceleratedAlsoInsideAScript)
{
  const ScopedVariable quiet("CLREG_LOG", "0");
  const ScopedVariable other("CLREG_BACKEND", "auto");
  const ScopedVariable path("ITK_AUTOLOAD_PATH", library == CLREG_BUILT_PLUGIN ? "" : library.parent_path());
  const std::string    program = ProgramNamed("CLRegistrationUnchangedProgram");
  const Outcome        outcome =
    RunClreg({ "run", "--backend", NameOf(GetParam()), "sh", "-c", R"("$0" >/dev/null && "$0"; exit 7)", program });
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(outcome.errors, "clreg: CLResampleImageFilter: 2 runs on " +
                              (executor.OnDevice() ? executor.Info().name : "the CPU") + "\n");
  EXPECT_TRUE(AllNear(NumbersIn(outcome.output), NumbersIn(RunProgram(program, {}).output), 100 * FloatResampling));
}

TEST(RunCommand, LeavesTheProgramItsArgumentsAndItsStatus)
{
  const Outcome outcome = RunClreg({ "run", "--", "printf", "%s|", "--help", "", "[a,b]", "$HOME", "--quiet" });
  EXPECT_EQ(outcome.output, "--help||[a,b]|$HOME|--quiet|");
  EXPECT_EQ(outcome.errors.rfind("clreg: nothing was accelerated, since no plugin was loaded", 0), 0U)
    << outcome.errors;
  EXPECT_EQ(RunClreg({ "run", "--quiet", "true" }).errors, "");
  EXPECT_EQ(RunClreg({ "run", "sh", "-c", "kill -KILL $$" }).status, 128 + SIGKILL);
  EXPECT_EQ(RunClreg({ "run", "sh", "-c", "sleep 0.2; kill $PPID; exec sleep 20" }).status, 128 + SIGTERM);
  for (const std::vector<std::string> & bad :
       { std::vector<std::string>{ "run" }, { "run", "no such program" }, { "run", "--backend", "gpu", "true" } })
  {
    EXPECT_EQ(RunClreg(bad).status, 2);
  }
}

TEST(Factories, SwapTheStockClassesUntilTheyAreUnregistered)
{
  using Image = itk::Image<float, 3>;
  const auto names = []
  {
    const auto metric = NewMetric<3>(MetricKind::Mattes, Backend::ITK).object;
    return std::vector<std::string>{ itk::ResampleImageFilter<Image, Image>::New()->GetNameOfClass(),
                                     metric->GetNameOfClass(),
                                     NewScalesEstimator(metric, Backend::ITK).object->GetNameOfClass() };
  };
  const std::vector<std::string> stock = names();
  itk::CLRegisterFactories();
  itk::CLRegisterFactories();
  const std::vector<std::string> swapped = names();
  itk::CLUnRegisterFactories();
  for (std::size_t n = 0; n < stock.size(); ++n)
  {
    EXPECT_EQ(swapped[n], "CL" + stock[n]);
  }
  EXPECT_EQ(names(), stock);
}

TEST(Factories, WriteTheSameNiftiFileAndLeaveNothingBesideIt)
{
  const ScratchFolder folder;
  const auto          image = Paint<itk::Image<float, 3>>({ 70, 60, 20 }, Rotation(20, { 1, 2, 3 }), Texture);
  WriteFloats<3>(image, folder / "stock.nii.gz");
  const ScopedVariable log("CLREG_LOG", "1");
  itk::CLRegisterFactories();
  ::testing::internal::CaptureStderr();
  WriteFloats<3>(image, folder / "ours.nii.gz");
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "clreg: CLNiftiImageIO cpu ours.nii.gz\n");
  itk::CLUnRegisterFactories();
  const auto inflated = [&](const char * name) { return RunProgram("gzip", { "-dc", folder / name }).output; };
  EXPECT_GT(inflated("stock.nii.gz").size(), 70U * 60 * 20 * sizeof(float));
  EXPECT_TRUE(inflated("ours.nii.gz") == inflated("stock.nii.gz"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path), {}), 2);
}
} // namespace clreg::testing::CLREG_THIS_FILE
