#include "Command.h"
#include "RealData.h"
#include "itkAtVoxels.h"

#include <nlohmann/json.hpp>

// The command with its defaults on the pairs in CLREG_TEST_DATA, scored by stock ITK and plain loops.
namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
// On today's figure. Another driver, or a sum in another order, moves a fit by more than a tighter gate would allow,
// and a default that helps on other pairs may cost one pair a little.
constexpr double Margin = 1.03;

class RegressionOnPairs : public RealDataTest
{
protected:
  template <unsigned int VDimension>
  auto
  Register(const std::string & pair, const std::string & kind, const std::string & otherMoving = {})
  {
    const std::string extension = VDimension == 2 ? ".mha" : ".nii.gz";
    const Outcome     outcome = RunClreg({ "register", File(pair + "/fixed" + extension),
                                       otherMoving.empty() ? File(pair + "/moving" + extension) : otherMoving, "-o",
                                           folder.path, "--transform", kind, "--backend", NameOf(GetParam()) });
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_EQ(outcome.errors, "");
    report = nlohmann::json::parse(ContentsOf(folder / "report.json"));
    EXPECT_EQ(report.at("backend"), NameOf(GetParam()));
    EXPECT_EQ(report.at("device"), executor.OnDevice() ? executor.Info().name : "");
    return ReadStockTransform<VDimension>(folder / "transform.h5");
  }

  // `onwards` takes points of the image that was registered to those of the pair's own.
  static double
  MeanLandmarkError(const std::string &                           pair,
                    const StockTransform<3> &                     transform,
                    const std::string &                           note = "default",
                    const std::function<Vector(const Vector &)> & onwards = AffineMap())
  {
    const std::vector<Vector> fixed = PointsIn(pair + "/fixed_points.txt");
    const std::vector<Vector> moving = PointsIn(pair + "/moving_points.txt");
    double                    sum = 0;
    for (std::size_t n = 0; n < fixed.size(); ++n)
    {
      sum += Distance(onwards(Mapped(transform, fixed[n])), moving.at(n));
    }
    return Measured(pair + " landmark error (" + note + "), mm", sum / static_cast<double>(fixed.size()));
  }

  const ScratchFolder folder;
  nlohmann::json      report;
};

double
MeanDice(const std::vector<float> & a, const std::vector<float> & b)
{
  std::map<float, std::array<double, 3>> counts;
  for (std::size_t n = 0; n < a.size(); ++n)
  {
    ++counts[a[n]][0];
    ++counts[b[n]][1];
    counts[a[n]][2] += a[n] == b[n] ? 1 : 0;
  }
  double sum = 0;
  int    labels = 0;
  for (const auto & [label, count] : counts)
  {
    if (label != 0 && count[0] > 0 && count[1] > 0)
    {
      sum += 2 * count[2] / (count[0] + count[1]);
      ++labels;
    }
  }
  return sum / labels;
}

double
Correlation(const std::vector<float> & a, const std::vector<float> & b)
{
  const auto count = static_cast<double>(a.size());
  const auto covariance = [count](const std::vector<float> & u, const std::vector<float> & v)
  {
    return std::inner_product(u.begin(), u.end(), v.begin(), 0.0) -
           std::accumulate(u.begin(), u.end(), 0.0) * std::accumulate(v.begin(), v.end(), 0.0) / count;
  };
  return covariance(a, b) / std::sqrt(covariance(a, a) * covariance(b, b));
}
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(RegressionOnPairs);

TEST_P(RegressionOnPairs, Lung)
{
  const auto transform = Register<3>("lung", "bspline");
  const auto fixed = ReadFloats<3>(File("lung/fixed.nii.gz"));
  EXPECT_LE(MeanLandmarkError("lung", *transform), 1.304 * Margin);
  const auto sampled = AtVoxels(transform, fixed);
  EXPECT_EQ(CountFolds<3>(*sampled, *fixed), 0);
  EXPECT_EQ(report.at("default_value"), -1024);
  const auto stock = StockResample<3>(ReadFloats<3>(File("lung/moving.nii.gz")), fixed, sampled, -1024);
  EXPECT_LE(Measured("lung voxels unlike stock ITK's",
                     CountDifferences(PixelsOf(ReadFloats<3>(folder / "warped.nii.gz")), PixelsOf(stock), 0.75)),
            BorderVoxels);
}

