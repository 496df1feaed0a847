#include "IO/PointList.h"
#include "BackendTest.h"
#include "IO/NumberTable.h"
#include "clregErrors.h"

#include <sstream>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
std::vector<Vector>
Read(const std::string & text, int dimension = 3)
{
  std::istringstream stream(text);
  return ReadPoints(WithPlainLineEnds(stream), dimension, "points.txt").Places();
}
} // namespace

TEST(PointLists, ReadTheSameHoweverTheyWereSaved)
{
  for (const char * text :
       { "1.5 -2 3\n4 5 6e1", "\357\273\2771.5,-2,3\r\n4,5,60\r\n", "1,5;-2;3\r4;5;60\r",
         "  1.5\t-2\t3\t\n\n4\t+5\t60\n\n", "Patient 12\n\nX,Y,Z\n\"1.5\", \"-2\", \"3\"\n,,\n4,5,60,\n",
         "# landmarks\n1.5 -2 3 # apex\n4 5 60\n", "name,z (mm),y (mm),x (mm)\napex,3,-2,1.5\nbase,60,5,4\n",
         "1,5 -2 3\n4 5 60,0\n", "\tx\ty\tz\n0\t1.5\t-2\t3\n\t4\t5\t60\n" })
  {
    EXPECT_EQ(Read(text), (std::vector<Vector>{ { 1.5, -2, 3 }, { 4, 5, 60 } })) << text;
  }
}

TEST(PointLists, ASlipIsNamedAndNeverSkipped)
{
  for (const auto & [text, words] :
       std::vector<std::pair<std::string, std::string>>{ { "1 2.o 3\n4 5 6", "line 1: '2.o'" },
                                                         { "l.5 2 3\n4 5 6", "line 1: 'l.5'" },
                                                         { "1 2 3\n4 5", "line 2 has 2 values" },
                                                         { "1 2 3 4", "line 1 has 4 values" },
                                                         { "1,,3", "line 1: ''" },
                                                         { "nan nan nan\n1 2 3", "line 1: 'nan'" },
                                                         { "1 2 3\nend of list", "line 2" },
                                                         { "NA,2,3\n4,5,6", "line 1: 'na'" },
                                                         { "NA,NA,NA\n4,5,6", "line 1" },
                                                         { "x,y,z\n?,?,?\n4,5,6", "line 2" },
                                                         { "#DIV/0!,2,3\n4,5,6", "line 1" },
                                                         { "x\ty\tz\tw\n1\t\t3\t4", "line 2: ''" },
                                                         { "x y z\n", "no points" },
                                                         { std::string("1\0 \0", 4), "UTF-16" } })
  {
    EXPECT_TRUE(ThrowsWith<InputError>(words, [text = text] { Read(text); })) << text;
  }
}

TEST(PointLists, WhatIsWrittenReadsBack)
{
  std::mt19937 random(3); // NOLINT(cert-msc51-cpp)
  const auto   number = [&]
  {
    return std::ldexp(std::uniform_int_distribution(-9999, 9999)(random), std::uniform_int_distribution(-6, 6)(random));
  };
  for (const int dimension : { 2, 3 })
  {
    std::vector<Vector> points(200);
    std::generate(points.begin(), points.end(),
                  [&] {
                    return Vector{ number(), number(), dimension == 3 ? number() : 0 };
                  });
    PointSet set;
    std::for_each(points.begin(), points.end(), [&](const Vector & point) { set.points.push_back({ point }); });
    EXPECT_EQ(Read(EncodePoints(set, dimension, "a.txt"), dimension), points);
    EXPECT_EQ(Read(EncodePoints(set, dimension, "a.csv"), dimension), points);
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
