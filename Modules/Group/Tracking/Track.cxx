#include "Compute/Pixels.h"
#include "Detection/PointGrid.h"
#include "Members.h"
#include "Resample/Pyramid.h"
#include "Series/StackFit.h"
#include "Tracking/Film.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
constexpr double DriftVoxels = 128 * 128; // Of a frame, as it is registered.

/** How far the stage moved from each frame to the next. Registration proposes a shift, and it stands if it brings the
 * cells closer together than no shift does, since a few bright cells that move can mislead it. */
class Drift
{
public:
  Drift(const Execution &                      execution,
        const std::vector<ImageView> &         frames,
        const std::vector<std::vector<Cell>> & cells)
    : m_Frames(frames)
    , m_Film(cells, {})
    , m_Small(frames.size())
    , m_Shifts(frames.size())
  {
    // Fits this small take less time than their launches would.
    const Executor host(nullptr, execution.threads, execution.checkpoint);
    host.RunBatch(frames.size(), 12 * frames[0].region.Count(),
                  [this](std::size_t n, const Executor & own) { m_Small[n] = Shrunk(own, n); });
    // The stage may move while a frame is blank or blurred, so the next is then fitted to one before that.
    for (m_Gap = 1; m_Gap <= LongestGap; ++m_Gap)
    {
      const std::vector<std::size_t> open = Unmatched();
      host.RunBatch(open.size(), 0, [&](std::size_t n, const Executor & own) { FitNear(own, open[n]); });
      RegisterMembers({ execution }, Unmatched(), [this](std::size_t n) { return SearchFar(n); }, {});
    }
  }

  std::vector<Vector>
  SinceFirstFrame() const
  {
    std::vector<Vector> drifts(m_Shifts.size());
    for (std::size_t n = 1; n < drifts.size(); ++n)
    {
      drifts[n] = AffineMap::Translation(m_Shifts[n].offset)(drifts[n - m_Shifts[n].gap]);
    }
    return drifts;
  }

private:
  struct Shift
  {
    Vector      offset{};
    std::size_t gap = 1; // Back to the frame that it is from.
    double      misfit = HUGE_VAL;
    bool        matchesMost = false;
  };

  std::vector<std::size_t>
  Unmatched() const
  {
    const auto               hasCells = [this](std::size_t n) { return m_Film.starts[n] < m_Film.starts[n + 1]; };
    std::vector<std::size_t> frames;
    for (std::size_t n = m_Gap; n < m_Shifts.size(); ++n)
    {
      const bool isOpen = std::none_of(&m_Shifts[n + 1 - m_Gap], &m_Shifts[n] + 1, std::mem_fn(&Shift::matchesMost));
      frames.insert(frames.end(), isOpen && hasCells(n) && hasCells(n - m_Gap) ? 1 : 0, n);
    }
    return frames;
  }

  // No coarser than half a cell's radius, at which the cells still show.
  FloatImage
  Shrunk(const Executor & host, std::size_t frame) const
  {
    const ImageView & image = m_Frames[frame];
    const Volume      whole{ ComponentOf(host, Fetch(host, image), 0, PixelType::Float32, image.region).pixels,
                        ExtentOf(image.region.size), image.BufferToWorld() };
    const double wanted = std::sqrt(static_cast<double>(image.region.size[0] * image.region.size[1]) / DriftVoxels) *
                          whole.indexToWorld.Scales()[0];
    const Volume small = Shrink(host, whole, CoarserGrid(whole, std::min(wanted, m_Film.radius / 2)));
    return { { {}, IndexOf(small.size) }, small.indexToWorld, host.Download(small.values, CountOf(small.size)) };
  }

  // Frames that nothing matches keep no shift.
  void
  Propose(std::size_t frame, const Vector & offset)
  {
    const std::vector<Vector> before = m_Film.PlacesIn(static_cast<int>(frame - m_Gap));
    const std::vector<Vector> after = m_Film.PlacesIn(static_cast<int>(frame));
    const double              near = m_Film.radius / 2;
    const PointGrid           places(near, after);
    Shift                     shift{ offset, m_Gap, 0 };
    std::size_t               matches = 0;
    for (const Vector & place : before)
    {
      const double distance = places.DistanceFrom(AffineMap::Translation(offset)(place));
      shift.misfit += distance * distance;
      matches += distance < near ? 1 : 0;
    }
    shift.matchesMost = 2 * matches > std::min(before.size(), after.size());
    m_Shifts[frame] = shift.matchesMost && shift.misfit < m_Shifts[frame].misfit ? shift : m_Shifts[frame];
  }

  void
  FitNear(const Executor & host, std::size_t frame)
  {
    std::vector<VolumeFit> fits(1);
    FitStack(host, { Dimension(), {}, [&](std::size_t) { return HeldImage{ m_Small[frame].View() }; } },
             m_Small[frame - m_Gap], TransformKind::Translation, false, fits);
    Propose(frame, {});
    Propose(frame, fits[0].map({}));
  }

  MemberTask
  SearchFar(std::size_t frame)
  {
    const auto propose =
      [this, frame](const GroupMember & member, FloatImage &, const Execution &, const BackendReport &)
    { member.transform.empty() ? void() : Propose(frame, LinearPartOf(member.transform)({})); };
    RegistrationSettings settings;
    settings.dimension = Dimension();
    settings.transform = TransformKind::Translation;
    return { { m_Small[frame - m_Gap].View(), {}, "a frame", {} },
             "the next",
             { m_Small[frame].View() },
             settings,
             false,
             propose };
  }

  int
  Dimension() const
  {
    return m_Frames[0].region.size[2] > 1 ? 3 : 2;
  }

  const std::vector<ImageView> & m_Frames;
  Film                           m_Film;
  std::vector<FloatImage>        m_Small;
  std::vector<Shift>             m_Shifts; // Of each frame.
  std::size_t                    m_Gap = 1;
};

// The score of a cell that is mostly out of view peaks on the frame's edge, which is not where the cell is.
void
DropCellsOutOfView(const ImageView & frame, std::vector<Cell> & cells)
{
  const AffineMap toIndex = frame.BufferToWorld().Inverse();
  const auto      isOnEdge = [&](const Cell & cell)
  {
    const Vector  at = toIndex(cell.centre);
    const Index & size = frame.region.size;
    return std::min({ at[0], at[1], static_cast<double>(size[0] - 1) - at[0],
                      static_cast<double>(size[1] - 1) - at[1] }) < 1.5;
  };
  cells.erase(std::remove_if(cells.begin(), cells.end(), isOnEdge), cells.end());
}
} // namespace

Tracks
TrackCells(const Execution & execution, const std::vector<ImageView> & frames, const DetectionSettings & settings)
{
  CheckGroup({ 0, std::vector<std::string>(frames.size()), {} }, 2, "frames");
  Detections found = DetectCells(execution, frames, settings);
  for (std::vector<Cell> & cells : found.ofFrames)
  {
    DropCellsOutOfView(frames[0], cells);
  }

  Tracks tracks =
    LinkCells(found.ofFrames, Drift(execution, frames, found.ofFrames).SinceFirstFrame(), execution.threads);
  tracks.backend = found.backend;
  tracks.radii = found.radii;
  if (found.isTextured)
  {
    tracks.verdict = Verdict::Doubtful;
    tracks.reasons.emplace_back(TexturedWarning);
  }
  return tracks;
}
} // namespace clreg
