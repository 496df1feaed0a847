#include "BackendTest.h"
#include "Metric/LocalCorrelation.h"
#include "Models/Field.h"
#include "Models/LinkGrid.h"
#include "Oracles.h"
#include "Shapes.h"
#include "Transform/MapGrid.h"
#include "Transform/SplineTranspose.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
constexpr Extent Size{ 13, 10, 8 };
constexpr Extent MovingSize{ 16, 18, 20 };

// The field is affine, so taking it to first order is exact.
class Links : public BackendTest
{
protected:
  Links()
  {
    MapGrid(executor, Compile<float>({}, field.paddedToWorld, toMoving), field.layout.padded, field.positions);
    for (std::ptrdiff_t n = 0; n < CountOf(MovingSize); ++n)
    {
      moving.push_back(static_cast<float>(Texture(AffineMap::Scaling({ 2, 2, 2 })(IndexAt(MovingSize, n)))));
    }
    for (int n = 0; n < 3 * CountOf(grid.layout.size); ++n)
    {
      coefficients->push_back(Uniform(-0.9, 0.9));
    }
  }

  Vector
  PositionOf(const Vector & world) const
  {
    return toMoving(Through(link, world));
  }

  // Beyond its edge voxels, the moving image goes on as it does just inside them.
  double
  ExtendedAt(const Vector & at, int axis) const
  {
    if (axis == 3)
    {
      return LinearAt(moving, MovingSize, at);
    }
    Vector edge = at;
    edge[axis] = std::clamp(at[axis], 0.0, static_cast<double>(IndexOf(MovingSize)[axis] - 1));
    Vector inner = edge;
    inner[axis] += at[axis] < 0 ? 1 : -1;
    const double beyond = std::abs(at[axis] - edge[axis]);
    return (1 + beyond) * ExtendedAt(edge, axis + 1) - (beyond > 0 ? beyond * ExtendedAt(inner, axis + 1) : 0);
  }

  std::vector<double>
  Warped(const std::vector<float> & selected) const
  {
    std::vector<double> warped(selected.size());
    for (std::ptrdiff_t n = 0; n < CountOf(Size); ++n)
    {
      warped[n] = selected[n] < 0 ? 0 : ExtendedAt(PositionOf(fixed.indexToWorld(IndexAt(Size, n))), 0);
    }
    return warped;
  }

  CompiledChain<float>
  LinkFrom(const AffineMap & indexToWorld)
  {
    link.coefficients = { coefficients, coefficients->data() };
    return Compile<float>(Pack<float>(executor, { link }), indexToWorld, indexToWorld.Inverse());
  }

  const std::vector<float>             fixedValues = Noise(CountOf(Size));
  const Volume                         fixed{ executor.Upload(fixedValues), Size, AffineMap::Scaling({ 1, 1.5, 2 }) };
  const AffineMap                      toMoving = AffineMap::Translation({ 4.1, 1, 2 }) * Rotation(8, { 1, 2, 3 });
  const Field                          field{ fixed, executor.Allocate(3 * CountOf(Field::PaddedSize(Size))) };
  const LinkGrid                       grid{ fixed, 3, { 4, 4, 4 } };
  std::vector<float>                   moving;
  std::shared_ptr<std::vector<double>> coefficients = std::make_shared<std::vector<double>>();
  Spline                               link{ grid.layout.knotToWorld, IndexOf(grid.layout.size), {} };
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(Links);

TEST_P(Links, VoxelsOutsideEitherMaskOrTheMovingImageAreLeftOut)
{
  const std::vector<float> fixedMask = Noise(CountOf(Size), -1, 3);
  const std::vector<float> movingMask = Noise(CountOf(MovingSize), -1, 3);
  const Buffer             selected = executor.Allocate(CountOf(Size));
  SelectCovered(executor, { fixed, executor.Upload(fixedMask) }, field,
                { VolumeOf(moving, MovingSize), executor.Upload(movingMask) }, selected);
  std::vector<float> expected = fixedValues;
  for (std::ptrdiff_t n = 0; n < CountOf(Size); ++n)
  {
    const Vector at = toMoving(fixed.indexToWorld(IndexAt(Size, n)));
    const bool   isCovered =
      DepthInside(MovingSize, at) > 0 &&
      LinearAt(movingMask, MovingSize, { std::round(at[0]), std::round(at[1]), std::round(at[2]) }) > 0;
    expected[n] = isCovered && fixedMask[n] > 0 ? expected[n] : -1;
  }
  EXPECT_EQ(executor.Download(selected, expected.size()), expected);
}

TEST_P(Links, ComposingTakesTheLinkFirst)
{
  const Extent padded = field.layout.padded;
  const Buffer composed = executor.Allocate(3 * CountOf(padded));
  ComposeLink(executor, field, LinkFrom(field.paddedToWorld), composed);
  std::vector<double> expected(3 * CountOf(padded));
  for (std::size_t n = 0; n < expected.size(); ++n)
  {
    expected[n] = PositionOf(
      field.paddedToWorld(IndexAt(padded, static_cast<std::ptrdiff_t>(n) % CountOf(padded))))[n / CountOf(padded)];
  }
  EXPECT_TRUE(AllNear(executor.Download(composed, expected.size()), expected, 2e-5));
}

TEST_P(Links, TheControlPointGradientAgreesWithFiniteDifferences)
{
  constexpr float   varianceFloor = 1e-3F;
  const std::size_t count = CountOf(Size);
  const Buffer      selected = executor.Allocate(count);
  const Buffer      warped = executor.Allocate(count);
  const Buffer      gradients = SplineTranspose::AllocateGradients(executor, count);
  SelectCovered(executor, { fixed, {} }, field, { VolumeOf(moving, MovingSize), {} }, selected);
  WarpThroughLink(executor, field, LinkFrom(fixed.indexToWorld), selected, VolumeOf(moving, MovingSize), warped,
                  gradients);
  const std::vector<float> counted = executor.Download(selected, count);
  EXPECT_TRUE(AllNear(executor.Download(warped, count), Warped(counted), 1e-5));

  LocalCorrelation(executor, selected, Size, CorrelationRuleFor(varianceFloor, 0), executor.Allocate(3 * count))
    .Differentiate(warped);
  const SplineTranspose    transpose(executor, grid.axes);
  const std::vector<float> gradient = executor.Download(
    transpose.Apply(warped, gradients, executor.Allocate(SplineTranspose::ScratchFloats(executor, grid.axes))),
    4 * CountOf(grid.points.free));
  const Extent free = grid.points.free;
  const Extent padded = grid.layout.size;
  for (int probe = 0; probe < 12; ++probe)
  {
    const int    axis = probe % 3;
    const Extent controlPoint{ Between(1, free.x - 2), Between(1, free.y - 2), Between(1, free.z - 2) };
    double &     coefficient =
      (*coefficients)[((axis * padded.z + controlPoint.z + 3) * padded.y + controlPoint.y + 3) * padded.x +
                      controlPoint.x + 3];
    const double original = coefficient;
    const double expected = CentralDifference(1e-6,
                                              [&](double offset)
                                              {
                                                coefficient =
                                                  original + offset * grid.layout.knotToWorld.Scales()[axis];
                                                return TotalCorrelation(counted, Warped(counted), Size, varianceFloor);
                                              });
    coefficient = original;
    EXPECT_NEAR(gradient[4 * ((controlPoint.z * free.y + controlPoint.y) * free.x + controlPoint.x) + axis], expected,
                2e-4 + 1e-3 * std::abs(expected))
      << probe;
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
