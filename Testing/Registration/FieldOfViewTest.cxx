#include "Images/FieldOfView.h"
#include "BackendTest.h"
#include "Intensity/Pointwise.h"
#include "Painted.h"
#include "RealPairs.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
constexpr Extent Flat{ 150, 130, 1 };
constexpr Extent Solid{ 60, 56, 30 };

class FieldsOfView : public BackendTest
{
protected:
  FieldOfView
  Of(const Image & image) const
  {
    return FieldOfViewOf(executor, ToFloat(executor, image.View()));
  }

  // Whether a texture that is seen inside the shape has an aperture, which must then lie just inside it.
  bool
  HasAperture(Extent size, const std::function<bool(const Vector &)> & isSeen, double noise = 0)
  {
    const Volume aperture =
      Of(Painted(size, Centred(size),
                 [&](const Vector & p) { return isSeen(p) ? 0.2 + Texture(p) : Uniform(0, 1) * noise; }))
        .aperture;
    const std::vector<float> inside = aperture.values ? ValuesOf(aperture) : std::vector<float>();
    double                   seen = 0;
    for (std::size_t n = 0; n < inside.size(); ++n)
    {
      const bool is = isSeen(aperture.indexToWorld(IndexAt(aperture.size, static_cast<std::ptrdiff_t>(n))));
      EXPECT_TRUE(is || inside[n] == 0);
      seen += is ? 1 : 0;
    }
    EXPECT_GE(std::accumulate(inside.begin(), inside.end(), 0.0), 0.7 * seen);
    return !inside.empty();
  }
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(FieldsOfView);

TEST_P(FieldsOfView, AnyPaddingIsFoundToTheVoxel)
{
  for (int trial = 0; trial < 12; ++trial)
  {
    const Extent size = trial % 2 == 0 ? Flat : Solid;
    const double blank = std::array{ 0.0, -3024.0, 0.5, 255.0 }.at(trial % 4);
    Region       inside{ {}, IndexOf(size) };
    for (int axis = 0; axis < (size.z > 1 ? 3 : 2); ++axis)
    {
      inside.start[axis] = Between(0, 1) * Between(1, 8);
      inside.size[axis] -= inside.start[axis] + (axis == trial % 2 ? Between(1, 8) : 0);
    }
    const auto valueAt = [&](const Vector & p)
    {
      const auto holds = [&](int axis)
      { return std::llround(p[axis]) >= inside.start[axis] && std::llround(p[axis]) < inside.End(axis); };
      return holds(0) && holds(1) && holds(2) ? Texture(p) : blank;
    };
    EXPECT_EQ(Of(Painted(size, {}, valueAt)).unpadded, inside) << trial;
  }
}

TEST_P(FieldsOfView, ACircleAFanAndATurnedBoxAreApertures)
{
  EXPECT_TRUE(HasAperture(Flat, [](const Vector & p) { return std::hypot(p[0], p[1]) < 62; }));
  EXPECT_TRUE(HasAperture(
    Flat, [](const Vector & p) { return std::hypot(p[0] - 3, p[1]) < 72; }, 0.02));
  EXPECT_TRUE(HasAperture(Flat, [](const Vector & p)
                          { return std::hypot(p[0], p[1] + 64) < 120 && std::abs(p[0]) < 0.7 * (p[1] + 64); }));
  EXPECT_TRUE(HasAperture(Solid, [](const Vector & p) { return std::hypot(p[0], p[1]) < 28; }));
  const auto isInBox = [](const Vector & p)
  {
    const Vector turned = Rotation(15, { 0, 0, 1 })(p);
    return std::abs(turned[0]) < 60 && std::abs(turned[1]) < 48;
  };
  EXPECT_TRUE(HasAperture(Flat, isInBox));
}

TEST_P(FieldsOfView, AnOutlineAndAPhantomAreNeitherPaddingNorAnAperture)
{
  const std::vector<std::function<double(const Vector &)>> subjects{
    [](const Vector & p) { return std::hypot(p[0], 1.4 * p[1], 2 * p[2]) < 27 ? Texture(p) : 0; },
    [](const Vector & p) { return std::hypot(p[0], p[1], p[2]) < 13 ? Texture(p) : 0; },
    [](const Vector & p) {
      return std::max({ std::abs(p[0]), std::abs(p[1]), 2 * std::abs(p[2]) }) < 20 ? (Distance(p, {}) < 6 ? 2 : 1) : 0;
    },
    [](const Vector & p) { return std::hypot(p[0], p[1]) < 26 ? 1 : 0; }
  };
  for (const Extent size : { Flat, Solid })
  {
    for (const auto & subject : subjects)
    {
      const FieldOfView view = Of(Painted(size, Centred(size), subject));
      EXPECT_FALSE(view.unpadded || view.aperture.values) << &subject - subjects.data() << ", " << size.z;
    }
  }
}

TEST_P(FieldsOfView, PaddedPartsOfOneScanAreRegisteredAsUnpaddedOnesAre)
{
  const Side     whole{ Painted(Flat, Centred(Flat), Texture), {}, { { 0, 0, 0 }, { 10, 30, 0 }, { -10, -30, 0 } } };
  const RealPair parts{ Slab(whole, 0, 0, 100),
                        Relocated(Slab(whole, 0, 40, 110), AffineMap::Translation({ 2, -3, 0 })) };
  RegistrationSettings settings;
  for (const TransformKind kind : { TransformKind::Rigid, TransformKind::BSpline })
  {
    settings.transform = kind;
    const RegistrationResult padded =
      Registered(execution, { Padded(parts.fixed, 4), Padded(parts.moving, 4) }, settings);
    EXPECT_EQ(padded.report.backend.used, GetParam());
    EXPECT_LT(ScoreOf(execution, parts, padded.transform), 0.1);
    EXPECT_NEAR(ScoreOf(execution, parts, padded.transform),
                ScoreOf(execution, parts, Registered(execution, parts, settings).transform), 1e-6);
    EXPECT_EQ(padded.report.choices.back(), "ignored the padding around the moving image");
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
