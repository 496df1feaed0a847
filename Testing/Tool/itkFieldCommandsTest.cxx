#include "Command.h"
#include "itkImageFileReader.h"
#include "itkImageFileWriter.h"
#include "itkTestTransforms.h"

#include <fstream>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Image = itk::Image<float, 3>;
using Vectors = itk::VectorImage<double, 3>;
using Arguments = std::vector<std::string>;

class FieldCommands : public BackendTest
{
protected:
  FieldCommands() { WriteFloats<3>(image, reference); }

  static Outcome
  Clreg(Arguments arguments)
  {
    const ScopedVariable log("CLREG_LOG", "1");
    arguments.insert(arguments.end(), { "--backend", NameOf(GetParam()) });
    Outcome outcome = RunClreg(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_NE(
      outcome.errors.find(arguments[0] == "points" ? "MapPoints cpu" : std::string("Filter ") + NameOf(GetParam())),
      std::string::npos);
    return outcome;
  }

  std::vector<double>
  Made(const std::string & command, const std::string & transform, const std::string & name)
  {
    Clreg({ command, "-t", folder / transform, "-r", reference, "-o", folder / name });
    return ComponentsOf(itk::ReadImage<Vectors>(folder / name).GetPointer());
  }

  std::vector<double>
  StockMoves(const StockTransform<3> & transform) const
  {
    std::vector<double> moves;
    for (std::ptrdiff_t n = 0; n < CountOf(size); ++n)
    {
      const Vector point = grid(IndexAt(size, n));
      const Vector mapped = Mapped(transform, point);
      moves.insert(moves.end(), { mapped[0] - point[0], mapped[1] - point[1], mapped[2] - point[2] });
    }
    return moves;
  }

  const Extent         size{ 18, 15, 11 };
  const AffineMap      grid = Rotation(130, { 1, 2, 3 }) * Centred(size, { -0.5, 1, 2 });
  const Image::Pointer image = Paint<Image>(size, grid, [](const Vector & p) { return 100 * Texture(p); });
  const ScratchFolder  folder;
  const std::string    reference = folder / "reference.mha";
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(FieldCommands);

TEST_P(FieldCommands, EveryKindOfTransformFileGivesStocksField)
{
  const std::array names{ "affine.mat", "linear.tfm", "quadratic.txt", "cubic.mat", "field.h5" };
  for (int kind = 0; kind < 5; ++kind)
  {
    // ITK's files drop a field's start index.
    const auto saved = kind == 4 ? StockTransform<3>::Pointer(AnyField<3>(random, size, Centred(size), 1))
                                 : AnyTransform(random, *image, kind);
    WriteStockTransform(saved, folder / names[kind]);
    EXPECT_TRUE(AllNear(Made("field", names[kind], "field.nrrd"), StockMoves(*saved), 1e-4)) << names[kind];
  }
}

TEST_P(FieldCommands, AShiftIsInMillimetresFromFixedToMoving)
{
  std::ofstream(folder / "shift.txt")
    << "Transform: MatrixOffsetTransformBase_float_3_3\nParameters: 1 0 0 0 1 0 0 0 1 3 0 0\nFixedParameters: 0 0 0\n";
  const std::vector<double> moves = Made("field", "shift.txt", "shift.nii.gz");
  EXPECT_TRUE(AllNear(moves, StockMoves(*ToComposite<3>({ AffineMap::Translation({ 3, 0, 0 }) })), 1e-5));
}

TEST_P(FieldCommands, AFieldFileStandsInForItsTransform)
{
  const auto spline = AnySpline<3>(random, *image, 3, 1.5);
  WriteStockTransform(spline, folder / "spline.h5");
  Made("field", "spline.h5", "Warp.nii.gz");
  Clreg(
    { "apply", reference, "-r", reference, "-t", folder / "Warp.nii.gz", "-o", folder / "out.mha", "--default", "0" });
  EXPECT_TRUE(
    AllNear(PixelsOf(ReadFloats<3>(folder / "out.mha")), PixelsOf(StockResample<3>(image, image, spline, 0)), 1e-3));

  Clreg({ "register", reference, folder / "out.mha", "--initial", folder / "Warp.nii.gz", "--transform", "rigid",
          "--default", "0", "-o", folder / "fit" });
  EXPECT_TRUE(AllNear(PixelsOf(ReadFloats<3>(folder / "fit/warped.nii.gz")),
                      PixelsOf(StockResample<3>(ReadFloats<3>(folder / "out.mha"), image,
                                                ReadStockTransform<3>(folder / "fit/transform.h5"), 0)),
                      1e-2));
}

TEST_P(FieldCommands, TheJacobianIsRightForAnyDirectionUpToTheEdges)
{
  WriteStockTransform(
    ToComposite<3>({ AffineMap::Scaling({ 1.5, 1.5, 1.5 }), Rotation(40, { 1, 0, 1 }, { 5000, 0, 0 }) }),
    folder / "zoom.h5");
  EXPECT_TRUE(AllNear(Made("jacobian", "zoom.h5", "jacobian.nii"), std::vector(CountOf(size), 3.375), 1e-4));
}

TEST_P(FieldCommands, InvertAndInversePointsUndoAChain)
{
  const Extent wide{ 80, 80, 80 };
  const auto   chain = ToComposite<3>({ RandomSpline(random, wide, Centred(wide), 8, 3), Rotation(10, { 1, 1, 0 }) });
  WriteStockTransform(chain, folder / "chain.h5");
  const std::vector<double> back = Made("invert", "chain.h5", "inverse.mha");
  for (std::ptrdiff_t n = 0; n < CountOf(size); ++n)
  {
    const Vector point = grid(IndexAt(size, n));
    ASSERT_LT(
      Distance(Mapped<3>(*chain, { point[0] + back[3 * n], point[1] + back[3 * n + 1], point[2] + back[3 * n + 2] }),
               point),
      1e-3);
  }

  std::ofstream(folder / "points.txt") << "4 -5 6\n";
  const Outcome outcome = Clreg({ "points", folder / "points.txt", "-t", folder / "chain.h5", "--inverse", "-o", "-" });
  Vector        source{};
  std::istringstream(outcome.output) >> source[0] >> source[1] >> source[2];
  EXPECT_LT(Distance(Mapped<3>(*chain, source), { 4, -5, 6 }), 1e-8);
  EXPECT_EQ(outcome.errors.find("warning"), std::string::npos);

  WriteStockTransform(AnySpline<3>(random, *image, 2, 3), folder / "torn.h5");
  EXPECT_NE(Clreg({ "invert", "-t", folder / "torn.h5", "-r", reference, "-o", folder / "torn.mha" })
              .errors.find("voxels have no inverse"),
            std::string::npos);
}

TEST_P(FieldCommands, ApplyTakesVectorsAndEveryInterpolation)
{
  if (LacksDoubles())
  {
    return NoteSkippedDoubles();
  }
  const auto vectors = NoiseOn<Vectors>(random, size, grid, 0, 9, 4);
  itk::WriteImage(vectors, folder / "vectors.mha");
  for (const char * interpolation : { "nearest", "linear", "cubic", "sinc", "label" })
  {
    Clreg({ "apply", folder / "vectors.mha", "-r", reference, "-o", folder / "out.nrrd", "--interpolation",
            interpolation });
    EXPECT_TRUE(AllNear(ComponentsOf(itk::ReadImage<Vectors>(folder / "out.nrrd").GetPointer()),
                        ComponentsOf(vectors.GetPointer()), 1e-9))
      << interpolation;
  }
}

TEST_P(FieldCommands, WhatIsNoFieldOrCannotHoldOneIsRefused)
{
  WriteStockTransform(AnySpline<2>(random, *image, 2, 1), folder / "spline.tfm");
  const auto spoilt = NoiseOn<Vectors>(random, size, grid, 0, 1, 3);
  spoilt->GetBufferPointer()[7] = std::nan("");
  itk::WriteImage(spoilt, folder / "spoilt.mha");
  for (const auto & [transform, output, words] : std::vector<std::array<std::string, 3>>{
         { reference, "out.nii", "reference.mha: is an image, but not a displacement field" },
         { folder / "spoilt.mha", "out.nii", "spoilt.mha: has displacements that are not finite" },
         { "[" + folder / "spline.tfm" + ",1]", "out.nii", "use clreg invert" },
         { folder / "spline.tfm", "out.tif", "out.tif: this format cannot hold vectors" },
         { folder / "spoilt.mha", "spoilt.mha", "is also an input" } })
  {
    const Outcome outcome =
      RunClreg({ "field", "-t", transform, "-r", reference, "-o", folder / output, "--backend", NameOf(GetParam()) });
    EXPECT_EQ(outcome.status, 2);
    EXPECT_NE(outcome.errors.find(words), std::string::npos) << outcome.errors;
    EXPECT_FALSE(std::filesystem::exists(folder / "out.nii"));
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
