#include "Transform/Condense.h"
#include "Oracles.h"
#include "Shapes.h"

#include <gtest/gtest.h>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
const Executor Host(nullptr, 2);

// Three rough B-splines that reach well beyond the grid, and a map.
Chain
Bends(std::mt19937 & random, Extent size, const AffineMap & grid, double voxelsPerCell)
{
  const int    rim = size.z > 1 ? 200 : 0;
  const Vector axis = size.z > 1 ? Vector{ 1, 2, 3 } : Vector{ 0, 0, 1 };
  Chain        chain;
  for (const double cell : { voxelsPerCell, 1.3 * voxelsPerCell, 4 * voxelsPerCell })
  {
    chain.emplace_back(RandomSpline(random, { size.x + 400, size.y + 400, size.z + 2 * rim },
                                    grid * AffineMap::Translation({ -200, -200, -1.0 * rim }), cell, 0.05 * cell));
  }
  chain.emplace_back(Rotation(7, axis) * AffineMap::Scaling({ 1.1, 0.9, 1 }));
  return chain;
}
} // namespace

TEST(Condensed, KeepsWithinItsStatedErrorOfThePlainLoop)
{
  std::mt19937 random(3); // NOLINT(cert-msc51-cpp): tests repeat.
  for (const Extent size : { Extent{ 2300, 1900, 1 }, Extent{ 190, 160, 150 } })
  {
    const AffineMap grid = Rotation(20, { 0, 0, 1 }) * AffineMap::Scaling({ 0.5, 0.6, 0.7 });
    const Chain     chain = Bends(random, size, grid, 30);
    const Chain     condensed = Condensed(Host, chain, { {}, IndexOf(size) }, grid);
    ASSERT_EQ(condensed.size(), 2U);
    const AffineMap toVoxels = (LinearPartOf(chain) * grid).Inverse();
    for (std::ptrdiff_t n = 0; n < 4000; ++n)
    {
      const std::ptrdiff_t voxel =
        n < 2 ? n * (CountOf(size) - 1) : static_cast<std::ptrdiff_t>(random() % CountOf(size));
      const Vector point = grid(IndexAt(size, voxel));
      ASSERT_LT(Distance(toVoxels(Through(condensed, point)), toVoxels(Through(chain, point))), CondensedWithin);
    }
  }
}

TEST(Condensed, LeavesAChainThatIsTooFineOrEndsInsideTheGrid)
{
  std::mt19937     random(4); // NOLINT(cert-msc51-cpp): tests repeat.
  constexpr Extent size{ 2300, 1900, 1 };
  const Region     whole{ {}, IndexOf(size) };
  EXPECT_EQ(Condensed(Host, Bends(random, size, {}, 6), whole, {}).size(), 4U);
  EXPECT_EQ(Condensed(Host, Bends(random, { 900, 900, 1 }, {}, 30), whole, {}).size(), 4U);
  EXPECT_EQ(Condensed(Host, Bends(random, size, {}, 30), { {}, { 900, 900, 1 } }, {}).size(), 4U);
}
} // namespace clreg::testing::CLREG_THIS_FILE
