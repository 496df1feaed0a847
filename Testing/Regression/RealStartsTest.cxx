#include "RealData.h"
#include "clregRegistration.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
class RegressionOnStarts : public RealDataTest
{
protected:
  RegistrationResult
  Fit(const Image & fixed, const Image & moving, TransformKind kind) const
  {
    RegistrationSettings settings;
    settings.transform = kind;
    RegistrationResult result =
      Register(execution, { fixed.View(), {}, "fixed", {} }, { moving.View(), {}, "moving", {} }, settings,
               fixed.Blank(PixelType::UInt8).view);
    EXPECT_EQ(result.report.backend.used, GetParam());
    return result;
  }

  static Image
  Read(const std::string & name)
  {
    return ReadImage(File(name + ".nii.gz"), Channels::ToLuminance);
  }

  Vector
  AnyDirection()
  {
    std::normal_distribution<double> normal;
    return { normal(random), normal(random), normal(random) };
  }

  // The move is up to 60 degrees about the image's centre, and 80 mm.
  AffineMap
  AnyMove(const Image & image)
  {
    const Extent size = ExtentOf(image.view.region.size);
    const Vector way = AnyDirection();
    const double length = Uniform(0, 80) / Distance(way, {});
    const double degrees = Uniform(0, 60);
    return AffineMap::Translation({ length * way[0], length * way[1], length * way[2] }) *
           Rotation(degrees, AnyDirection(), (image.view.indexToWorld * Centred(size).Inverse())({}));
  }

  // The largest distance at the corners of the middle half of the fixed image.
  static double
  Disagreement(const Image & fixed, const AffineMap & a, const AffineMap & b)
  {
    const Extent size = ExtentOf(fixed.view.region.size);
    double       largest = 0;
    for (int corner = 0; corner < 8; ++corner)
    {
      const Vector side = IndexAt({ 2, 2, 2 }, corner);
      const Vector point = fixed.view.indexToWorld(
        { size.x * (0.25 + side[0] / 2), size.y * (0.25 + side[1] / 2), size.z * (0.25 + side[2] / 2) });
      largest = std::max(largest, Distance(a(point), b(point)));
    }
    return largest;
  }

  // The voxels are resampled onto an upright grid around the moved image, so that its header gives no hint.
  Image
  Resampled(const Image & image, const AffineMap & move) const
  {
    const Extent size = ExtentOf(image.view.region.size);
    const double spacing = image.view.indexToWorld.Scales()[0];
    const auto   side = static_cast<int>(
      0.8 * Distance(image.view.indexToWorld.WithoutOffset()({ 1.0 * size.x, 1.0 * size.y, 1.0 * size.z }), {}) /
      spacing);
    Image grid = image;
    grid.view.region.size = { side, side, side };
    grid.view.indexToWorld = AffineMap::Translation((move * image.view.indexToWorld * Centred(size).Inverse())({})) *
                             Centred({ side, side, side }, { spacing, spacing, spacing });
    grid = grid.Blank(image.view.type);
    Resample(execution, image.View(), { move.Inverse() }, grid.view, {});
    return grid;
  }

  void
  ExpectRecovery(const std::string & pair)
  {
    const Image fixed = Read(pair + "/fixed");
    const Image moving = Read(pair + "/moving");
    const int   trials = IsOnGPU() ? 100 : 2;
    for (const TransformKind kind : { TransformKind::Rigid, TransformKind::Affine })
    {
      const AffineMap unmoved = LinearPartOf(Fit(fixed, moving, kind).transform);
      int             recovered = 0;
      for (int trial = 0; trial < trials; ++trial)
      {
        const AffineMap move = AnyMove(moving);
        Image           moved = trial % 2 == 0 ? moving : Resampled(moving, move);
        moved.view.indexToWorld = (trial % 2 == 0 ? move : AffineMap()) * moved.view.indexToWorld;
        const double distance = Disagreement(fixed, LinearPartOf(Fit(fixed, moved, kind).transform), move * unmoved);
        std::cout << (distance <= 1 ? "" : "Missed by " + Figure(distance, 2) + " mm\n");
        recovered += distance <= 1 ? 1 : 0;
      }
      std::cout << "Measured " << pair << ' ' << kind << " recoveries: " << recovered << " of " << trials << '\n';
      EXPECT_GE(recovered, 0.95 * trials) << kind;
    }
  }
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(RegressionOnStarts);

TEST_P(RegressionOnStarts, AMovedBrainIsFound)
{
  if (IsTooSlow())
  {
    GTEST_SKIP() << TooSlow;
  }
  ExpectRecovery("brain");
}

TEST_P(RegressionOnStarts, AMovedEPIIsFound)
{
  if (IsTooSlow())
  {
    GTEST_SKIP() << TooSlow;
  }
  ExpectRecovery("t1-epi");
}

TEST_P(RegressionOnStarts, UnrelatedImagesGetAWarning)
{
  if (IsTooSlow())
  {
    GTEST_SKIP() << TooSlow;
  }
  for (const auto & [fixed, moving] : { std::pair("lung/fixed", "brain/moving"),
                                        { "t1-epi/fixed", "lung/moving" },
                                        { "diffusion/fixed", "spine/moving" } })
  {
    EXPECT_FALSE(Fit(Read(fixed), Read(moving), TransformKind::Affine).report.warnings.empty()) << fixed;
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
