#include "BackendTest.h"
#include "Oracles.h"
#include "Shapes.h"
#include "Structures/Runs.h"
#include "Structures/SurfaceDistances.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Mask = std::vector<std::uint8_t>;

class StructureSets : public BackendTest
{
protected:
  // A few balls, which may reach the grid's edge, and a stray voxel.
  Mask
  AnyMask(Extent size)
  {
    Mask mask(CountOf(size));
    for (int ball = Between(0, 3); ball > 0; --ball)
    {
      const Vector centre = IndexAt(size, Between(0, static_cast<int>(mask.size()) - 1));
      const double radius = Uniform(1, 9);
      for (std::ptrdiff_t n = 0; n < CountOf(size); ++n)
      {
        mask[n] |= Distance(IndexAt(size, n), centre) < radius ? 1U : 0U;
      }
    }
    mask[Between(0, static_cast<int>(mask.size()) - 1)] = 1;
    return mask;
  }
};
CLREG_TEST_ON_BOTH_BACKENDS(StructureSets);

Runs
RunsOf(const Mask & mask, Extent size)
{
  return StructuresOf({ mask.data(), PixelType::UInt8, { {}, IndexOf(size) }, {} }, "a mask").all.at(0).runs;
}

std::vector<Vector>
SurfacePoints(const Mask & mask, Extent size, const Vector & spacing)
{
  const Index         lengths = IndexOf(size);
  const Index         strides{ 1, size.x, std::int64_t{ size.x } * size.y };
  std::vector<Vector> points;
  for (std::ptrdiff_t n = 0; n < CountOf(size); ++n)
  {
    bool isInner = true;
    for (int axis = 0; axis < 3; ++axis)
    {
      const std::int64_t at = n / strides[axis] % lengths[axis];
      isInner = isInner && (lengths[axis] == 1 || (at > 0 && at + 1 < lengths[axis] && mask[n - strides[axis]] != 0 &&
                                                   mask[n + strides[axis]] != 0));
    }
    points.insert(points.end(), mask[n] != 0 && !isInner ? 1 : 0, AffineMap::Scaling(spacing)(IndexAt(size, n)));
  }
  return points;
}
} // namespace

TEST_P(StructureSets, SurfaceDistancesAreThoseOfAPlainSearch)
{
  for (int trial = 0; trial < 30; ++trial)
  {
    const Extent        size = trial == 0 ? Extent{ 9, 8, 300 } : AnySize(trial);
    const Vector        spacing{ Uniform(0.3, 2), Uniform(0.3, 2), Uniform(0.3, 5) };
    const std::array    masks{ AnyMask(size), AnyMask(size) };
    const std::array    surfaces{ SurfacePoints(masks[0], size, spacing), SurfacePoints(masks[1], size, spacing) };
    std::vector<double> expected;
    for (const int side : { 0, 1 })
    {
      for (const Vector & point : surfaces[side])
      {
        double & nearest = expected.emplace_back(HUGE_VAL);
        for (const Vector & other : surfaces[1 - side])
        {
          nearest = std::min(nearest, Distance(point, other));
        }
      }
    }
    const std::vector<float> actual =
      SurfaceDistances(executor, RunsOf(masks[0], size), RunsOf(masks[1], size), IndexOf(size), spacing);
    EXPECT_TRUE(AllNear(actual, expected, 1e-3)) << trial;
  }
}

TEST_P(StructureSets, ThatOverlapAreEachWarpedAsTheyWouldBeAlone)
{
  const Extent      size{ 20, 17, 9 };
  const Chain       chain{ AffineMap::Translation({ 1.2, -2.3, 0.8 }) };
  Structures        all{ "all", IndexOf(size) };
  std::vector<Mask> masks;
  for (int n = 0; n < 40; ++n)
  {
    all.all.push_back({ n + 1.0, {}, RunsOf(masks.emplace_back(AnyMask(size)), size) });
  }
  const Structures warped = Warped(execution, all, chain, all.size, {});
  for (std::size_t n = 0; n < masks.size(); ++n)
  {
    Mask actual(CountOf(size));
    Mask expected = actual;
    FillRuns<std::uint8_t>(warped.all[n].runs, 1, actual.data());
    for (std::ptrdiff_t voxel = 0; voxel < CountOf(size); ++voxel)
    {
      const Index at = IndexOfOffset(voxel, all.size);
      const bool  isInside = at[0] + 1 < size.x && at[1] >= 2 && at[2] + 1 < size.z;
      expected[voxel] = isInside ? masks[n][voxel + 1 + std::ptrdiff_t{ size.y - 2 } * size.x] : 0;
    }
    EXPECT_EQ(actual, expected) << n;
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
