#include "Jobs.h"
#include "Layer.h"
#include "Shapes.h"
#include "clregDetection.h"
#include "clregErrors.h"
#include "clregGaussians.h"

#include <numeric>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
const Execution OnDevice{ Backend::OpenCL, 2, {}, "test" };

void
ExpectTheSameWithinOneMegabyte(const Job & job)
{
  SCOPED_TRACE(job.name);
  ReleaseIdleMemory();
  const Values whole = job.run(OnDevice).values;
  EXPECT_GT(DeviceMemoryUse().peak, 1U << 20U);
  ReleaseIdleMemory();
  const ScopedVariable limit("CLREG_DEVICE_MEMORY_MB", "1");
  JobResult            pieces;
  ASSERT_NO_THROW(pieces = job.run(OnDevice));
  EXPECT_EQ(pieces.report.used, Backend::OpenCL);
  EXPECT_TRUE(SameBits(pieces.values, whole));
  EXPECT_LE(DeviceMemoryUse().peak, 1U << 20U);
}

double
MeanDifference(const Values & a, const Values & b)
{
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                               [](double x, double y) { return std::abs(x - y); }) /
         static_cast<double>(a.size());
}
} // namespace

TEST(SmallDevice, GivesTheSameBitsInPieces)
{
  for (const Extent size : { Extent{ 75, 66, 59 }, Extent{ 701, 450, 1 } })
  {
    for (const Job & job : LocalJobs(size))
    {
      ExpectTheSameWithinOneMegabyte(job);
    }
  }
}

TEST(SmallDevice, ScoresAsRodiniaDoesInPieces)
{
  const AnyImage image = Textured(PixelType::Float32, { 400, 301, 1 });
  ExpectTheSameWithinOneMegabyte(
    { "rodinia", [&](const Execution & execution)
      {
        AnyImage            scores = image;
        AnyImage            radii = image;
        const BackendReport report = ScoreRoundness(execution, image.In(), scores.Out(), radii.Out(), { {}, true });
        return JobResult{ report, scores.Values() };
      } });
}

// The moves are kept to what lets the smallest piece's input fit in the megabyte.
TEST(SmallDevice, ResamplesRandomChainsToTheSameBits)
{
  std::mt19937 random(11);
  const auto   uniform = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (int trial = 0; trial < 24; ++trial)
  {
    const bool isFlat = trial % 4 == 3;
    const auto anySize = [&]
    {
      return isFlat ? Extent{ int(uniform(400, 600)), int(uniform(400, 600)), 1 }
                    : Extent{ int(uniform(55, 80)), int(uniform(55, 80)), int(uniform(55, 80)) };
    };
    const auto anyRotation = [&] {
      return Rotation(uniform(0, 360), { isFlat ? 0 : uniform(-1, 1), isFlat ? 0 : uniform(-1, 1), 1 });
    };
    const Extent size = anySize();
    Values       values = Textured(PixelType::Float32, size).Values();
    for (const double odd : { -0.0, std::nan(""), HUGE_VAL })
    {
      values[random() % values.size()] = odd;
    }
    AnyImage input(PixelType::Float32, size, values);
    input.grid = anyRotation() * Centred(size, { uniform(0.7, 1.5), uniform(0.7, 1.5), 1 });
    AnyImage output(PixelType::Float32, anySize());
    output.grid = Centred(output.size, { uniform(0.7, 1.5), uniform(0.7, 1.5), 1 });

    Spline spline = RandomSpline(random, anySize(), trial % 2 == 0 ? output.grid : anyRotation() * input.grid,
                                 uniform(2, 12), uniform(0, trial % 6 == 5 ? 1 : 3));
    spline.order = trial % 5 == 4 ? 1 + trial % 2 : 3;
    Chain chain{ spline, anyRotation() };
    if (trial % 3 == 0)
    {
      chain.emplace_back(SmoothField(anySize(), uniform(0, 6)));
    }
    const Interpolation interpolation = trial % 6 == 5   ? Interpolation::BSpline
                                        : trial % 6 == 2 ? Interpolation::Sinc
                                                         : Interpolation::Linear;
    ExpectTheSameWithinOneMegabyte(
      ResampleJob(std::to_string(trial), input, chain, output, { interpolation, true, {} }));
  }
}

TEST(SmallDevice, KeepsAnOutputThatDoesNotFitOnTheHostForTheNextFilter)
{
  const AnyImage input = Textured(PixelType::Float32, { 80, 70, 60 });
  ExpectTheSameWithinOneMegabyte(
    { "two filters", [&](const Execution & execution)
      {
        AnyImage   output = input;
        Resident   between;
        OutputView first = output.Out();
        ImageView  second = input.In();
        second.pixels = first.pixels = nullptr;
        second.resident = first.resident = &between;
        SmoothRecursively(execution, input.In(), first, { 1, 2, 3 });
        const BackendReport report = Resample(execution, second, { Rotation(9, { 1, 1, 1 }) }, output.Out(), {});
        return JobResult{ report, output.Values() };
      } });
}

TEST(SmallDevice, RespectsItsLargestBuffer)
{
  const Job    job = LocalJobs({ 75, 66, 59 }).front();
  const Values whole = job.run(OnDevice).values;
  Disguise     small;
  small.largestBufferBytes = 200'000;
  const Layer layer(small);
  EXPECT_TRUE(SameBits(job.run(OnDevice).values, whole));
  EXPECT_LT(DeviceMemoryUse().peak, whole.size() * sizeof(float) * 2);
}

