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
    , m_Shifts(frames.size() - 1)
  {
    // Fits this small take less time than their launches would.
    const Executor host(nullptr, execution.threads, execution.checkpoint);
    m_Small.resize(frames.size());
    host.RunBatch(frames.size(), 12 * frames[0].region.Count(),
                  [this](std::size_t n, const Executor & own) { m_Small[n] = Shrunk(own, n); });
    host.RunBatch(m_Shifts.size(), 0, [this](std::size_t n, const Executor & own) { FitNear(own, n); });
    std::vector<std::size_t> far;
    for (std::size_t n = 0; n < m_Shifts.size(); ++n)
    {
      far.insert(far.end(), HasCells(n) && !m_Shifts[n].matchesMost ? 1 : 0, n);
    }
    RegisterMembers({ execution }, far, [this](std::size_t n) { return SearchFar(n); }, {});
  }

  std::vector<Vector>
  SinceFirstFrame() const
  {
    std::vector<Vector> drifts(1);
    for (const Shift & shift : m_Shifts)
    {
      drifts.push_back(AffineMap::Translation(shift.offset)(drifts.back()));
    }
    return drifts;
  }

private:
  struct Shift
  {
    Vector offset{};
    double misfit = HUGE_VAL;
    bool   matchesMost = false;
  };

  bool
  HasCells(std::size_t pair) const
  {
    return m_Film.starts[pair] < m_Film.starts[pair + 1] && m_Film.starts[pair + 1] < m_Film.starts[pair + 2];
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
  Propose(std::size_t pair, const Vector & offset)
  {
    const std::vector<Vector> before = m_Film.PlacesIn(static_cast<int>(pair));
    const std::vector<Vector> after = m_Film.PlacesIn(static_cast<int>(pair) + 1);
    const double              near = m_Film.radius / 2;
    const PointGrid           places(near, after);
    Shift                     shift{ offset, 0 };
    std::size_t               matches = 0;
    for (const Vector & place : before)
    {
      const double distance = places.DistanceFrom(AffineMap::Translation(offset)(place));
      shift.misfit += distance * distance;
      matches += distance < near ? 1 : 0;
    }
    shift.matchesMost = 2 * matches > std::min(before.size(), after.size());
    m_Shifts[pair] = shift.matchesMost && shift.misfit < m_Shifts[pair].misfit ? shift : m_Shifts[pair];
  }

  void
  FitNear(const Executor & host, std::size_t pair)
  {
    if (HasCells(pair))
    {
      std::vector<VolumeFit> fits(1);
      FitStack(host, { Dimension(), {}, [&](std::size_t) { return HeldImage{ m_Small[pair + 1].View() }; } },
               m_Small[pair], TransformKind::Translation, false, fits);
      Propose(pair, {});
      Propose(pair, fits[0].map({}));
    }
  }

  MemberTask
  SearchFar(std::size_t pair)
  {
    const auto propose =
      [this, pair](const GroupMember & member, FloatImage &, const Execution &, const BackendReport &)
    { member.transform.empty() ? void() : Propose(pair, LinearPartOf(member.transform)({})); };
    RegistrationSettings settings;
    settings.dimension = Dimension();
    settings.transform = TransformKind::Translation;
    return {
      { m_Small[pair].View(), {}, "a frame", {} }, "the next", { m_Small[pair + 1].View() }, settings, false, propose
    };
  }

  int
  Dimension() const
  {
    return m_Frames[0].region.size[2] > 1 ? 3 : 2;
  }

  const std::vector<ImageView> & m_Frames;
  Film                           m_Film;
  std::vector<FloatImage>        m_Small;
  std::vector<Shift>             m_Shifts;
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
