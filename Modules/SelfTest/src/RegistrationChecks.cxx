#include "Checks.h"
#include "Compute/BackendChoice.h"
#include "Group/Fusion.h"
#include "Intensity/Pointwise.h"
#include "Metric/ShiftScores.h"
#include "Registration/HeldOutBlocks.h"
#include "Specimens.h"
#include "Structures/SurfaceDistances.h"
#include "clregSeries.h"

namespace clreg
{
namespace
{
// Few steps, since a path that nears its end turns on rounding errors. Only a second level refines its field.
KernelCheck
FitCheck(const std::string &              name,
         const std::vector<std::string> & programs,
         TransformKind                    model,
         const std::vector<Term> &        terms,
         std::size_t                      levels = 1)
{
  const auto fit = [=](const Execution & execution)
  {
    const Level level =
      model == TransformKind::BSpline ? Level{ 1, 4, 0.2, 0, 2, { 5, 5, 5 } } : Level{ 1, 6, 0.1, 2048 };
    RegistrationSettings settings;
    settings.plan.start.method = StartKind::Headers;
    settings.plan.stages = { { model, terms, std::vector<Level>(levels, level) } };
    const std::array        images{ Specimen(), MovedSpecimen(), Specimen(SpecimenMove().Inverse()) };
    const bool              isMasked = terms.front().name == "ngf"; // It has a kernel of its own for that.
    const RegistrationImage moving{ images[0].View(), isMasked ? std::optional(images[0].View()) : std::nullopt,
                                    "moving", "mask" };
    settings.guidance.channels.resize(terms.back().channel,
                                      { { images[2].View(), {}, "channel", {} }, moving }); // It pulls the other way.
    // Doubles, which a driver may offer and get wrong.
    const std::vector<double> pixels(images[1].pixels.begin(), images[1].pixels.end());
    const ImageView           fixed{ pixels.data(), PixelType::Float64, images[1].region, images[1].indexToWorld };
    const RegistrationResult result = Register(execution, { fixed, {}, "fixed", {} }, moving, settings, Canvas().Out());

    // Weighted so that each figure of the report counts about as much as the whole transform.
    Values                     values = MovesOf(result.transform);
    const RegistrationReport & report = result.report;
    for (const double figure :
         { report.similarityAfter, report.edgeAlignment, report.volumeChange[0], report.volumeChange[1] })
    {
      values.push_back(static_cast<float>(20 * figure));
    }
    for (const StageTime & phase : report.stages)
    {
      values.insert(values.end(), phase.cost ? 1 : 0, static_cast<float>(20 * phase.cost.value_or(0)));
    }
    return values;
  };
  return { name, programs, OfIterations, fit };
}

// Its second value counts the pairs that a batch changes. A batch has kernels of its own, which a compiler may round
// otherwise.
Values
ChangedByBatch(const Execution & execution)
{
  RegistrationSettings settings;
  settings.plan.start.method = StartKind::Headers;
  settings.plan.stages = { { TransformKind::Affine, { { "mi" } }, { { 1, 3, 0.1, 2048 } } },
                           { TransformKind::BSpline,
                             { { "lncc" }, { "mi" }, { "ssd" }, { "diffusion" }, { "strain" }, { "consistency" } },
                             std::vector<Level>(2, { 1, 2, 0.2, 0, 2, { 5, 5, 5 } }) } };
  const std::array              images{ Specimen(), MovedSpecimen() };
  std::array<Canvas, 2>         warped;
  std::vector<RegistrationTask> tasks;
  tasks.reserve(2);
  for (std::size_t n = 0; n < 2; ++n)
  {
    tasks.push_back({ { images.at(n).View(), {}, "fixed", {} },
                      { images.at(1 - n).View(), {}, "moving", {} },
                      settings,
                      warped.at(n).Out() });
  }
  const std::vector<RegistrationOutcome> together = RegisterBatch(execution, tasks);
  Values                                 values{ 1, 0 };
  for (std::size_t n = 0; n < 2; ++n)
  {
    together[n].error ? std::rethrow_exception(together[n].error) : void();
    Canvas                     alone;
    const RegistrationReport & report = together[n].result.report;
    const RegistrationReport   own = Register(execution, tasks[n].fixed, tasks[n].moving, settings, alone.Out()).report;
    const bool isSame = alone.values == warped.at(n).values && own.similarityAfter == report.similarityAfter &&
                        own.edgeAlignment == report.edgeAlignment && own.edgeSharpness == report.edgeSharpness;
    values[1] += isSame ? 0 : 1;
  }
  return values;
}

Values
ShiftScoresOfSpecimen(const Execution & execution)
{
  const FloatImage         image = Specimen();
  const Executor           host(nullptr, 1);
  const PooledEdges        edges(host, ToFloat(host, image.View()), {}, 3);
  std::vector<std::size_t> cells(edges.tensors.size());
  std::iota(cells.begin(), cells.end(), 0);
  ShiftScores search(edges, { -2, -1, -1 }, { 5, 4, 3 });
  search.AddGroup(edges, cells, {});
  search.AddGroup(edges, cells, SpecimenMove());
  Values scores;
  RunOnBackend(execution, {}, [&](const Executor & executor) { scores = search.Scores(executor); });
  return scores;
}

Values
HeldOutBlocks(const Execution & execution)
{
  constexpr Extent size{ 13, 11, 7 };
  Values           mask;
  RunOnBackend(execution, {},
               [&](const Executor & executor) {
                 mask = executor.Download(MaskOfBlocks(executor, size, {}, { 4, 3, 2 }, false), CountOf(size));
               });
  return mask;
}

Values
CorrectedMotion(const Execution & execution)
{
  const std::array volumes{ Specimen(), Specimen(AffineMap::Translation({ 0.6, -0.4, 0.5 })),
                            Specimen(AffineMap::Translation({ -0.3, 0.2, 0.1 })) };
  const ImageGroup series{ 3, { "first", "second", "third" }, [&](std::size_t n) {
                            return HeldImage{ volumes.at(n).View() };
                          } };
  Canvas output;
  return MovesOf({ CorrectSeries(execution, series, {}, [&](std::size_t) { return output.Out(); }).motions[1] });
}

// The atlases are like the image in turn, so a label shows which had the weight.
Values
FusedLabels(const Execution & execution)
{
  const FloatImage         image = Specimen();
  std::vector<WarpedAtlas> atlases;
  for (std::size_t half = 0; half < 2; ++half)
  {
    Values     values = MovedSpecimen().pixels;
    const auto first = static_cast<std::ptrdiff_t>(half * values.size() / 2);
    std::copy_n(image.pixels.begin() + first, values.size() / 2, values.begin() + first);
    atlases.push_back({ values, std::vector(values.size(), static_cast<std::uint16_t>(half + 1)) });
  }
  Values labels;
  RunOnBackend(execution, {}, [&](const Executor & executor) { labels = FuseLabels(executor, image, atlases, true); });
  return labels;
}

// Between where the specimen and its moved copy are bright.
Values
DistancesOfSpecimen(const Execution & execution)
{
  const auto brightIn = [](FloatImage image)
  {
    const float highest = *std::max_element(image.pixels.begin(), image.pixels.end());
    std::transform(image.pixels.begin(), image.pixels.end(), image.pixels.begin(),
                   [=](float value) { return value > 0.7F * highest ? 1 : 0; });
    return StructuresOf(image.View(), "the specimen");
  };
  const Structures own = brightIn(Specimen());
  const Structures moved = brightIn(MovedSpecimen());
  Values           distances;
  RunOnBackend(execution, {},
               [&](const Executor & executor) {
                 distances =
                   SurfaceDistances(executor, own.all[0].runs, moved.all[0].runs, own.size, own.indexToWorld.Scales());
               });
  return distances;
}
} // namespace

std::vector<KernelCheck>
RegistrationChecks()
{
  constexpr TransformKind affine = TransformKind::Affine;
  constexpr TransformKind spline = TransformKind::BSpline;
  return { FitCheck("linear fit", { "Intensity", "MutualInformation", "Optimizer", "Probe" }, affine, { { "mi" } }),
           FitCheck("correlation", { "Moments" }, affine, { { "ncc" } }),
           FitCheck("gradient fields", { "GradientFields" }, affine, { { "ngf" } }),
           { "held-out blocks", { "Probe" }, OfRounding, HeldOutBlocks },
           { "search by edges", { "ShiftScores" }, OfRounding, ShiftScoresOfSpecimen },
           FitCheck("sum of terms", { "Gradient" }, affine, { { "mi" }, { "mi", 2, {}, 1 } }),
           FitCheck("deformation", { "Field", "MapGrid", "SplineTranspose", "Volume" }, spline, { { "mi" } }, 2),
           FitCheck("local correlation", { "LocalCorrelation" }, spline, { { "lncc" } }),
           FitCheck("self-similarity", { "SelfSimilarity" }, spline, { { "mind" } }),
           FitCheck("diffusion", { "ControlPointStep", "Penalties" }, spline, { { "mi" }, { "diffusion", 10 } }),
           FitCheck("bending", { "BendingEnergy" }, spline, { { "mi" }, { "bending", 10 } }),
           FitCheck("strain", { "ControlPointStep", "Knots", "Penalties" }, spline, { { "mi" }, { "strain", 10 } }),
           FitCheck("consistency", { "ControlPointStep", "Penalties" }, spline, { { "mi" }, { "consistency", 10 } }),
           { BatchCheck, { "MoveBytes" }, 0.5, ChangedByBatch },
           { "motion correction", { "Series" }, OfIterations, CorrectedMotion },
           { "distance transform", { "DistanceTransform" }, OfRounding, DistancesOfSpecimen },
           { "label fusion", { "Fusion" }, OfIterations, FusedLabels } };
}
} // namespace clreg
