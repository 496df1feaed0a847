#include "BackendTest.h"
#include "Command.h"
#include "Layer.h"
#include "Painted.h"
#include "clregErrors.h"
#include "clregRegistration.h"

#include <atomic>
#include <deque>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
/** Owns the images of some tasks. */
struct Cohort
{
  RegistrationTask &
  Add(Extent size, double degrees)
  {
    const AffineMap turn = Rotation(degrees, { 0, 0, 1 });
    const auto      phantom = [&](const Vector & p) { return Phantom(p, 0.45 * size.x); };
    const auto      bent = [&](const Vector & p) { return phantom(turn({ p[0] + std::sin(p[1] / 5), p[1], p[2] })); };
    const Image &   fixed = images.emplace_back(Painted(size, Centred(size), bent));
    const Image &   moving = images.emplace_back(Painted(size, Centred(size), phantom));
    const Image &   warped = images.emplace_back(fixed.Blank(PixelType::Float32));
    tasks.push_back({ { fixed.View(), {}, "fixed", {} }, { moving.View(), {}, "moving", {} }, {}, warped.view });
    tasks.back().settings.dimension = size.z > 1 ? 3 : 2;
    return tasks.back();
  }

  // The warped image, the transform and the figures of the verdict.
  std::vector<double>
  BitsOf(std::size_t n, const RegistrationResult & result) const
  {
    std::vector<double> bits = NumbersOf(images[3 * n + 2]);
    for (const auto & step : result.transform)
    {
      if (const auto * spline = std::get_if<Spline>(&step))
      {
        bits.insert(bits.end(), spline->coefficients.get(),
                    spline->coefficients.get() + spline->Dimension() * spline->KnotCount());
      }
    }
    for (const auto & row : LinearPartOf(result.transform).rows)
    {
      bits.insert(bits.end(), row.begin(), row.end());
    }
    bits.insert(bits.end(), { result.report.similarityAfter, result.report.edgeAlignment, result.report.edgeSharpness,
                              result.report.volumeChange[0] });
    return bits;
  }

  void
  ExpectAsAlone(const Execution & execution, const std::vector<RegistrationOutcome> & outcomes) const
  {
    ASSERT_EQ(outcomes.size(), tasks.size());
    for (std::size_t n = 0; n < tasks.size(); ++n)
    {
      ASSERT_FALSE(outcomes[n].error) << n;
      const std::vector<double> together = BitsOf(n, outcomes[n].result);
      const RegistrationResult  alone =
        Register(execution, tasks[n].fixed, tasks[n].moving, tasks[n].settings, tasks[n].warped);
      EXPECT_TRUE(together == BitsOf(n, alone)) << n;
      EXPECT_EQ(outcomes[n].result.report.backend.used, alone.report.backend.used);
    }
  }

  std::deque<Image>             images;
  std::vector<RegistrationTask> tasks;
};

Cohort
Slices(int count, TransformKind transform = TransformKind::BSpline, int growth = 1)
{
  Cohort cohort;
  for (int n = 0; n < count; ++n)
  {
    RegistrationSettings & settings = cohort.Add({ 34 + growth * n, 32, 1 }, 3 * n).settings;
    settings.quality = Quality::Fast;
    settings.transform = transform;
  }
  return cohort;
}

std::ptrdiff_t
LaunchesOf(const Layer & layer, const std::function<void()> & work)
{
  layer.Disarm();
  work();
  const std::vector<std::string> calls = layer.Disarm();
  return std::count(calls.begin(), calls.end(), "clEnqueueNDRangeKernel");
}

const Execution OnDevice{ Backend::OpenCL, 2, {}, {} };
using Batches = BackendTest;
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(Batches);

TEST_P(Batches, GiveEachPairTheBitsThatItGetsAloneOnAnyThreads)
{
  Cohort cohort;
  cohort.Add({ 30, 26, 18 }, 8);
  cohort.Add({ 24, 29, 21 }, -5);
  cohort.Add({ 70, 61, 1 }, 12);
  cohort.Add({ 64, 66, 1 }, 4).settings.transform = TransformKind::Rigid;
  cohort.Add({ 50, 44, 1 }, 4).settings.metric = Metric::SelfSimilarity;
  cohort.Add({ 50, 44, 1 }, 6).settings.metric = Metric::Correlation;
  cohort.Add({ 44, 50, 1 }, 6).settings.interpolation = Interpolation::BSpline;
  cohort.Add({ 44, 50, 1 }, 2).settings.keepsHistory = true;
  RegistrationTask & guided = cohort.Add({ 48, 48, 1 }, 0);
  guided.fixed.mask = guided.fixed.image;
  guided.settings.guidance.fixedPoints =
    guided.settings.guidance.movingPoints = { { 0, 0, 0 }, { 9, 0, 0 }, { -5, 16, 0 } };
  const std::vector<RegistrationOutcome> outcomes = RegisterBatch(execution, cohort.tasks);
  EXPECT_EQ(outcomes[0].result.report.backend.used, GetParam());
  execution.threads = 1;
  cohort.ExpectAsAlone(execution, outcomes);
}

