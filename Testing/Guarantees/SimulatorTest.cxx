#include "BuildFacts.h"
#include "Group/Fusion.h"
#include "Intensity/Statistics.h"
#include "Jobs.h"
#include "Layer.h"
#include "Metric/GradientFields.h"
#include "Metric/ShiftScores.h"
#include "Registration/HeldOutBlocks.h"
#include "Series/StackFit.h"
#include "Structures/SurfaceDistances.h"
#include "Terms/Terms.h"
#include "clregDevices.h"
#include "clregErrors.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
void
RunGroupKernels()
{
  const std::shared_ptr<Device> device = OpenDevice({ Backend::OpenCL, 1, {}, {} });
  const Executor                executor(device.get(), 1);
  const AnyImage                volume = Textured(PixelType::Float32, { 9, 7, 5 });
  const Values                  values = volume.Values();
  FloatImage                    image{ volume.In().region, volume.grid, { values.begin(), values.end() } };
  const ImageGroup              volumes{ 3, { "a", "b" }, [&](std::size_t) { return HeldImage{ volume.In() }; } };
  std::vector<VolumeFit>        fits{ { 0 }, { 1, AffineMap::Translation({ 0.4, -3, 0.2 }) } };
  FuseLabels(executor, image, { { image.pixels, std::vector<std::uint16_t>(values.size(), 1) } }, true);
  FitStack(executor, volumes, image, TransformKind::Rigid, true, fits);
  AverageStack(executor, volumes, fits, image);
  const Volume      whole{ executor.Upload(std::vector<float>(values.begin(), values.end())), { 9, 7, 5 }, {} };
  const PooledEdges edges(executor, whole, {}, 2);
  ShiftScores       search(edges, { -1, -1, -1 }, { 3, 4, 2 });
  search.AddGroup(edges, { 0, edges.tensors.size() - 1 }, {});
  search.Scores(executor);
  const GradientFields::Image masked{ whole, MaskOfBlocks(executor, whole.size, {}, { 3, 2, 2 }, false) };
  const Samples               samples =
    DrawSamples(executor, whole, {}, LatticeOver({}, { 8, 6, 4 }, 100), Compile<float>({}, {}, {}));
  GradientFields(executor, samples, masked, {}, masked, 1, 1)
    .Evaluate(executor.Upload(std::vector{ ToPointMap<float>({}) }));
  SurfaceDistances(executor, { { 0, 4 }, { 135, 144 } }, { { 20, 21 }, { 310, 315 } }, { 9, 7, 5 }, { 1, 2, 3 });
  executor.RunBatch(
    2, 0,
    [](std::size_t n, const Executor & own)
    {
      const Volume ones{ own.Upload(std::vector<float>(35 * (n + 1), 1)), { 7, 5, static_cast<int>(n) + 1 }, {} };
      EXPECT_EQ(Summarize(own, ones, {}).sum, 35 * (n + 1));
    });
}
} // namespace

// Testing/Checks/memory.sh runs this under a simulator, which is too slow for the hundreds of launches of a fit.
TEST(Kernels, AllRunOnSmallInputs)
{
  const Layer layer;
  const bool  simulated = ListDevices().front().name.find("Oclgrind") != std::string::npos;
  // Elsewhere nothing is dropped, since a buffer that was never written may hold anything.
  const int runs = simulated ? 1 : 10000;
  for (const Extent size : { Extent{ 9, 7, 5 }, Extent{ 19, 14, 1 } })
  {
    for (const Job & job : Filters(size))
    {
      layer.RunEachKernelOnly(100 * runs);
      EXPECT_EQ(job.run({ Backend::OpenCL, 1, {}, {} }).report.used, Backend::OpenCL) << job.name;
    }
  }
  layer.RunEachKernelOnly(4 * runs, { "Summarize" });
  RunGroupKernels();
  layer.RunEachKernelOnly(runs, { "ToFloat", "Summarize", "ChangeValues", "CountFewBins", "CountManyBins" });
  for (const TermKind & kind : TermKinds())
  {
    // No stage comes after a linear one, whose result is read back and means nothing here.
    RegistrationSettings    settings;
    const std::vector<Term> terms =
      kind.metric ? std::vector<Term>{ { kind.name, 2 } } : std::vector<Term>{ { "ncc" }, { kind.name } };
    if (kind.name == "labels" || kind.name == "landmarks")
    {
      continue; // They have no kernel of their own.
    }
    if (kind.forLink != nullptr)
    {
      settings.plan.stages = { { TransformKind::BSpline, terms,
                                 std::vector<Level>(2, { 1, 0, 0, 0, 0, { 6, 6, 6 } }) } };
    }
    if (kind.forSamples != nullptr)
    {
      settings.plan.stages.push_back({ TransformKind::Rigid, terms, { { 1 } } });
    }
    // With most launches dropped, the last count of overlapping samples may be 0.
    try
    {
      RegistrationJob({ 13, 12, 11 }, settings).run({ Backend::OpenCL, 1, {}, {} });
    }
    catch (const InputError & error)
    {
      EXPECT_STREQ(error.what(), "fixed and moving do not overlap");
    }
  }
  EXPECT_TRUE(!simulated || DeviceMemoryUse().idle == 0) << "A pool that reuses buffers hides overruns.";
  std::istringstream    names(CLREG_KERNEL_NAMES);
  std::set<std::string> expected(std::istream_iterator<std::string>(names), {});
  if (!DeviceHasDoubles())
  {
    expected.erase("MapIntensities");
    NoteSkippedDoubles();
  }
  EXPECT_EQ(layer.KernelsThatRan(), expected);
}
} // namespace clreg::testing::CLREG_THIS_FILE
