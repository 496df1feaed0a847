#include "Group/Assignment.h"
#include "Oracles.h"
#include "Shapes.h"
#include "Views.h"
#include "clregTracking.h"

#include <map>
#include <random>
#include <set>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Frames = std::vector<std::vector<Cell>>;

// NOLINTNEXTLINE(misc-no-recursion)
double
LeastCostOfAll(const std::vector<std::vector<Offer>> & offers, std::size_t row, unsigned int taken, double ofNone)
{
  if (row == offers.size())
  {
    return 0;
  }
  double least = ofNone + LeastCostOfAll(offers, row + 1, taken, ofNone);
  for (const auto & [column, cost] : offers[row])
  {
    least = (taken >> column & 1U) != 0
              ? least
              : std::min(least, cost + LeastCostOfAll(offers, row + 1, taken | 1U << column, ofNone));
  }
  return least;
}

// A cell's score says which it truly is. Each track must keep to one.
std::map<int, TrackedCell>
FirstsOfPureTracks(const Tracks & tracks)
{
  std::map<int, TrackedCell> firsts;
  for (const TrackedCell & one : tracks.cells)
  {
    EXPECT_EQ(firsts.emplace(one.id, one).first->second.cell.score, one.cell.score) << "frame " << one.frame;
  }
  return firsts;
}

class Tracking : public BackendTest
{
protected:
  static AnyImage
  Frame(Extent size, const AffineMap & grid, const std::vector<Vector> & centres, double radius, std::mt19937 & noise)
  {
    Values values(CountOf(size));
    for (std::ptrdiff_t n = 0; n < CountOf(size); ++n)
    {
      const auto holds = [&, at = grid(IndexAt(size, n))](const Vector & centre)
      { return Distance(at, centre) < radius; };
      values[n] = static_cast<double>(noise() % 10) + (std::any_of(centres.begin(), centres.end(), holds) ? 100 : 0);
    }
    AnyImage image(PixelType::UInt8, size, values);
    image.grid = grid;
    return image;
  }

  static std::vector<ImageView>
  ViewsOf(const std::vector<AnyImage> & frames)
  {
    std::vector<ImageView> views(frames.size());
    std::transform(frames.begin(), frames.end(), views.begin(), [](const AnyImage & frame) { return frame.In(); });
    return views;
  }

  // The cells stand still on a stage that moves by `drifts`.
  void
  ExpectStillCells(Extent                      size,
                   const AffineMap &           grid,
                   const std::vector<Vector> & cells,
                   double                      radius,
                   const std::vector<Vector> & drifts,
                   std::size_t                 blanks = 0)
  {
    std::vector<AnyImage> frames;
    for (const Vector & drift : drifts)
    {
      std::vector<Vector> moved(cells.size());
      std::transform(cells.begin(), cells.end(), moved.begin(), AffineMap::Translation(drift));
      frames.push_back(Frame(size, grid, moved, radius, random));
    }
    const Tracks tracks = TrackCells(execution, ViewsOf(frames), {});
    EXPECT_EQ(tracks.backend.used, GetParam());
    EXPECT_EQ(tracks.verdict, Verdict::Good);
    ASSERT_EQ(tracks.cells.size(), cells.size() * (drifts.size() - blanks));
    for (const auto & [cell, frame, id, parent] : tracks.cells)
    {
      ASSERT_LE(id, cells.size());
      EXPECT_LT(Distance(cell.centre, AffineMap::Translation(drifts[frame])(tracks.cells[id - 1].cell.centre)),
                radius / 3);
      EXPECT_LT(Distance(tracks.drifts[frame], drifts[frame]), radius / 10);
    }
    // A batch gives what each frame gives alone.
    const DetectionSettings settings{ { tracks.radii }, Polarity::Any, {} };
    const auto              together = DetectCells(execution, ViewsOf(frames), settings).ofFrames.back();
    const auto              alone = DetectCells(execution, { frames.back().In() }, settings).ofFrames.front();
    EXPECT_TRUE(std::equal(together.begin(), together.end(), alone.begin(), alone.end(),
                           [](const Cell & a, const Cell & b) { return a.centre == b.centre && a.score == b.score; }));
  }
};
} // namespace

