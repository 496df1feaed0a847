#include "BuildFacts.h"
#include "Command.h"
#include "Compute/Text.h"
#include "Tolerances.h"
#include "itkCLRegisterFactories.h"
#include "itkTestImages.h"
#include "itkV4.h"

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
} // namespace clreg::testing::CLREG_THIS_FILE