TEST_P(Batches, LetABadPairFailAlone)
{
  const Cohort cohort = Slices(5);
  const Image  blank = Painted({ 30, 30, 1 }, {}, [](const Vector &) { return 1; });
  auto         tasks = cohort.tasks;
  tasks.insert(tasks.begin() + 1, 2, tasks[0]);
  tasks[1].moving.image = blank.View();
  tasks[2].settings.smoothness = -1;
  std::vector<RegistrationOutcome> outcomes = RegisterBatch(execution, tasks);
  ASSERT_TRUE(outcomes[1].error && outcomes[2].error);
  EXPECT_TRUE(ThrowsWith<InputError>("moving is constant", [&] { std::rethrow_exception(outcomes[1].error); }));
  EXPECT_TRUE(ThrowsWith<InputError>("smoothness", [&] { std::rethrow_exception(outcomes[2].error); }));
  outcomes.erase(outcomes.begin() + 1, outcomes.begin() + 3);
  cohort.ExpectAsAlone(execution, outcomes);
}

TEST_P(Batches, TellEachPairsProgressAndStopWhenAsked)
{
  Cohort              cohort = Slices(4);
  std::vector<double> shares(4);
  for (std::size_t n = 0; n < 4; ++n)
  {
    cohort.tasks[n].settings.onProgress = [&shares, n](double share) { shares[n] = share; };
  }
  RegisterBatch(execution, cohort.tasks);
  EXPECT_GT(*std::min_element(shares.begin(), shares.end()), 0.5);

  std::atomic<int> passes = 0;
  execution.checkpoint = [&passes] { ++passes == 300 ? throw std::domain_error("stop") : void(); };
  EXPECT_THROW(RegisterBatch(execution, cohort.tasks), std::domain_error);
  cohort.ExpectAsAlone(execution, RegisterBatch(execution, cohort.tasks));
}

TEST(Batch, SharesItsLaunches)
{
  const Layer layer;
  // On PoCL, programs with barriers share launches only among pairs of one size and grid.
  const bool isPoCL = ListDevices().front().platform == "Portable Computing Language";
  Cohort     cohort = Slices(8, TransformKind::BSpline, isPoCL ? 0 : 1);
  for (RegistrationTask & task : cohort.tasks)
  {
    task.settings.gridSpacing = isPoCL ? std::optional(8.0) : std::nullopt;
  }
  const auto one = LaunchesOf(layer, [&] { RegisterBatch(OnDevice, { cohort.tasks[0] }); });
  EXPECT_LT(LaunchesOf(layer, [&] { RegisterBatch(OnDevice, cohort.tasks); }), 2 * one);
}

TEST(Batch, IsSplitWhereTheDeviceLacksRoom)
{
  const Cohort cohort = Slices(5, TransformKind::Translation);
  for (const std::size_t megabytes : { 150, 8 })
  {
    const ScopedVariable limit("CLREG_DEVICE_MEMORY_MB", std::to_string(megabytes));
    CloseDevices();
    cohort.ExpectAsAlone(OnDevice, RegisterBatch(OnDevice, cohort.tasks));
    EXPECT_LE(DeviceMemoryUse().peak, megabytes << 20U);
  }
}

TEST(Batch, GoesOneByOneAfterAFaultOfTheDevice)
{
  const Layer  layer;
  const Cohort cohort = Slices(3, TransformKind::Translation);
  RegisterBatch(OnDevice, cohort.tasks);
  layer.Disarm();
  RegisterBatch(OnDevice, cohort.tasks);
  const std::size_t calls = layer.Disarm().size();
  for (const std::size_t call : { std::size_t{ 0 }, calls / 3, calls - 2 })
  {
    RegisterBatch(OnDevice, cohort.tasks); // Opens the device again.
    layer.Arm(call, Fault::Once);
    const std::vector<RegistrationOutcome> outcomes = RegisterBatch(OnDevice, cohort.tasks);
    layer.Disarm();
    cohort.ExpectAsAlone(OnDevice, outcomes);
  }
  layer.Arm(calls / 2, Fault::Lost);
  const std::vector<RegistrationOutcome> outcomes = RegisterBatch(OnDevice, cohort.tasks);
  layer.Disarm();
  ASSERT_TRUE(outcomes[2].error);
  EXPECT_THROW(std::rethrow_exception(outcomes[2].error), DeviceError);
}

TEST(Batch, GoesOneByOneOnADriverThatChangesItsBits)
{
  const ScratchFolder  folder;
  const ScopedVariable cache("CLREG_CACHE_DIR", folder / "");
  const Layer          layer({ true, true, 0, 0, 0, 0, true });
  const Cohort         cohort = Slices(2);
  layer.Skip("MoveBytes"); // Which only a batch uses.
  cohort.ExpectAsAlone(OnDevice, RegisterBatch(OnDevice, cohort.tasks));
  EXPECT_EQ(ListDevices().front().failure, "");
}
} // namespace clreg::testing::CLREG_THIS_FILE
