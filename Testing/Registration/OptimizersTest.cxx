#include "BackendTest.h"
#include "Models/LinkGrid.h"
#include "Oracles.h"
#include "Shapes.h"
#include "Solver/Adam.h"
#include "Transform/CompiledChain.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
const Optimizer Adam{ "adam", 0.9, 0.99 };

// Kingma and Ba's own form, with the bias corrected at each step.
struct PlainAdam
{
  double mean = 0;
  double square = 0;
  int    steps = 0;

  double
  Move(double gradient, double length)
  {
    return Move(gradient, gradient * gradient, length);
  }

  double
  Move(double gradient, double squared, double length)
  {
    ++steps;
    mean = 0.9 * mean + 0.1 * gradient;
    square = 0.99 * square + 0.01 * squared;
    return length * mean / (1 - std::pow(0.9, steps)) / (std::sqrt(square / (1 - std::pow(0.99, steps))) + 1e-12);
  }
};

double
Dot(const AffineMap & map, const std::vector<float> & entries)
{
  double sum = 0;
  for (int n = 0; n < 12; ++n)
  {
    sum += map.rows[n / 4][n % 4] * entries[n];
  }
  return sum;
}
} // namespace

using Optimizers = BackendTest;
CLREG_TEST_ON_BOTH_BACKENDS(Optimizers);

TEST_P(Optimizers, APoseFollowsAdamAlongFiniteDifferences)
{
  const AffineMap toIndex = AffineMap::Scaling({ 0.5, 1, 2 }) * Rotation(25, { 3, 1, 2 }, { 4, 5, 6 });
  for (const bool isRigid : { false, true })
  {
    AffineMap  pose = Rotation(40, { 1, -1, 2 }, { 1, 2, 3 });
    const auto moved = [&](const std::array<double, 12> & by)
    {
      AffineMap result = pose;
      if (const double angle = std::hypot(by[0], by[4], by[8]); isRigid && angle > 0)
      {
        result = AffineMap::Translation(pose({})) * Rotation(angle * 180 / std::acos(-1.0), { by[0], by[4], by[8] }) *
                 pose.WithoutOffset();
      }
      for (int n = 0; n < 12; ++n)
      {
        result.rows[n / 4][n % 4] += !isRigid || n % 4 == 3 ? by[n] : 0;
      }
      const double scale = isRigid ? 1 + by[1] : 1;
      result = result * AffineMap::Scaling({ scale, scale, scale });
      return result;
    };
    const Buffer              poses = executor.Upload(std::vector{ Pose{ ToPointMap<float>(pose), {} } });
    const Buffer              maps = executor.Allocate<PointMap<float>>(1);
    std::array<PlainAdam, 12> plain{};
    for (int iteration = 0; iteration < 4; ++iteration)
    {
      constexpr int            blocks = 21;
      const std::vector<float> partials = Noise(std::size_t{ 12 } * blocks, -1, 1);
      std::vector<float>       byIndexMap(12);
      for (std::size_t n = 0; n < partials.size(); ++n)
      {
        byIndexMap[n % 12] += partials[n];
      }
      StepPoses(executor, executor.Upload(partials), blocks,
                { AdamStepAt(Adam, iteration, 0.5), ToPointMap<float>(toIndex), 50, isRigid ? 1 : 0, 0 }, 1, poses,
                maps);
      std::array<double, 12> move{};
      for (int n = 0; n < 12; ++n)
      {
        const double gradient = CentralDifference(1e-6,
                                                  [&](double offset)
                                                  {
                                                    std::array<double, 12> by{};
                                                    by[n] = offset;
                                                    return Dot(toIndex * moved(by), byIndexMap);
                                                  });
        move[n] = plain[n].Move(gradient, n % 4 == 3 ? 0.5 : 0.01);
      }
      pose = moved(move);
    }
    const PointMap<float>  actual = executor.Download<PointMap<float>>(maps, 1).front();
    const PointMap<double> expected = ToPointMap<double>(toIndex * pose);
    EXPECT_TRUE(AllNear(std::vector(actual.m, actual.m + 12), std::vector(expected.m, expected.m + 12), 2e-5))
      << isRigid;
  }
}

TEST_P(Optimizers, ControlPointsFollowVectorAdamWithinTheBound)
{
  const LinkGrid         grid({ {}, { 16, 9, 7 }, AffineMap::Scaling({ 1, 1.5, 2.5 }) }, 3, { 4, 4, 4 });
  ControlPointStep       step = grid.Step();
  const Extent           padded = grid.points.padded;
  const std::size_t      freeFloats = 4 * CountOf(grid.points.free);
  std::vector<double>    expected(4 * CountOf(padded));
  Buffer                 controlPoints = executor.Zeros(expected.size());
  ControlPointStepper    stepper(executor, grid.points);
  std::vector<PlainAdam> plain(freeFloats);
  for (int iteration = 0; iteration < 4; ++iteration)
  {
    const std::vector<float> gradient = Noise(freeFloats, -1, 2);
    step.adam = AdamStepAt(Adam, iteration, 0.6);
    stepper.Step(executor.Upload(gradient), {}, step, controlPoints);
    for (std::size_t n = 0; n < freeFloats; n += n % 4 == 2 ? 2 : 1)
    {
      const Vector at = IndexAt(grid.points.free, static_cast<std::ptrdiff_t>(n / 4));
      double & own = expected[4 * std::llround(((at[2] + 3) * padded.y + at[1] + 3) * padded.x + at[0] + 3) + n % 4];
      const Vector cells = grid.layout.knotToWorld.Scales();
      const auto   perMillimetre = [&](std::size_t axis) { return gradient[n - n % 4 + axis] / cells[axis]; };
      const double squared = std::pow(std::hypot(perMillimetre(0), perMillimetre(1), perMillimetre(2)), 2) / 3;
      own = std::clamp(own + plain[n].Move(perMillimetre(n % 4), squared, 0.6) / cells[n % 4], -0.4, 0.4);
    }
  }
  EXPECT_EQ(*std::max_element(expected.begin(), expected.end()), 0.4);
  EXPECT_TRUE(AllNear(executor.Download(controlPoints, expected.size()), expected, 1e-5));
}
} // namespace clreg::testing::CLREG_THIS_FILE
