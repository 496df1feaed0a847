#include "Group/Fusion.h"
#include "BackendTest.h"
#include "Painted.h"

namespace clreg::testing::CLREG_THIS_FILE
{
using Fusion = BackendTest;
CLREG_TEST_ON_BOTH_BACKENDS(Fusion);

TEST_P(Fusion, TrustsEachAtlasWhereItLooksLikeTheImage)
{
  constexpr Extent size{ 40, 12, 9 };
  const FloatImage image{ { {}, IndexOf(size) }, {}, Noise(CountOf(size)) };

  // Atlas n is the image in its own quarter, and says n + 1 everywhere. The last two also agree with each other.
  std::vector<WarpedAtlas> atlases;
  for (int n = 0; n < 6; ++n)
  {
    WarpedAtlas & atlas = atlases.emplace_back(
      WarpedAtlas{ Noise(CountOf(size)), std::vector<std::uint16_t>(CountOf(size), std::min(n + 1, 5)) });
    for (int voxel = 0; voxel < CountOf(size); ++voxel)
    {
      atlas.values[voxel] = 50 * (voxel % size.x / 10 == n ? image.pixels[voxel] : atlas.values[voxel]) + 9;
    }
  }
  const std::vector<float> weighted = FuseLabels(executor, image, atlases, true);
  atlases.erase(atlases.begin());
  const std::vector<float> majority = FuseLabels(executor, image, atlases, false);
  for (int voxel = 0; voxel < CountOf(size); ++voxel)
  {
    const int x = voxel % size.x;
    ASSERT_TRUE(x % 10 < 2 || x % 10 > 7 || static_cast<int>(weighted[voxel]) == x / 10 + 1) << voxel;
    ASSERT_EQ(majority[voxel], 5);
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
