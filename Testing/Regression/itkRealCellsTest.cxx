#include "Command.h"
#include "Compute/Text.h"
#include "IO/PointList.h"
#include "Shapes.h"
#include "itkTestImages.h"

#include <fstream>
#include <map>
#include <set>

// The commands with their defaults on the cell images in CLREG_TEST_DATA.
namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
class RegressionOnCells : public BackendTest
{
protected:
  void
  SetUp() override
  {
    if (!std::filesystem::exists(File("leukocytes.png")))
    {
      GTEST_SKIP() << "CLREG_TEST_DATA does not name a folder with the cell images";
    }
  }

  static std::string
  File(const std::string & name)
  {
    return Environment("CLREG_TEST_DATA") + "/cells/" + name;
  }

  std::string
  Made(const std::string & command,
       const std::string & image,
       const std::string & output,
       const std::string & option) const
  {
    const ScopedVariable log("CLREG_LOG", "1");
    const Outcome        outcome =
      RunClreg({ command, File(image), "-o", folder / output, option, "--backend", NameOf(GetParam()) });
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_NE(outcome.errors.find(std::string("Filter ") + NameOf(GetParam())), std::string::npos);
    return folder / output;
  }

  static std::vector<Vector>
  Centres(const std::string & path)
  {
    const std::string text = ContentsOf(path);
    return std::count(text.begin(), text.end(), '\n') > 1 ? ReadPoints(text, 2, path).Places() : std::vector<Vector>();
  }

  // A detection counts if it is the first inside a labelled nucleus.
  double
  F1(const std::string & name) const
  {
    const auto      labels = ReadFloats<2>(File(name + "_labels.png"));
    const auto      pixels = PixelsOf(labels);
    const auto      centres = Centres(Made("detect", name + ".png", "cells.csv", "--polarity=bright"));
    const std::set  all(pixels.begin(), pixels.end());
    std::set<float> hit{ 0 };
    for (const Vector & centre : centres)
    {
      hit.insert(labels->GetPixel(labels->TransformPhysicalPointToIndex(itk::Point<double, 2>(centre.data()))));
    }
    return Measured(name + " F1",
                    2 * static_cast<double>(hit.size() - 1) / static_cast<double>(centres.size() + all.size() - 1));
  }

  const ScratchFolder folder;
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(RegressionOnCells);

TEST_P(RegressionOnCells, RodiniaModeReproducesTheBenchmark)
{
  const auto ours = PixelsOf(ReadFloats<2>(Made("gicov", "leukocytes.png", "score.mha", "--rodinia")));
  const auto theirs = PixelsOf(ReadFloats<2>(File("leukocytes_rodinia_score.mha")));
  ASSERT_EQ(ours.size(), theirs.size());
  EXPECT_LE(Measured("Rodinia score difference",
                     std::inner_product(ours.begin(), ours.end(), theirs.begin(), 0.0F, AtLeast<float>,
                                        [](float a, float b) { return std::abs(a - b); })),
            1e-3);
  const auto found = Centres(Made("detect", "leukocytes.png", "cells.csv", "--rodinia"));
  const auto listed = Centres(File("leukocytes_rodinia_cells.csv"));
  EXPECT_EQ(found.size(), 40);
  EXPECT_EQ(std::count_if(listed.begin(), listed.end(),
                          [&](const Vector & cell) { return std::count(found.begin(), found.end(), cell) == 1; }),
            36);
}

TEST_P(RegressionOnCells, LeukocytesAreFoundWithDefaults)
{
  const auto found = Centres(Made("detect", "leukocytes.png", "cells.csv", "--polarity=any"));
  const auto listed = Centres(File("leukocytes_rodinia_cells.csv"));
  const auto isFound = [&](const Vector & cell)
  { return std::any_of(found.begin(), found.end(), [&](const Vector & one) { return Distance(one, cell) <= 5; }); };
  EXPECT_GE(Measured("leukocytes", static_cast<double>(std::count_if(listed.begin(), listed.end(), isFound))), 30);
  EXPECT_LE(Measured("detections", static_cast<double>(found.size())), 90);
}

TEST_P(RegressionOnCells, TheExpertsLinksAreFound)
{
  // Frame, id, parent, x and y of each cell, with the row of the one before it or -1.
  const auto read = [](const std::string & path)
  {
    std::vector<std::pair<std::array<double, 5>, int>> rows;
    std::map<double, int>                              latest{ { 0, -1 } };
    std::istringstream                                 text(ContentsOf(path));
    std::string                                        line;
    for (std::getline(text, line); std::getline(text, line);)
    {
      auto & [row, before] = rows.emplace_back();
      std::istringstream fields(line);
      std::for_each(row.begin(), row.end(), [&](double & value) { (fields >> value).ignore(); });
      before = latest.at(row[latest.count(row[1]) > 0 ? 1 : 2]);
      latest[row[1]] = static_cast<int>(rows.size()) - 1;
    }
    return rows;
  };
  const auto ours = read(Made("track", "../suite/tracking-1", "out", "--no-html") + "/tracks.csv");
  const auto theirs = read(File("../suite/tracking-1/tracks.csv"));
  const auto isSame = [](const auto & a, const auto & b)
  { return a.first[0] == b.first[0] && std::hypot(a.first[3] - b.first[3], a.first[4] - b.first[4]) <= 10; };
  const auto isLinked = [](const auto & one) { return one.second >= 0; };
  const auto isOurs = [&](const auto & one)
  {
    return isLinked(one) &&
           std::any_of(ours.begin(), ours.end(),
                       [&](const auto & own)
                       { return isLinked(own) && isSame(own, one) && isSame(ours[own.second], theirs[one.second]); });
  };
  const auto shared = static_cast<double>(std::count_if(theirs.begin(), theirs.end(), isOurs));
  EXPECT_GE(
    Measured("links found", shared / static_cast<double>(std::count_if(theirs.begin(), theirs.end(), isLinked))), 0.93);
  EXPECT_GE(Measured("links right", shared / static_cast<double>(std::count_if(ours.begin(), ours.end(), isLinked))),
            0.93);
}

TEST_P(RegressionOnCells, NucleiAreFoundAndAnEmptyFieldHasNearlyNone)
{
  EXPECT_GE((F1("nuclei_A02_s1") + F1("nuclei_I04_s9")) / 2, 0.911);
  EXPECT_LE(
    Measured("cells in the empty field",
             static_cast<double>(Centres(Made("detect", "nuclei_F13_s7.png", "none.csv", "--polarity=bright")).size())),
    2);
}
} // namespace clreg::testing::CLREG_THIS_FILE