TEST_P(RegressionOnPairs, Brain)
{
  if (IsTooSlow())
  {
    GTEST_SKIP() << TooSlow;
  }
  const auto labels = ReadFloats<3>(File("brain/fixed_seg.nii.gz"));
  const auto transform = AtVoxels(Register<3>("brain", "bspline"), labels);
  const auto warped = StockResample<3>(ReadFloats<3>(File("brain/moving_seg.nii.gz")), labels, transform, 0, true);
  EXPECT_GE(Measured("brain Dice", MeanDice(PixelsOf(labels), PixelsOf(warped))), 0.816 / Margin);
  EXPECT_EQ(CountFolds<3>(*transform, *labels), 0);
}

TEST_P(RegressionOnPairs, Diffusion)
{
  EXPECT_LE(MeanLandmarkError("diffusion", *Register<3>("diffusion", "rigid"), "rigid"), 0.2);
}

TEST_P(RegressionOnPairs, T1AndEPI)
{
  EXPECT_LE(MeanLandmarkError("t1-epi", *Register<3>("t1-epi", "rigid"), "rigid"), 0.7);
}

TEST_P(RegressionOnPairs, SpineIsNotHarmed)
{
  const auto labels = ReadFloats<3>(File("spine/fixed_seg.nii.gz"));
  const auto transform = AtVoxels(Register<3>("spine", "bspline"), labels);
  const auto warped = StockResample<3>(ReadFloats<3>(File("spine/moving_seg.nii.gz")), labels, transform, 0, true);
  EXPECT_GE(Measured("spine Dice", MeanDice(PixelsOf(labels), PixelsOf(warped))), 0.82);
  EXPECT_EQ(CountFolds<3>(*transform, *labels), 0);
}

TEST_P(RegressionOnPairs, RigidPairsAreNotHarmed)
{
  if (IsTooSlow())
  {
    GTEST_SKIP() << TooSlow;
  }
  for (const auto & [pair, most] : { std::pair<std::string, double>("diffusion", 1.5), { "t1-epi", 2.5 } })
  {
    const auto transform = Register<3>(pair, "bspline");
    EXPECT_LE(MeanLandmarkError(pair, *transform, "deformable"), most);
    EXPECT_EQ(CountFolds<3>(*transform, *ReadFloats<3>(File(pair + "/fixed.nii.gz"))), 0);
  }
}

TEST_P(RegressionOnPairs, BentDiffusionIsUnbent)
{
  if (IsTooSlow())
  {
    GTEST_SKIP() << TooSlow;
  }
  // Waves about as long as the image is wide, which move a point by 4 mm on average.
  const auto      moving = ReadFloats<3>(File("diffusion/moving.nii.gz"));
  const AffineMap toWorld = IndexToWorldOf<3>(*moving);
  const auto      bend = [](const Vector & p)
  {
    return Vector{ p[0] + 3.4 * std::sin(p[1] / 25 + 1), p[1] + 3.4 * std::sin(p[2] / 25 + 2),
                   p[2] + 3.4 * std::sin(p[0] / 25) };
  };
  const auto               size = moving->GetBufferedRegion().GetSize();
  const Extent             extent{ static_cast<int>(size[0]), static_cast<int>(size[1]), static_cast<int>(size[2]) };
  const std::vector<float> pixels = PixelsOf(moving);
  const AffineMap          toIndex = toWorld.Inverse();
  WriteFloats<3>(Paint<itk::Image<float, 3>>(
                   extent, toWorld, [&](const Vector & p) { return LinearAt(pixels, extent, toIndex(bend(p))); }),
                 folder / "bent.mha");
  const auto rigid = Register<3>("diffusion", "rigid", folder / "bent.mha");
  const auto transform = Register<3>("diffusion", "bspline", folder / "bent.mha");
  EXPECT_LE(MeanLandmarkError("diffusion", *transform, "bent", bend),
            MeanLandmarkError("diffusion", *rigid, "bent, rigid", bend) / 2);
  EXPECT_EQ(CountFolds<3>(*transform, *ReadFloats<3>(File("diffusion/fixed.nii.gz"))), 0);
}

TEST_P(RegressionOnPairs, HeadSlices)
{
  const auto fixed = ReadFloats<2>(File("head-2d/fixed.mha"));
  const auto correlation = [&](const std::string & kind)
  {
    EXPECT_EQ(CountFolds<2>(*Register<2>("head-2d", kind), *fixed), 0);
    return Measured("head-2d correlation, " + kind,
                    Correlation(PixelsOf(fixed), PixelsOf(ReadFloats<2>(folder / "warped.nii.gz"))));
  };
  EXPECT_GT(correlation("bspline"), correlation("affine"));
}
} // namespace clreg::testing::CLREG_THIS_FILE