TEST(SmallDevice, LeavesARegistrationThatCannotFitToTheCPUBeforeItStarts)
{
  const Layer          layer;
  const ScopedVariable limit("CLREG_DEVICE_MEMORY_MB", "5");
  const Job            job = RegistrationJobs({ 66, 66, 66 }).front();
  const std::size_t    uploaded = DeviceTraffic().uploadedBytes;
  const BackendReport  report = job.run({ Backend::Auto, 2, {}, {} }).report;
  EXPECT_EQ(report.used, Backend::CPU);
  EXPECT_NE(report.fallbackReason.find("more memory than is allowed"), std::string::npos) << report.fallbackReason;
  EXPECT_THROW(job.run(OnDevice), MemoryError);
  EXPECT_EQ(DeviceTraffic().uploadedBytes, uploaded);
}

TEST(SmallDevice, TakesARegistrationThatJustFits)
{
  for (const Extent size : { Extent{ 48, 44, 40 }, Extent{ 300, 280, 1 } })
  {
    for (const TransformKind kind : { TransformKind::Rigid, TransformKind::BSpline })
    {
      RegistrationSettings settings;
      settings.dimension = size.z > 1 ? 3 : 2;
      settings.transform = kind;
      settings.quality = Quality::Fast;
      settings.metric = Metric::MeanSquares;
      const Job job = RegistrationJob(size, settings);
      ReleaseIdleMemory();
      std::size_t     used = 0;
      const Execution watched{ Backend::OpenCL, 1, {}, {}, [&] { used = std::max(used, DeviceMemoryUse().inUse); } };
      const Values    expected = job.run(watched).values;
      const ScopedVariable limit("CLREG_DEVICE_MEMORY_MB", std::to_string((used >> 20U) + 2));
      ReleaseIdleMemory();
      EXPECT_TRUE(SameBits(job.run(OnDevice).values, expected));
    }
  }
}

TEST(SmallDevice, WithOneComputeUnitGetsShorterLaunchesAndTheSameBits)
{
  const Job    job = LocalJobs({ 100, 90, 80 }).at(6);
  const Values whole = job.run(OnDevice).values;
  Disguise     weak;
  weak.computeUnits = 1;
  const Layer layer(weak);
  EXPECT_TRUE(SameBits(job.run(OnDevice).values, whole)) << job.name;
  const std::vector<std::string> calls = layer.Disarm();
  EXPECT_GE(std::count(calls.begin(), calls.end(), "clEnqueueNDRangeKernel"), 3);
}

TEST(SmallDevice, WithNoDoublesSmallGroupsAndLittleLocalMemoryRunsEveryJob)
{
  std::vector<Job> jobs = Filters({ 29, 23, 11 });
  for (const Job & job : RegistrationJobs({ 48, 40, 1 }))
  {
    jobs.push_back(job);
  }
  std::vector<Values> expected(jobs.size());
  std::transform(jobs.begin(), jobs.end(), expected.begin(), [](const Job & job) { return job.run(OnDevice).values; });
  for (const std::size_t groupItems : { 1, 24 })
  {
    const Layer layer({ true, false, groupItems, 17 << 10U });
    for (std::size_t n = 0; n < jobs.size(); ++n)
    {
      SCOPED_TRACE(jobs[n].name + " in groups of " + std::to_string(groupItems));
      if (jobs[n].name == "match") // It reproduces stock ITK's arithmetic, which is in double.
      {
        EXPECT_TRUE(ThrowsWith<DeviceError>("no double precision", [&] { jobs[n].run(OnDevice); }));
        continue;
      }
      Values values;
      ASSERT_NO_THROW(values = jobs[n].run(OnDevice).values);
      // Sums in another order lead a registration along another path to the same image, which runs from 0 to 1.
      const bool isRegistration = jobs[n].name.rfind("register", 0) == 0;
      EXPECT_TRUE(isRegistration ? ::testing::AssertionResult(
                                     MeanDifference({ values.begin(), values.begin() + 48 * 40 }, expected[n]) < 0.005)
                                 : AllNear(values, expected[n], 1e-2));
    }
  }
}

TEST(SmallDevice, WithNoDoublesKeepsTheFitOfAWideImage)
{
  const Layer          layer({ true, false });
  RegistrationSettings settings;
  settings.plan.stages = { { TransformKind::Rigid, { { "mi" } }, { { 1, 20 } } } };
  for (const PixelType type : { PixelType::Float64, PixelType::Int32 })
  {
    const AnyImage fixed = Textured(type, { 24, 20, 16 });
    AnyImage       moving = fixed;
    moving.grid = PhantomMove() * moving.grid;
    AnyImage                 warped = fixed;
    AnyImage                 expected = fixed;
    const RegistrationResult fit =
      Register(OnDevice, { fixed.In(), {}, "fixed", {} }, { moving.In(), {}, "moving", {} }, settings, warped.Out());
    EXPECT_EQ(fit.report.backend.used, Backend::OpenCL);
    EXPECT_GT(fit.report.similarityAfter, fit.report.similarityBefore);
    Resample({ Backend::CPU, 1, {}, {} }, moving.In(), fit.transform, expected.Out(),
             { Interpolation::Linear, true, PixelValue::Nearest(fit.report.outside, type) });
    EXPECT_TRUE(SameBits(warped.Values(), expected.Values()));
  }
}

TEST(SmallDevice, SaysWhatItLacks)
{
  const AnyImage doubles = Textured(PixelType::Float64, { 9, 8, 7 });
  const Layer    layer({ true, false, 0, 1024 });
  EXPECT_TRUE(
    ThrowsWith<DeviceError>("no double precision", [&] { ResampleJob("", doubles, {}, doubles, {}).run(OnDevice); }));
  EXPECT_TRUE(ThrowsWith<DeviceError>("more local memory", [] { GlobalJobs({ 9, 8, 7 }).front().run(OnDevice); }));
}
} // namespace clreg::testing::CLREG_THIS_FILE
