#include "Commands/Overlay.h"
#include "Compute/Parallel.h"
#include "IO/Base64.h"
#include "PlayerHtml.h"
#include "Report/Greys.h"
#include "Tracking/TrackFiles.h"
#include "TracksHtml.h"

#include <cmath>

namespace clreg
{
namespace
{
// Together they keep a page under 15 MB. A long film is shown smaller, and then by every few frames.
constexpr double      MostShownPixels = 24e6;
constexpr std::size_t MostPictureBytes = 7'000'000;
constexpr std::size_t MostShownCells = 150'000;
constexpr double      LongestShownSide = 1024;
constexpr double      LeastShownSide = 256;

// Its highest values along z, as means of `shrink` pixels each way.
Image
SmallProjection(const Image & frame, std::int64_t shrink)
{
  const Index &            size = frame.view.region.size;
  const std::vector<float> values = Projected(frame);
  Image                    plane;
  plane.dimension = 2;
  plane.view.region.size = { (size[0] + shrink - 1) / shrink, (size[1] + shrink - 1) / shrink, 1 };
  plane = plane.Blank(PixelType::Float32);
  float * mean = HostData(plane.pixels);
  for (std::int64_t top = 0; top < size[1]; top += shrink)
  {
    for (std::int64_t left = 0; left < size[0]; left += shrink, ++mean)
    {
      float sum = 0;
      for (std::int64_t y = top; y < top + shrink; ++y)
      {
        for (std::int64_t x = left; x < left + shrink; ++x)
        {
          sum += values[std::min(y, size[1] - 1) * size[0] + std::min(x, size[0] - 1)];
        }
      }
      *mean = sum / static_cast<float>(shrink * shrink);
    }
  }
  return plane;
}

std::vector<std::string>
JpegsOf(const std::vector<Image> & frames, std::size_t every, std::int64_t shrink, int threads)
{
  std::vector<Image>       planes((frames.size() + every - 1) / every);
  std::vector<Image *>     all(planes.size());
  std::vector<std::string> jpegs(planes.size());
  const auto               count = static_cast<std::ptrdiff_t>(planes.size());
  ParallelFor(threads, count, 1,
              OneByOne([&](std::ptrdiff_t n) { all[n] = &(planes[n] = SmallProjection(frames[n * every], shrink)); }));
  ToGreys({ nullptr, threads }, all);
  ParallelFor(threads, count, 1, OneByOne([&](std::ptrdiff_t n) { jpegs[n] = EncodeJpeg(planes[n], 80); }));
  return jpegs;
}
} // namespace

std::string
TracksPage(const Json & report, const Tracks & tracks, const std::vector<Image> & frames, int threads)
{
  const OutputView & grid = frames[0].view;
  const auto         side = static_cast<double>(std::max(grid.region.size[0], grid.region.size[1]));
  const auto         pixels = static_cast<double>(grid.region.size[0] * grid.region.size[1] * frames.size());
  const double       shrink =
    std::max({ 1.0, std::ceil(side / LongestShownSide),
               std::min(std::ceil(std::sqrt(pixels / MostShownPixels)), std::floor(side / LeastShownSide)) });
  const std::size_t every = std::max(static_cast<std::size_t>(pixels / shrink / shrink / MostShownPixels),
                                     tracks.cells.size() / MostShownCells) +
                            1;
  const std::vector<std::string> jpegs = JpegsOf(frames, every, static_cast<std::int64_t>(shrink), threads);
  std::size_t                    bytes = 0;
  for (const std::string & jpeg : jpegs)
  {
    bytes += jpeg.size();
  }

  // In tenths of a picture's pixel, from its corner.
  const AffineMap                toIndex = grid.indexToWorld.Inverse();
  const Vector                   spacing = grid.indexToWorld.Scales();
  const auto                     tenths = [shrink](double index) { return std::llround(10 * index / shrink); };
  const std::vector<std::size_t> starts = FrameStartsOf(tracks, frames.size());
  Json film{ { "aspect", spacing[1] / spacing[0] }, { "noun", "Frame" }, { "last", frames.size() - 1 } };
  for (std::size_t n = 0; n < jpegs.size(); n += bytes / MostPictureBytes + 1)
  {
    Json cells = Json::array();
    for (std::size_t at = starts[n * every]; at < std::min(starts[n * every + 1], starts[n * every] + MostShownCells);
         ++at)
    {
      const auto & [cell, frame, id, parent] = tracks.cells[at];
      const Vector index = toIndex(cell.centre);
      cells.push_back({ id, parent, tenths(index[0] + 0.5), tenths(index[1] + 0.5), tenths(cell.radius / spacing[0]) });
    }
    film["frames"].push_back({ { "number", n * every }, { "picture", EncodeBase64(jpegs[n]) }, { "cells", cells } });
  }
  Json fields = report;
  fields.erase("drift");
  fields.update({ { "heading", "Cell tracks" },
                  { "hasTracks", true },
                  { "isThinned", film["frames"].size() < frames.size() },
                  { "isProjected", grid.region.size[2] > 1 },
                  { "film", film.dump() },
                  { "player", PlayerSource } });
  return RenderPage(TracksSource, fields);
}
} // namespace clreg
