#include "IO/ElastixTransform.h"
#include "BackendTest.h"
#include "Command.h"
#include "IO/Outputs.h"
#include "Painted.h"
#include "Points/PointFormats.h"
#include "clregErrors.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
namespace fs = std::filesystem;

class ElastixTransforms : public ::testing::Test
{
protected:
  std::string
  Saved(const std::string & name, const std::string & entries, int dimension = 3) const
  {
    const std::string grid = dimension == 3 ? "(Size 9 9 9)\n(Index 0 0 0)\n(Spacing 1 2 3)\n(Origin 4 5 6)\n"
                                            : "(Size 9 9)\n(Index 0 0)\n(Spacing 1 2)\n(Origin 4 5)\n";
    fs::create_directories(fs::path(folder / name).parent_path());
    WriteText(folder / name, entries + "\n(FixedImageDimension " + std::to_string(dimension) +
                               ")\n(MovingImageDimension " + std::to_string(dimension) + ")\n" + grid);
    return folder / name;
  }

  static std::string
  Shift(const std::string & by, const std::string & more = {})
  {
    return "(Transform \"TranslationTransform\")\n(TransformParameters " + by + ")\n" + more;
  }

  // The largest distance between where a chain and transformix take some points.
  double
  Disagreement(const std::string & file, const Chain & chain, int dimension) const
  {
    const std::vector<Vector> points{ { 3, -7, 5 }, { -11, 2, -4 }, { 0.5, 9, 1 } };
    WriteText(folder / "points.txt",
              dimension == 3 ? "point\n3\n3 -7 5\n-11 2 -4\n0.5 9 1\n" : "point\n3\n3 -7\n-11 2\n0.5 9\n");
    const Outcome outcome =
      RunProgram("transformix", { "-def", folder / "points.txt", "-tp", file, "-out", folder.path });
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    const auto mapped =
      ReadElastixPoints(ContentsOf(folder / "outputpoints.txt"), dimension, {}, "output").value().Places();
    double largest = 0;
    for (std::size_t n = 0; n < points.size(); ++n)
    {
      largest =
        std::max(largest, Distance(Through(chain, { points[n][0], points[n][1], dimension == 3 ? points[n][2] : 0 }),
                                   mapped.at(n)));
    }
    return largest;
  }

  static bool
  HasTransformix()
  {
    return RunProgram("transformix", { "--version" }).status == 0;
  }

  const ScratchFolder folder{ "clreg-test-" }; // transformix takes no space in a path.
};
} // namespace

TEST_F(ElastixTransforms, EachLinearKindMapsPointsAsTransformixDoes)
{
  if (!HasTransformix())
  {
    GTEST_SKIP() << "transformix is not on the PATH";
  }
  for (const auto & [dimension, kind, count, parameters] : std::vector<std::tuple<int, std::string, int, std::string>>{
         { 3, "Translation", 3, "1 2 3)" },
         { 3, "Euler", 6, "0.3 -0.4 0.5 1 2 3)" },
         { 3, "Euler", 6, "0.3 -0.4 0.5 1 2 3)\n(ComputeZYX \"true\")" },
         { 3, "Affine", 12, "1 0.1 0.2 -0.3 1.1 0.4 0 -0.1 0.9 1 2 3)" },
         { 2, "Euler", 3, "0.3 1 2)" },
         { 2, "Affine", 6, "1 0.1 -0.3 1.1 1 2)" } })
  {
    std::ostringstream entries;
    entries << "(Transform \"" << kind << "Transform\")\n(NumberOfParameters " << count << ")\n(TransformParameters "
            << parameters << "\n(CenterOfRotationPoint 7 -8" << (dimension == 3 ? " 9)" : ")");
    const std::string file = Saved("t.txt", entries.str(), dimension);
    EXPECT_LT(Disagreement(file, ReadTransforms({ file }, 0).chain, dimension), 1e-5) << kind << dimension;
  }
}

