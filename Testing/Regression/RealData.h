#ifndef clregRealData_h
#define clregRealData_h

#include "BackendTest.h"
#include "Compute/Text.h"
#include "Painted.h"

#include <fstream>

namespace clreg::testing
{
/** Skips unless CLREG_TEST_DATA names the real images. */
class RealDataTest : public BackendTest
{
protected:
  void
  SetUp() override
  {
    if (!std::filesystem::exists(File("lung/fixed.nii.gz")))
    {
      GTEST_SKIP() << "CLREG_TEST_DATA does not name the folder of real pairs";
    }
  }

  static std::string
  File(const std::string & name)
  {
    return Environment("CLREG_TEST_DATA") + "/" + name;
  }

  static std::vector<Vector>
  PointsIn(const std::string & name)
  {
    std::ifstream       file(File(name));
    std::vector<Vector> points;
    for (Vector point{}; file >> point[0] >> point[1] >> point[2];)
    {
      points.push_back(point);
    }
    return points;
  }
};
} // namespace clreg::testing

#endif
