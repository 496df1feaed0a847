#include "clregBiasField.h"

#include "Bias/BiasFit.h"
#include "BiasFieldMath.h"
#include "Compute/Blocks.h"
#include "Compute/ImageJob.h"
#include "Compute/Volume.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
constexpr double MostBiasControlPoints = 1 << 24;
constexpr int    HighestBiasOrder = 10;

// On the host, where the pixels are and where they go, in whatever type.
void
DivideByBias(const Executor &                  host,
             const ImageView &                 image,
             const BiasLattice &               lattice,
             double                            shift,
             Rounding                          rounding,
             const OutputView &                corrected,
             const std::optional<OutputView> & field)
{
  const Extent      size = ExtentOf(image.region.size);
  const PixelBuffer pixels = Fetch(host, image);
  const Buffer      bias = SplineMap(host, SplineMapKind::Values, { { { size.x }, { size.y }, { size.z } } },
                                     lattice)(host, host.Upload(lattice.values));
  const auto        fill = [&](const OutputView & output, bool isField)
  {
    const auto fillAll = [&](const PixelBuffer & target)
    {
      const auto fillBlock = [&](std::ptrdiff_t first, int count)
      {
        Block<double> values;
        LoadBlock(pixels, first, count, values.data());
        for (int n = 0; n < count; ++n)
        {
          const float factor = std::exp(HostData(bias)[first + n] - static_cast<float>(shift));
          values[n] = isField ? factor : values[n] / factor;
        }
        StoreBlock(values.data(), count, rounding, target, first);
      };
      ForEachBlock(host, image.region.Count(), fillBlock);
    };
    Produce(host, output, fillAll);
  };
  fill(corrected, false);
  if (field)
  {
    fill(*field, true);
  }
}
} // namespace

std::string
RefusalOf(const BiasInputs & inputs, const BiasSettings & settings)
{
  const Index & size = inputs.image.region.size;
  if ((inputs.mask && inputs.mask->region.size != size) ||
      (inputs.confidence && inputs.confidence->region.size != size))
  {
    return "the mask or the confidence image has another size than the image";
  }
  if (settings.bins < 2 || settings.bins > MostBiasBins || settings.order < 1 || settings.order > HighestBiasOrder ||
      !(settings.width > 0 && settings.noise >= 0) || settings.iterations.empty())
  {
    return "the bins are not 2 to 4096, the order is not 1 to 10, the width or the noise is negative, or there is no "
           "level";
  }
  double controlPoints = 1;
  for (int axis = 0; axis < 3; ++axis)
  {
    const auto spans = static_cast<double>(settings.controlPoints[axis] - settings.order);
    if (size[axis] > 1 && spans < 1)
    {
      return "an axis has no more control points than the spline's order";
    }
    controlPoints *=
      size[axis] > 1 ? std::ldexp(spans, static_cast<int>(settings.iterations.size()) - 1) + settings.order : 1;
  }
  return controlPoints > MostBiasControlPoints ? "the last level would have more than 2^24 control points" : "";
}

BackendReport
CorrectBias(const Execution &                 execution,
            const BiasInputs &                inputs,
            const BiasSettings &              settings,
            const OutputView &                corrected,
            const std::optional<OutputView> & field,
            BiasProgress &                    progress,
            const std::function<void()> &     onIteration)
{
  Workload   workload = WorkloadOver(inputs.image, 0);
  const auto check = [&]
  {
    if (const std::string refusal = RefusalOf(inputs, settings); !refusal.empty())
    {
      throw InputError(refusal);
    }
  };
  check();
  const Executor    host(nullptr, execution.threads, execution.checkpoint);
  const BiasSamples samples(host, inputs, settings);
  workload.coreSeconds = 2e-8 * static_cast<double>(CountOf(samples.size)) *
                         std::accumulate(settings.iterations.begin(), settings.iterations.end(), 0.0);
  workload.needsDoubles = false;
  workload.ignoresHistory = true;

  progress = { 0, 0, HUGE_VAL, { settings.controlPoints, settings.order, {} } };
  BiasLattice & lattice = progress.lattice;
  for (int axis = 0; axis < 3; ++axis)
  {
    lattice.size[axis] = inputs.image.region.size[axis] > 1 ? lattice.size[axis] : 1;
  }
  lattice.values.resize(CountOf(ExtentOf(lattice.size)));

  // If the device fails, the CPU goes on from the progress so far.
  double     shift = 0;
  const auto job = [&](const Executor & executor)
  {
    BiasFit fit(executor, samples);
    for (;; progress = { progress.level + 1, 0, HUGE_VAL, Refined(executor, lattice) })
    {
      fit.StartLevel(lattice);
      progress.counted = fit.Counted();
      while (progress.iterations < settings.iterations.at(progress.level) && progress.change > settings.threshold)
      {
        progress.change = fit.Improve(settings, lattice);
        ++progress.iterations;
        Pass(onIteration);
        check();
      }
      if (progress.level + 1 >= settings.iterations.size())
      {
        shift = settings.keepsScale ? fit.MeanBias() : 0;
        return;
      }
    }
  };
  BackendReport report = RunOnBackend(execution, workload, job);
  DivideByBias(host, inputs.image, lattice, shift, settings.rounds ? Rounding::ToNearest : Rounding::TowardZero,
               corrected, field);
  return report;
}
} // namespace clreg