// Debian's transformix is built without this kind.
TEST_F(ElastixTransforms, ASimilarityHasITKsParameters)
{
  const auto mapped = [this](const std::string & entries, int dimension, const Vector & point)
  {
    return Through(
      ReadTransforms({ Saved("t.txt", "(Transform \"SimilarityTransform\")\n" + entries, dimension) }, 0).chain, point);
  };
  // A third of a turn about (1, 1, 1) takes x to y, y to z and z to x.
  EXPECT_LT(
    Distance(mapped("(TransformParameters 0.5 0.5 0.5 10 20 30 2)(CenterOfRotationPoint 1 1 1)", 3, { 2, 3, 4 }),
             { 17, 23, 35 }),
    1e-9);
  EXPECT_LT(Distance(mapped("(TransformParameters 2 1.5707963267949 10 20)(CenterOfRotationPoint 1 1)", 2, { 2, 3, 0 }),
                     { 7, 23, 0 }),
            1e-9);
}

TEST_F(ElastixTransforms, AWrittenChainOnAnObliqueGridReadsBackHereAndInTransformix)
{
  std::mt19937 random(3); // NOLINT(cert-msc51-cpp): tests repeat.
  for (const int dimension : { 2, 3 })
  {
    const Extent      size{ 40, 36, dimension == 3 ? 20 : 1 };
    const AffineMap   rotation = Rotation(25, { dimension - 2.0, dimension - 2.0, 1 });
    const AffineMap   grid = rotation * Centred(size, { 1, 1.5, dimension - 1.0 });
    const Chain       chain{ RandomSpline(random, size, grid, 6, 2), rotation, RandomSpline(random, size, grid, 9, 3),
                       AffineMap::Translation({ 1, 2, 0 }) };
    const std::string file = folder / "TransformParameters.txt";
    WriteElastixTransform(chain, Painted(size, grid, Texture), 1, 0, folder.path, file);
    const Vector point{ 2, -3, dimension - 2.0 };
    EXPECT_LT(Distance(Through(ReadTransforms({ file }, dimension).chain, point), Through(chain, point)), 1e-7);
    if (!HasTransformix())
    {
      GTEST_SKIP() << "transformix is not on the PATH";
    }
    EXPECT_LT(Disagreement(file, chain, dimension), 1e-5);
  }
}

TEST_F(ElastixTransforms, AChainIsFollowedUnderEitherSpellingWhereverItWasMade)
{
  Saved("run/first.txt", Shift("1 0 0"));
  Saved("run/more/second.txt", Shift("0 2 0", "(InitialTransformParameterFileName \"../first.txt\")"));
  for (const std::string name : { "./second.txt", "gone/second.txt", R"(C:\gone\second.txt)" })
  {
    const StoredTransform read = ReadTransforms(
      { Saved("run/more/third.txt", Shift("0 0 3", "(InitialTransformParametersFileName \"" + name + "\")")) }, 3);
    EXPECT_EQ(Through(read.chain, {}), (Vector{ 1, 2, 3 })) << name;
    EXPECT_EQ(read.fixedGrid.value()({ 1, 1, 1 }), (Vector{ 5, 7, 9 }));
  }
}

TEST_F(ElastixTransforms, AMissingLinkALoopOrAnotherMeaningIsAnError)
{
  Saved("first.txt", Shift("1 0 0"));
  for (const auto & [entries, words] : std::vector<std::pair<std::string, std::string>>{
         { Shift("1 2 3", "(InitialTransformParameterFileName \"absent.txt\")"), "missing: absent.txt" },
         { Shift("1 2 3", "(InitialTransformParameterFileName \"t.txt\")"), "loops" },
         { Shift("1 2 3", "(InitialTransformParametersFilenam \"first.txt\")"), "InitialTransformParametersFilenam" },
         { Shift("1 2 3", "(InitialTransformParameterFileName \"first.txt\")\n(HowToCombineTransforms \"Add\")"),
           "composed" },
         { Shift("1 2"), "has 2 values, where 3" },
         { Shift("1 nan 3"), "not a finite number" },
         { "(Transform \"SplineKernelTransform\")\n(TransformParameters 1)", "SplineKernelTransform" },
         { "(Transform \"EulerTransform\")", "--parameters" } })
  {
    EXPECT_TRUE(
      ThrowsWith<InputError>(words, [&, entries = entries] { ReadTransforms({ Saved("t.txt", entries) }, 3); }))
      << words;
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
