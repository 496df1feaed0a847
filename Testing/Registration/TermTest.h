#ifndef clregTermTest_h
#define clregTermTest_h

#include "BackendTest.h"
#include "Oracles.h"
#include "Painted.h"
#include "Solver/Adam.h"
#include "Terms/Terms.h"
#include "Transform/MapGrid.h"

namespace clreg::testing
{
/** One iteration of a link's fit, on noise. */
class TermTest : public BackendTest
{
protected:
  /** In millimetres, of one component at a free control point. */
  using Displacement = std::function<double(const Index &)>;

  static constexpr Extent Size{ 16, 9, 7 };

  Field
  FieldOf(const AffineMap & map, const AffineMap & linear)
  {
    const Volume & level = image.At(1).image;
    Field field(level, executor.Allocate(3 * CountOf(Field::PaddedSize(level.size))), level.indexToWorld, linear);
    MapGrid(executor, Compile<float>({ { map }, {} }, field.paddedToWorld, level.indexToWorld.Inverse()),
            field.layout.padded, field.positions);
    return field;
  }

  /** By each float of the free control points. */
  std::vector<float>
  GradientOf(const std::vector<Term> & terms)
  {
    const std::size_t voxels = CountOf(grid.voxels);
    const Field       field = FieldOf(before, linearPart);
    const Field       reverse = FieldOf(back, {});
    const PackedChain chain;
    const Buffer scratch = executor.Allocate(std::max(3 * voxels, SplineTranspose::ScratchFloats(executor, grid.axes)));
    Buffer       points = executor.Upload(controlPoints);
    const SplineTranspose  transpose(executor, grid.axes);
    LinkGradient           gradient(executor, transpose,
                                    { executor.Upload(warped), UploadGradients(gradients), scratch, static_cast<int>(voxels) });
    const LinkState        state{ pair, chain, field, grid, points, gradient, executor.Upload(fixed), 1, &reverse };
    std::vector<BoundTerm> bound;
    for (const Term & term : terms)
    {
      lastValue = bound.emplace_back(KindOf(term).forLink(term, state)).value();
    }
    for (const BoundTerm & term : bound)
    {
      term.addGradient();
    }
    // After Adam's first step, the mean is the gradient.
    ControlPointStepper stepper(executor, grid.points);
    ControlPointStep    step = grid.Step();
    step.adam = AdamStepAt({ "adam", 0.9, 0.99 }, 0, 0.1);
    stepper.Step(gradient.ForStep(), gradient.deferred, step, points);
    std::vector<float> means = executor.Download(stepper.moments, 4 * CountOf(grid.points.free));
    for (std::size_t square = 3; square < means.size(); square += 4)
    {
      means[square] = 0;
    }
    return means;
  }

  /** `penalty` gives one component's share of a penalty of weight 1. */
  void
  ExpectFiniteDifferences(const std::string & name, const std::function<double(const Displacement &)> & penalty)
  {
    std::fill(gradients.begin(), gradients.end(), 0);
    const std::vector<float> actual = GradientOf({ { "ncc" }, { name, 0.3 } });
    std::vector<double>      expected(actual.size());
    double                   total = 0;
    for (std::size_t n = 0; n < expected.size(); n += n % 4 == 2 ? 2 : 1)
    {
      const Vector own = IndexAt(grid.points.free, static_cast<std::ptrdiff_t>(n / 4));
      const auto   objective = [&](double offset)
      {
        const auto displacement = [&](const Index & at)
        {
          const bool        isOwn = at == Index{ std::llround(own[0]), std::llround(own[1]), std::llround(own[2]) };
          const std::size_t point = ((at[2] + 3) * grid.points.padded.y + at[1] + 3) * grid.points.padded.x + at[0] + 3;
          return (controlPoints[4 * point + n % 4] + (isOwn ? offset : 0)) * spacings[n % 4];
        };
        return -0.3 * static_cast<double>(CountOf(grid.voxels)) * penalty(displacement);
      };
      expected[n] = CentralDifference(1e-3, objective);
      total += n < 3 ? objective(0) : 0;
    }
    EXPECT_NEAR(0.3 * static_cast<double>(CountOf(grid.voxels)) * lastValue, total, 1e-5 * std::abs(total));
    const double largest = *std::max_element(expected.begin(), expected.end());
    EXPECT_GT(largest, 0.1);
    EXPECT_TRUE(AllNear(actual, expected, 1e-5 * largest));
  }

  /** Over the free control points that have a free one `reach` further on. */
  double
  SumOverPoints(const Index & reach, const std::function<double(const Index &)> & term) const
  {
    const Extent inner =
      ExtentOf({ grid.points.free.x - reach[0], grid.points.free.y - reach[1], grid.points.free.z - reach[2] });
    double sum = 0;
    for (std::int64_t n = 0; n < CountOf(inner); ++n)
    {
      sum += term({ n % inner.x, n / inner.x % inner.y, n / inner.x / inner.y });
    }
    return sum;
  }

  static Index
  Next(Index at, int axis)
  {
    ++at[axis];
    return at;
  }

  const Image                painted = Painted(Size, AffineMap::Scaling({ 1.5, 1.4, 1.6 }), Texture);
  const PreparedImage        image{ executor, { painted.View(), {}, "image", {} } };
  const RegistrationSettings settings;
  Monitor                    monitor{ executor, settings };
  const Pair                 pair{ executor, image, image, 3, monitor };
  const LinkGrid             grid{ image.At(1).image, 3, { 6, 3, 4.5 } };
  const Vector               spacings = grid.layout.knotToWorld.Scales();
  AffineMap                  before, linearPart,
    back; ///< The chain before the link, the part of it that counts as linear, and the reverse.
  std::vector<float>       controlPoints = Noise(4 * CountOf(grid.points.padded), -0.4, 0.4);
  const std::vector<float> fixed = Noise(CountOf(grid.voxels));
  const std::vector<float> warped = Noise(CountOf(grid.voxels));
  std::vector<float>       gradients = GradientNoise(3 * CountOf(grid.voxels));
  double                   lastValue = 0; ///< Of the last term that GradientOf was given.
};
} // namespace clreg::testing

#endif
