#include "TermTest.h"

namespace clreg::testing::CLREG_THIS_FILE
{
using Terms = TermTest;
CLREG_TEST_ON_BOTH_BACKENDS(Terms);

TEST_P(Terms, DiffusionFollowsFiniteDifferences)
{
  ExpectFiniteDifferences("diffusion",
                          [this](const Displacement & u)
                          {
                            double sum = 0;
                            for (int axis = 0; axis < 3; ++axis)
                            {
                              const auto squared = [&](const Index & at)
                              { return std::pow((u(Next(at, axis)) - u(at)) / spacings[axis], 2); };
                              sum += SumOverPoints(Next({}, axis), squared) /
                                     SumOverPoints(Next({}, axis), [](const Index &) { return 1; });
                            }
                            return sum;
                          });
}

// Squared differences are fused into local correlation where that comes first, and stand alone elsewhere.
TEST_P(Terms, AnySumIsTheWeightedSumOfItsParts)
{
  std::vector<Term> terms{
    { "lncc", 1, { { "variance_floor", 1e-3 }, { "covariance_floor", 0 }, { "emphasis", 0.5 }, { "radius", 2 } } },
    { "ssd", 1, { { "gain", 1.5 }, { "offset", -0.1 } } },
    { "mi", 1, { { "bins", 8 } } },
    { "mind" },
    { "ncc" },
    { "mse" }
  };
  std::map<std::string, std::vector<float>> alone;
  for (const Term & term : terms)
  {
    alone[term.name] = GradientOf({ term });
  }
  for (const int count : { 2, 1, 6, 3, 4, 6 })
  {
    std::vector<Term>   drawn(terms.begin(), terms.begin() + count);
    std::vector<double> expected(alone["mi"].size());
    for (Term & term : drawn)
    {
      term.weight = Uniform(0.2, 3);
      std::transform(expected.begin(), expected.end(), alone[term.name].begin(), expected.begin(),
                     [&](double sum, float one) { return sum + term.weight * one; });
    }
    const double largest = *std::max_element(expected.begin(), expected.end());
    EXPECT_GT(largest, 0.01);
    EXPECT_TRUE(AllNear(GradientOf(drawn), expected, 1e-5 * largest)) << count;
    std::shuffle(terms.begin(), terms.end(), random);
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
