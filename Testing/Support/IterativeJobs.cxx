#include "Jobs.h"
#include "Shapes.h"
#include "clregBiasField.h"
#include "clregDemons.h"
#include "clregSyN.h"

namespace clreg::testing
{
namespace
{
// A job's values start with the number of iterations that were reported, which a fallback must not change.
JobResult
ResultOf(const BackendReport & report, std::size_t iterations, const AnyImage & output)
{
  JobResult result{ report, output.Values() };
  result.values.insert(result.values.begin(), static_cast<double>(iterations));
  return result;
}
} // namespace

std::vector<Job>
IterativeJobs(Extent size, std::size_t estimate)
{
  const int               dimension = size.z > 1 ? 3 : 2;
  const AnyImage          fixed = Textured(PixelType::Float32, size);
  const AnyImage          vectors(PixelType::Float32, size, {}, dimension);
  const DisplacementField field = SmoothField(size, 1);
  AnyImage                moving = Textured(PixelType::Int16, size);
  moving.grid = PhantomMove() * moving.grid;
  const std::vector<double> row{ 0.25, 0.5, 0.25 };
  const AxisTaps            taps{ row, row, dimension > 2 ? row : std::vector<double>() };

  const auto demons = [=](const Execution & execution)
  {
    AnyImage    output = vectors;
    std::size_t iterations = 0;
    const auto  next = [&](const DemonsProgress & progress) -> std::optional<DemonsStep>
    {
      iterations = progress.iterations;
      if (iterations < 2)
      {
        return DemonsStep{
          iterations == 0 ? DemonsGradient::Symmetric : DemonsGradient::MappedMoving, 0.001, 0, false, {}, taps
        };
      }
      progress.readField(output.Out());
      return {};
    };
    const BackendReport report = RunDemons(
      execution, { DemonsKind::Diffeomorphic, dimension, fixed.In(), moving.In(), field.vectors, estimate }, next);
    return ResultOf(report, iterations, output);
  };
  const auto syn = [=](const Execution & execution)
  {
    std::array  outputs{ vectors, vectors };
    std::size_t iterations = 0;
    SyNSetup    setup{ dimension, {}, {},
                    0,         {}, { { { field.vectors, field.vectors }, { field.vectors, field.vectors } } },
                    estimate };
    for (const GridMetric & metric : { GridMetric{ MetricKind::NeighborhoodCorrelation, 0, { { 1, 2, 1 }, 1e-7 } },
                                       GridMetric{ MetricKind::Mattes, 12 } })
    {
      setup.channels.push_back({ metric, 1, { fixed.In(), moving.In() }, { std::nullopt, moving.In() } });
    }
    const auto next = [&](const SyNProgress & progress) -> std::optional<SyNStep>
    {
      iterations = progress.iterations;
      if (iterations < 1)
      {
        return SyNStep{ 0.25, { 1, 1, 1 }, { taps } };
      }
      progress.readFields(1, { outputs[0].Out(), outputs[1].Out() });
      return {};
    };
    const BackendReport report = RunSyN(execution, setup, next);
    return ResultOf(report, iterations, outputs[1]);
  };
  const auto bias = [=](const Execution & execution)
  {
    AnyImage            output = fixed;
    BiasProgress        progress;
    std::size_t         iterations = 0;
    BiasSettings        settings{ { 1, static_cast<unsigned int>(estimate) } };
    const auto          stopSoon = [&] { settings.iterations[1] = ++iterations < 2 ? settings.iterations[1] : 1; };
    const BackendReport report = CorrectBias(execution, { fixed.In() }, settings, output.Out(), {}, progress, stopSoon);
    return ResultOf(report, iterations, output);
  };
  return { { "demons", demons }, { "SyN", syn }, { "bias field", bias } };
}
} // namespace clreg::testing
