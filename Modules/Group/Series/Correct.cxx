#include "Compute/BackendChoice.h"
#include "Members.h"
#include "Resample/Warp.h"
#include "Series/Sections.h"
#include "Series/SeriesFit.h"
#include "clregErrors.h"

#include <cmath>

namespace clreg
{
namespace
{
// Notes the voxels of the grid that every volume covers, and returns those that any does.
std::vector<std::uint8_t>
SurveyCover(const Executor & host, const ImageGroup & volumes, const OutputView & grid, SeriesReport & report)
{
  const std::uint8_t        one = 1;
  std::vector<std::uint8_t> seen(grid.region.Count());
  std::vector<std::uint8_t> everSeen = seen;
  report.alwaysSeen.assign(seen.size(), 1);
  for (std::size_t n = 0; n < report.members.size(); ++n)
  {
    ResampleOn(host, OneVoxelCovering(volumes.read(n).view, one), report.members[n].transform,
               { seen.data(), PixelType::UInt8, grid.region, grid.indexToWorld }, { Interpolation::Nearest, true, {} });
    std::transform(seen.begin(), seen.end(), everSeen.begin(), everSeen.begin(), std::bit_or());
    std::transform(seen.begin(), seen.end(), report.alwaysSeen.begin(), report.alwaysSeen.begin(), std::bit_and());
  }
  return everSeen;
}

// If the device fails, the CPU goes on from that volume.
void
ResampleSeries(const Execution &                              execution,
               const ImageGroup &                             volumes,
               const SeriesSettings &                         series,
               OutputView                                     output,
               const std::function<OutputView(std::size_t)> & placeOf,
               SeriesReport &                                 report)
{
  const ImageGroup carried{ volumes.dimension, volumes.names, series.readWhole ? series.readWhole : volumes.read };
  // Where no volume reaches, as on a larger reference, there is nothing to continue.
  const std::vector<std::uint8_t> everSeen =
    SurveyCover({ nullptr, execution.threads, execution.checkpoint }, carried, output, report);
  const bool       hasUnseen = !series.outside && std::count(everSeen.begin(), everSeen.end(), 0) > 0;
  const double     outside = hasUnseen ? BackgroundOf(execution, volumes.read(0).view) : series.outside.value_or(0);
  ResampleSettings settings{ series.interpolation, true, PixelValue::Nearest(outside, output.type) };
  settings.extrapolates = !series.outside;
  const auto blank = [&](auto pixel)
  {
    const auto empty = Saturate<decltype(pixel)>(IsInteger(output.type) ? std::rint(outside) : outside);
    for (std::size_t n = 0; n < everSeen.size(); ++n)
    {
      std::fill_n(static_cast<decltype(pixel) *>(output.pixels) + n * output.components,
                  everSeen[n] != 0 ? 0 : output.components, empty);
    }
  };
  std::size_t n = 0;
  const auto  job = [&](const Executor & executor)
  {
    for (; n < report.members.size(); ++n)
    {
      ResampleOn(executor, carried.read(n).view, report.members[n].transform, output, settings);
      hasUnseen ? VisitPixelType(output.type, blank) : void();
      output = n + 1 < report.members.size() ? placeOf(n + 1) : output;
    }
  };
  NoteBackend(report.backend, RunOnBackend(execution, WorkloadOfSeries(volumes), job));
}
} // namespace

SeriesReport
CorrectSeries(const Execution &                              execution,
              const ImageGroup &                             volumes,
              const SeriesSettings &                         settings,
              const std::function<OutputView(std::size_t)> & placeOf)
{
  CheckGroup(volumes, 2, "volumes");
  const std::size_t count = volumes.names.size();
  if (settings.referenceVolume.value_or(0) >= count)
  {
    throw InputError("the reference must be one of the volumes, from 0 to " + std::to_string(count - 1));
  }
  if (!settings.bValues.empty() && settings.bValues.size() != count)
  {
    throw InputError("there are " + std::to_string(settings.bValues.size()) + " b-values for " + std::to_string(count) +
                     " volumes");
  }
  const OutputView first = placeOf(0);
  SeriesReport     report = settings.fitsToPrevious ? AlignSections(execution, volumes, settings, first)
                                                    : FitSeries(execution, volumes, settings);
  ResampleSeries(execution, volumes, settings, first, placeOf, report);
  if (settings.onProgress)
  {
    settings.onProgress(1);
  }
  return report;
}
} // namespace clreg
