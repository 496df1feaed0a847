#include "TermTest.h"

namespace clreg::testing::CLREG_THIS_FILE
{
using BendingEnergy = TermTest;
CLREG_TEST_ON_BOTH_BACKENDS(BendingEnergy);

TEST_P(BendingEnergy, FollowsFiniteDifferences)
{
  ExpectFiniteDifferences("bending",
                          [this](const Displacement & u)
                          {
                            double sum = 0;
                            for (int a = 0; a < 3; ++a)
                            {
                              for (int b = 0; b < 3; ++b)
                              {
                                const auto squared = [&](const Index & at)
                                {
                                  return std::pow((u(Next(Next(at, a), b)) - u(Next(at, a)) - u(Next(at, b)) + u(at)) /
                                                    (spacings[a] * spacings[b]),
                                                  2);
                                };
                                sum += SumOverPoints(Next(Next({}, a), b), squared);
                              }
                            }
                            return sum / static_cast<double>(CountOf(grid.points.free));
                          });
}
} // namespace clreg::testing::CLREG_THIS_FILE