TEST(Assignment, CostsWhatTheBestOfAllChoicesDoes)
{
  for (unsigned int seed = 0; seed < 500; ++seed)
  {
    std::mt19937                    random(seed);
    std::vector<std::vector<Offer>> offers(1 + random() % 7);
    for (std::size_t n = 0; n < 6 * offers.size(); ++n)
    {
      offers[n / 6].insert(offers[n / 6].end(), random() % 2,
                           { static_cast<int>(n % 6), static_cast<double>(random() % 12) });
    }
    const std::vector<int> columns = Assign(offers, 6, 9.5);
    std::set<int>          taken;
    double                 sum = 0;
    for (std::size_t row = 0; row < offers.size(); ++row)
    {
      const auto offer = std::find_if(offers[row].begin(), offers[row].end(),
                                      [&](const Offer & one) { return one.column == columns[row]; });
      ASSERT_TRUE(columns[row] < 0 || (offer != offers[row].end() && taken.insert(columns[row]).second));
      sum += columns[row] < 0 ? 9.5 : offer->cost;
    }
    ASSERT_EQ(sum, LeastCostOfAll(offers, 0, 0, 9.5)) << "seed " << seed;
  }
}

TEST(Linking, CellsThatCrossKeepTheirCourse)
{
  Frames frames(12);
  for (int t = 0; t < 12; ++t)
  {
    for (const double lane : { 0, 100, 200 })
    {
      frames[t].push_back({ { 6.0 * t, lane, 0 }, 3, 1 + lane });
      frames[t].push_back({ { 66 - 6.0 * t, lane + 7, 0 }, 3, 2 + lane });
    }
    frames[t].push_back({ { 6.0 * t, 300, 0 }, 3, 300 });
  }
  EXPECT_EQ(FirstsOfPureTracks(LinkCells(frames, {}, 2)).size(), 7);
}

TEST(Linking, GapsCloseAndOnlyCellsThatPartAreDaughters)
{
  Frames frames(10);
  for (int t = 0; t < 10; ++t)
  {
    const auto add = [&](bool isSeen, double x, double y, double which) {
      frames[t].insert(frames[t].end(), isSeen ? 1 : 0, { { x, y, 0 }, 10, which });
    };
    add(t != 3 && t != 4, t, 0, 1);
    add(t < 4, 200, 0, 2);
    add(t >= 4, 200, 3.0 * t, 3);
    add(t >= 5, 200, -3.0 * t, 4); // It shows a frame late.
    add(true, 400, 0, 5);
    add(t >= 4, 421, 0, 6); // A stranger.
    add(true, 600, 0, 7);
  }
  const Tracks tracks = LinkCells(frames, {}, 1);
  const auto   firsts = FirstsOfPureTracks(tracks);
  EXPECT_EQ(firsts.size(), 7);
  for (const auto & [id, first] : firsts)
  {
    EXPECT_EQ(first.parent > 0 ? firsts.at(first.parent).cell.score : 0,
              first.cell.score == 3 || first.cell.score == 4 ? 2 : 0);
  }
  EXPECT_EQ(tracks.verdict, Verdict::Good);
}

TEST(Linking, CellsThatMoveAsFarAsTheyLieApartAreDoubtful)
{
  Frames frames(6);
  for (unsigned int n = 0; n < 600; ++n)
  {
    std::mt19937 random(n);
    frames[n % 6].push_back({ { static_cast<double>(random() % 500), static_cast<double>(random() % 500), 0 }, 3, 1 });
  }
  EXPECT_EQ(LinkCells(frames, {}, 1).verdict, Verdict::Doubtful);
}

CLREG_TEST_ON_BOTH_BACKENDS(Tracking);

TEST_P(Tracking, AStageThatJumpsFartherThanCellsLieApartIsFollowed)
{
  ExpectStillCells(
    { 150, 120, 1 }, {},
    { { 20, 45, 0 }, { 44, 50, 0 }, { 70, 42, 0 }, { 95, 60, 0 }, { 30, 80, 0 }, { 62, 72, 0 }, { 85, 100, 0 } }, 6,
    { {}, { 2.5, 1, 0 }, { 33, -21, 0 }, { 31, -20, 0 } });
}

TEST_P(Tracking, AStageThatMovesDuringABlankFrameIsFollowed)
{
  ExpectStillCells({ 120, 90, 1 }, {}, { { 20, 25, 0 }, { 44, 30, 0 }, { 70, 22, 0 }, { 30, 60, 0 }, { 62, 52, 0 } }, 6,
                   { {}, { 1, 1, 0 }, { 1e3, 0, 0 }, { 25, 4, 0 }, { 26, 4, 0 } }, 1);
}

TEST_P(Tracking, BallsAreFollowedOnThickSlices)
{
  ExpectStillCells({ 48, 44, 14 }, AffineMap::Scaling({ 0.5, 0.5, 1 }), { { 6, 6, 5 }, { 16, 7, 7 }, { 9, 15, 6 } },
                   2.6, { {}, { 1, 0.5, 1 }, { 2, 1, 1 } });
}
} // namespace clreg::testing::CLREG_THIS_FILE
