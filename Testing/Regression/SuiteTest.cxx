#include "RealData.h"
#include "RealPairs.h"

namespace clreg::testing::CLREG_THIS_FILE
{
using RegressionOnSuite = RealDataTest;
CLREG_TEST_ON_BOTH_BACKENDS(RegressionOnSuite);

TEST_P(RegressionOnSuite, EachKindKeepsItsAccuracyWithNoFoldAndAnHonestVerdict)
{
  struct Kind
  {
    std::string      name;
    std::vector<int> numbers;
    double           worstMean;    // A few percent from today's, since another driver's rounding moves a fit that far.
    int              goodOnes = 3; // The first so many.
  };
  std::vector<Kind> kinds{ { "hippocampus", { 1, 3, 5 }, 0.77 },     { "abdomen-mr", { 1, 3, 5 }, 0.825 },
                           { "cardiac", { 1, 3, 5 }, 0.805 },        { "lpba", { 1, 3 }, 0.725 },
                           { "head-to-brain", { 1 }, 0.645 },        { "liver", { 3, 5 }, 2.3 },
                           { "histology", { 1, 3 }, 10.2 },          { "pet-ct", { 1, 3 }, 1.5 },
                           { "prostate-us-mr", { 1, 3, 5 }, 10, 0 }, { "abdomen-ct-mr", { 1 }, 0.55, 0 },
                           { "retina", { 1, 3, 5 }, 3.8 },           { "limb-ct-mr", { 1, 3 }, 3.7 },
                           { "brain-contrast", { 1 }, 0.3 },         { "echo", { 1 }, 0.82 },
                           { "chest-xray", { 1, 3 }, 0.95 } };
  kinds.resize(executor.OnDevice() && !IsOnGPU() ? 1 : kinds.size());
  if (!std::filesystem::exists(File("suite")))
  {
    GTEST_SKIP() << "CLREG_TEST_DATA has no folder named suite";
  }
  for (const Kind & kind : kinds)
  {
    double mean = 0;
    double sign = 1;
    for (const int & number : kind.numbers)
    {
      const std::string name = kind.name + "-" + std::to_string(number);
      const RealPair    pair = ReadRealPair(File("suite/" + name));
      const auto [transform, report] = Registered(execution, pair);
      const double score = ScoreOf(execution, pair, transform);
      sign = pair.fixed.points.empty() ? 1 : -1;
      mean += score / static_cast<double>(kind.numbers.size());
      EXPECT_EQ(report.backend.used, GetParam());
      EXPECT_GE(sign * score, sign * ScoreOf(execution, pair, {}) - 1e-6) << name;
      EXPECT_EQ(FoldedVoxels(execution, pair.fixed.image, transform), 0) << name;
      EXPECT_EQ(report.verdict == Verdict::Good, &number - kind.numbers.data() < kind.goodOnes) << name;
    }
    std::cout << "Measured " << kind.name << ": " << mean << '\n';
    EXPECT_GE(sign * mean, sign * kind.worstMean) << kind.name;
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
