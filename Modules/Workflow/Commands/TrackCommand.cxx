#include "Commands/CommandList.h"
#include "Commands/DetectionOptions.h"
#include "Compute/Text.h"
#include "IO/Outputs.h"
#include "Tracking/TrackFiles.h"
#include "Workflow/RegisterOptions.h"
#include "clregDevices.h"

#include <future>
#include <utility>

namespace clreg
{
namespace
{
constexpr const char * TracksName = "tracks.csv";

struct TrackValues : GroupValues
{
  DetectionOptions detection;
  std::string      input;
};

Json
TrackReport(const Context & context, const TrackValues & values, const Image & header, const Tracks & tracks)
{
  std::vector<int> lastFrames(1);
  std::set<int>    mothers{ 0 };
  int              gaps = 0;
  for (const TrackedCell & one : tracks.cells)
  {
    lastFrames.resize(std::max<std::size_t>(lastFrames.size(), one.id + 1), one.frame);
    gaps += one.frame > std::exchange(lastFrames[one.id], one.frame) + 1 ? 1 : 0;
    mothers.insert(one.parent);
  }
  Json report = GroupReportOf(context, "track", header.dimension, tracks.backend, tracks.verdict, tracks.reasons);
  report.update({ { "input", values.input },
                  { "frames", header.volumes },
                  { "cells", tracks.cells.size() },
                  { "tracks", lastFrames.size() - 1 },
                  { "divisions", mothers.size() - 1 },
                  { "gaps", gaps },
                  { "radii", tracks.radii },
                  { "reach", tracks.reach } });
  for (const Vector & drift : tracks.drifts)
  {
    report["drift"].push_back(std::vector(drift.begin(), drift.begin() + header.dimension));
  }
  return report;
}

void
Track(Context & context, const TrackValues & values)
{
  using Clock = std::chrono::steady_clock;
  const int threads = context.execution.threads;
  context.CheckOutput(values.folder.empty() ? "" : values.folder + '/' + TracksName, { values.input });
  // While the frames are read.
  [[maybe_unused]] const auto opening =
    std::async(context.execution.backend == Backend::OpenCL ? std::launch::async : std::launch::deferred,
               OpenDeviceEarly, context.execution);
  const SeriesInput input(context, values.input, SeriesInput::Stack::IsFrames, values.detection.channel);
  if (input.names.size() < 2)
  {
    throw InputError(values.input + ": is one frame; give a folder of frames, a stack of them or a 4-D series");
  }
  OutputFolder output(context, values.folder, "track");
  if (!values.folder.empty())
  {
    context.CheckOutput(values.folder + '/' + ChallengeFilesFor(0).back());
    output.Claim({ TracksName, ReportName, PageName });
    output.Claim(ChallengeFilesFor(input.names.size()));
  }
  const Clock::time_point start = Clock::now();
  std::vector<Image>      frames;
  std::vector<ImageView>  views;
  views.reserve(input.names.size());
  for (std::size_t n = 0; n < input.names.size(); ++n)
  {
    views.push_back(frames.emplace_back(input.Fitted(n)).View());
  }
  context.execution.caller = "CLCellTrackingFilter";
  const Tracks tracks = TrackCells(context.execution, views, values.detection.settings);
  std::for_each(tracks.reasons.begin(), tracks.reasons.end(),
                [&](const std::string & reason) { context.Warn(reason); });
  context.madeColumns = { "frame", "id", "parent", "x", "y", "z", "radius" };
  context.madeColumns.erase(context.madeColumns.begin() + 3 + input.header.dimension, context.madeColumns.end() - 1);
  for (const auto & [cell, frame, id, parent] : tracks.cells)
  {
    std::vector<double> & row =
      context.madeRows.emplace_back(std::vector<double>{ 1.0 * frame, 1.0 * id, 1.0 * parent });
    row.insert(row.end(), cell.centre.begin(), cell.centre.begin() + input.header.dimension);
    row.push_back(cell.radius);
  }
  Json report = TrackReport(context, values, input.header, tracks);
  report["seconds"]["track"] = std::chrono::duration<double>(Clock::now() - start).count();
  if (!values.folder.empty())
  {
    auto page = std::async(values.skipsPage ? std::launch::deferred : std::launch::async,
                           [&, report] { return TracksPage(report, tracks, frames, threads); });
    const auto write = [&](const std::filesystem::path & scratch)
    {
      WriteText(scratch / TracksName, context.RowsAsCsv(9));
      WriteChallengeFiles(tracks, frames, scratch, threads);
      values.skipsPage ? void() : WriteText(scratch / PageName, page.get());
    };
    output.Publish(write, &report);
    Tell(context.onSummary, "Verdict     " + std::string(NameOf(tracks.verdict)) + "\nTracks      " +
                              report["tracks"].dump() + " in " + report["frames"].dump() + " frames\nDivisions   " +
                              report["divisions"].dump() + "\nRadii       " + RadiiText(tracks.radii) +
                              "\nResults     " + TracksName + " and " + (values.skipsPage ? ReportName : PageName) +
                              " in " + values.folder + '\n');
  }
  context.madeReport = JsonText(report);
}
} // namespace

std::vector<Command>
TrackCommands()
{
  const auto options = [](TrackValues & values)
  {
    std::vector list = values.detection.OfCells("Changes nothing: a 3-D image's slices are always frames here");
    list.insert(list.begin(), Required(Value<std::string>(
                                "FILM", values.input, "A folder of frames, a stack of 2-D frames, or a 4-D series")));
    return values.After(list, "tracks.csv, ctc/");
  };
  return { Declare("track", "Follow round cells from frame to frame", options, Track) };
}
} // namespace clreg
