#include "Models/Unfold.h"
#include "Quality/VolumeChange.h"
#include "RealPairs.h"
#include "TermTest.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
// The earlier links are a shear, and the way back misses by a shift: fields hold both exactly.
class WholeDeformation : public TermTest
{
protected:
  WholeDeformation()
  {
    before = linear * shear;
    linearPart = linear;
    back = AffineMap::Translation(miss) * before.Inverse();
  }

  // Of a knot in the image, in millimetres, by the link alone.
  Vector
  MoveOf(const std::vector<double> & points, const Index & at) const
  {
    const std::size_t first = 4 * (((at[2] + 4) * grid.points.padded.y + at[1] + 4) * grid.points.padded.x + at[0] + 4);
    return { points[first] * spacings[0], points[first + 1] * spacings[1], points[first + 2] * spacings[2] };
  }

  // `atKnot` gives one knot's share of the penalty.
  void
  ExpectGradientOf(const Term & term, const std::function<double(const std::vector<double> &, const Index &)> & atKnot)
  {
    std::fill(gradients.begin(), gradients.end(), 0);
    const std::vector<float> actual = GradientOf({ { "ncc" }, term });
    std::vector<double>      points(controlPoints.begin(), controlPoints.end());
    std::vector<double>      expected(actual.size());
    const Extent             knots = grid.knots.free;
    double                   total = 0;
    for (int n = 0; n < static_cast<int>(expected.size()); n += n % 4 == 2 ? 2 : 1)
    {
      const int  own = PaddedOffset(grid.points, FreePointOf(grid.points, n)) + n % 4;
      const auto objective = [&](double offset)
      {
        points[own] = controlPoints[own] + offset;
        double sum = 0;
        for (std::int64_t knot = 0; knot < CountOf(knots); ++knot)
        {
          sum += atKnot(points, { knot % knots.x, knot / knots.x % knots.y, knot / knots.x / knots.y });
        }
        return -term.weight * static_cast<double>(CountOf(grid.voxels)) * sum / static_cast<double>(CountOf(knots));
      };
      expected[n] = CentralDifference(1e-6, objective);
      total = objective(0);
    }
    EXPECT_NEAR(term.weight * static_cast<double>(CountOf(grid.voxels)) * lastValue, total, 2e-4 * std::abs(total));
    const double largest = *std::max_element(expected.begin(), expected.end());
    EXPECT_GT(largest, 0.1);
    EXPECT_TRUE(AllNear(actual, expected, 2e-4 * largest));
  }

  const AffineMap linear = AffineMap::Translation({ 0.1, 0, -0.1 }) * Rotation(0.5, { 1, 2, 3 });
  const AffineMap shear{ { { { 1.02, 0.03, 0, -0.4 }, { 0, 0.97, 0.02, 0.1 }, { 0.01, 0, 1, 0 } } } };
  const Vector    miss{ 0.3, -0.2, 0.5 };
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(WholeDeformation);

TEST_P(WholeDeformation, StrainFollowsFiniteDifferences)
{
  controlPoints = Noise(controlPoints.size(), -0.15, 0.15);
  constexpr double knee = 0.2;
  ExpectGradientOf({ "strain", 0.3, { { "knee", knee }, { "volume", 0.5 } } },
                   [this](const std::vector<double> & points, const Index & at)
                   {
                     AffineMap jacobian;
                     double    squares = 0;
                     for (int entry = 0; entry < 9; ++entry)
                     {
                       const int row = entry / 3;
                       const int column = entry % 3;
                       if (at[column] + 1 < IndexOf(grid.knots.free)[column])
                       {
                         jacobian.rows[row][column] =
                           shear.rows[row][column] +
                           (MoveOf(points, Next(at, column))[row] - MoveOf(points, at)[row]) / spacings[column];
                       }
                       squares += std::pow(jacobian.rows[row][column] - (row == column ? 1 : 0), 2);
                     }
                     const double q = jacobian.Determinant() + 1 / jacobian.Determinant() - 2;
                     return 2 * knee * (std::sqrt(knee * knee + squares) - knee) + 0.5 * (q + 0.1 * q * q);
                   });
}

TEST_P(WholeDeformation, ConsistencyFollowsFiniteDifferences)
{
  ExpectGradientOf({ "consistency", 0.3 },
                   [this](const std::vector<double> & points, const Index & at) {
                     return std::pow(Distance(AffineMap::Translation(miss)(MoveOf(points, at)), {}) / image.spacing, 2);
                   });
}

TEST_P(WholeDeformation, AChainThatFoldsBetweenVoxelsIsSmoothedThereAndNowhereElse)
{
  constexpr Extent size{ 60, 60, 1 };
  const Image      plane = Painted(size, {}, Texture);
  const Volume     voxels{ {}, size, {} };
  const LinkGrid   fine(voxels, 2, { 2, 2, 2 });
  const Extent     padded = fine.layout.size;
  const auto       values = std::make_shared<std::vector<double>>(2 * CountOf(padded));
  for (std::size_t n = 0; n < values->size(); ++n)
  {
    const Vector at = IndexAt(padded, static_cast<std::ptrdiff_t>(n) % CountOf(padded));
    (*values)[n] = Distance(at, { 10, 10, 0 }) < 4                        ? Uniform(-0.8, 0.8)
                   : at[0] > 22 && at[0] < 30 && at[1] > 22 && at[1] < 30 ? Uniform(-0.03, 0.03)
                                                                          : 0;
  }
  const Chain       chain(12, Spline{ fine.layout.knotToWorld, IndexOf(padded), { values, values->data() } });
  const PackedChain packed = Pack<float>(executor, chain);
  const auto        factors = ValuesOf(VolumeFactorsOn(executor, voxels, packed));
  const std::size_t folded = FoldedVoxels(execution, plane, chain);
  ASSERT_GT(folded, 0);
  EXPECT_EQ(std::count_if(factors.begin(), factors.end(), [](float factor) { return factor <= 0; }), folded);

  Buffer places;
  EXPECT_TRUE(Unfold(executor, voxels, chain.size(), packed, places));
  const Chain smoothed = Unpack(executor, packed, chain.size());
  EXPECT_EQ(FoldedVoxels(execution, plane, smoothed), 0);
  EXPECT_LT(Distance(Through(smoothed, { 46, 46, 0 }), Through(chain, { 46, 46, 0 })), 1e-6);
}
} // namespace clreg::testing::CLREG_THIS_FILE
