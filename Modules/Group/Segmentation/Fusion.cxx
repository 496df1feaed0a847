#include "Group/Fusion.h"

#include "Compute/Voxels.h"
#include "FusionMath.h"
#include "FusionProgram.h"
#include "Intensity/Pointwise.h"
#include "Members.h"
#include "Resample/Smooth.h"

namespace clreg
{
namespace
{
constexpr double PatchSigma = 1.5; // In the finest voxels.
constexpr float  PatchVarianceFloor = 0.003F;
constexpr float  LeastPatchDistance = 0.05F;
constexpr int    VotePower = 4;

/** An image with a mean of 0 and a deviation of 1, and its means over patches. */
struct Patches
{
  Patches(const Executor & executor, std::vector<float> pixels, Extent size, const Vector & sigmas)
    : size(size)
    , sigmas(sigmas)
  {
    const PairMoments moments(executor.OnHost(), pixels, pixels);
    for (float & value : pixels)
    {
      value = static_cast<float>((value - moments.means[0]) / moments.deviations[0]);
      value = std::isfinite(value) ? value : 0;
    }
    values = executor.Upload(pixels);
    means = Smooth(executor, { values, size, {} }, sigmas).values;
    squares = MeanProducts(executor, *this, {});
  }

  Buffer
  MeanProducts(const Executor & executor, const Patches & other, Extent shift) const
  {
    const Buffer products = executor.Allocate(CountOf(size));
    ForEachVoxel<MultiplyShiftedAt>(executor, { FusionProgram, "MultiplyShifted" }, size, shift, values, other.values,
                                    products);
    return Smooth(executor, { products, size, {} }, sigmas).values;
  }

  Extent size;
  Vector sigmas;
  Buffer values, means, squares;
};
} // namespace

std::vector<float>
FuseLabels(const Executor & executor, const FloatImage & image, const std::vector<WarpedAtlas> & atlases, bool weighs)
{
  const Extent size = ExtentOf(image.region.size);
  const Vector spacing = image.indexToWorld.Scales();
  const double finest = std::min({ spacing[0], spacing[1], size.z > 1 ? spacing[2] : HUGE_VAL });
  Vector       sigmas{};
  Index        reach{};
  for (int axis = 0; axis < 3; ++axis)
  {
    sigmas[axis] = PatchSigma * finest / spacing[axis];
    reach[axis] = weighs && image.region.size[axis] > 1 && spacing[axis] < 2 * finest
                    ? 1
                    : 0; // A thick slice's neighbour is too far.
  }
  const Patches own(executor, image.pixels, size, sigmas);
  const Buffer  tallies = executor.Zeros<VoteTally>(CountOf(size));
  for (const WarpedAtlas & atlas : atlases)
  {
    const Patches other(executor, atlas.values, size, sigmas);
    const Buffer  labels = ToFloat(executor, { atlas.labels.data(), PixelType::UInt16, image.region, {} }).values;
    const float   sign = PairMoments(executor.OnHost(), image.pixels, atlas.values).correlation < 0 ? -1 : 1;
    for (int n = 0; n < 27; ++n)
    {
      const Extent shift{ n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1 };
      if (std::abs(shift.x) <= reach[0] && std::abs(shift.y) <= reach[1] && std::abs(shift.z) <= reach[2])
      {
        ForEachVoxel<VoteAt>(executor, { FusionProgram, "CastVotes" }, size,
                             VoteRule{ shift, sign, PatchVarianceFloor, LeastPatchDistance, weighs ? VotePower : 0 },
                             own.means, own.squares, other.means, other.squares,
                             own.MeanProducts(executor, other, shift), labels, tallies);
      }
    }
  }
  const Buffer elected = executor.Allocate(CountOf(size));
  ForEachVoxel<ElectAt>(executor, { FusionProgram, "ElectLabels" }, size, tallies, elected);
  return executor.Download(elected, CountOf(size));
}
} // namespace clreg
