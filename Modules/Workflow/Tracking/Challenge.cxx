#include "Compute/Parallel.h"
#include "Detection/PointGrid.h"
#include "IO/Outputs.h"
#include "Tracking/TrackFiles.h"

#include <numeric>
#include <sstream>

namespace clreg
{
namespace
{
/** The format has no gaps, so a track that has one goes on as its own only child. */
struct Tracklet
{
  int         first;
  int         last;
  std::size_t parent;
};

// A voxel in two cells goes to the nearer.
template <typename TLabel>
void
DrawTracklets(const TrackedCell * cells, const std::size_t * labels, std::size_t count, const Image & mask)
{
  const Index &     size = mask.view.region.size;
  const AffineMap & toWorld = mask.view.indexToWorld;
  const AffineMap   toIndex = toWorld.Inverse();
  const Vector      spacing = toWorld.Scales();
  auto *            pixels = HostData<TLabel>(mask.pixels);
  std::fill_n(pixels, mask.ValueCount(), 0);
  std::map<std::size_t, Vector> centres;
  for (std::size_t n = 0; n < count; ++n)
  {
    const Cell & cell = cells[n].cell;
    const Vector middle = toIndex(centres[labels[n]] = cell.centre);
    Index        low{};
    Index        high{};
    for (int axis = 0; axis < 3; ++axis)
    {
      low[axis] = std::max<std::int64_t>(std::llround(middle[axis] - cell.radius / spacing[axis]), 0);
      high[axis] = std::min<std::int64_t>(std::llround(middle[axis] + cell.radius / spacing[axis]), size[axis] - 1);
    }
    for (std::int64_t z = low[2]; z <= high[2]; ++z)
    {
      for (std::int64_t y = low[1]; y <= high[1]; ++y)
      {
        for (std::int64_t x = low[0]; x <= high[0]; ++x)
        {
          const Vector place = toWorld({ static_cast<double>(x), static_cast<double>(y), static_cast<double>(z) });
          const double distance = DistanceBetween(place, cell.centre);
          const bool   isMiddle =
            Index{ x, y, z } == Index{ std::llround(middle[0]), std::llround(middle[1]), std::llround(middle[2]) };
          TLabel & pixel = pixels[(z * size[1] + y) * size[0] + x];
          if ((distance <= cell.radius || isMiddle) &&
              (pixel == 0 || distance < DistanceBetween(place, centres.at(pixel))))
          {
            pixel = static_cast<TLabel>(labels[n]);
          }
        }
      }
    }
  }
}
} // namespace

std::vector<std::size_t>
FrameStartsOf(const Tracks & tracks, std::size_t frames)
{
  std::vector<std::size_t> starts(frames + 1);
  for (const TrackedCell & one : tracks.cells)
  {
    ++starts[one.frame + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

std::vector<std::string>
ChallengeFilesFor(std::size_t frames)
{
  const std::size_t        digits = std::max<std::size_t>(std::to_string(frames).size(), 3);
  std::vector<std::string> names;
  names.reserve(frames + 1);
  for (std::size_t n = 0; n < frames; ++n)
  {
    names.push_back("ctc/mask" + std::string(digits - std::to_string(n).size(), '0') + std::to_string(n) + ".tif");
  }
  names.emplace_back("ctc/res_track.txt");
  return names;
}

void
WriteChallengeFiles(const Tracks &                tracks,
                    const std::vector<Image> &    frames,
                    const std::filesystem::path & folder,
                    int                           threads)
{
  std::vector<Tracklet>    tracklets(1);
  std::vector<std::size_t> latest(tracks.cells.size() + 1); // Tracklet of each track.
  std::vector<std::size_t> labels;
  for (const TrackedCell & one : tracks.cells)
  {
    std::size_t & own = latest[one.id];
    if (own == 0 || tracklets[own].last + 1 < one.frame)
    {
      tracklets.push_back({ one.frame, one.frame, own > 0 ? own : latest[one.parent] });
      own = tracklets.size() - 1;
    }
    tracklets[labels.emplace_back(own)].last = one.frame;
  }
  const std::vector<std::string> names = ChallengeFilesFor(frames.size());
  std::ostringstream             table;
  for (std::size_t n = 1; n < tracklets.size(); ++n)
  {
    table << n << ' ' << tracklets[n].first << ' ' << tracklets[n].last << ' ' << tracklets[n].parent << '\n';
  }
  std::filesystem::create_directory((folder / names.back()).parent_path());
  WriteText(folder / names.back(), table.str());

  const std::vector<std::size_t> starts = FrameStartsOf(tracks, frames.size());
  const bool                     isWide = tracklets.size() > 65536;
  const auto                     writeMask = [&](std::ptrdiff_t n)
  {
    Image mask = frames[n].Blank(isWide ? PixelType::UInt32 : PixelType::UInt16);
    mask.meaning.intent = Meaning::Labels;
    (isWide ? DrawTracklets<std::uint32_t> : DrawTracklets<std::uint16_t>)(tracks.cells.data() + starts[n],
                                                                           labels.data() + starts[n],
                                                                           starts[n + 1] - starts[n], mask);
    WriteImage(mask, folder / names[n], 1);
  };
  ParallelFor(threads, static_cast<std::ptrdiff_t>(frames.size()), 1, OneByOne(writeMask));
}
} // namespace clreg
