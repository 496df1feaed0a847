#include "Command.h"
#include "itkTestImages.h"

#include <fstream>
#include <nlohmann/json.hpp>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
namespace fs = std::filesystem;
using Image = itk::Image<float, 3>;
using Arguments = std::vector<std::string>;

class Commands : public BackendTest
{
protected:
  Commands()
  {
    WriteFloats<3>(fixedImage, fixed);
    WriteFloats<3>(movingImage, moving);
  }

  static Outcome
  Clreg(Arguments arguments)
  {
    arguments.insert(arguments.end(), { "--backend", NameOf(GetParam()) });
    return RunClreg(arguments);
  }

  std::set<fs::path>
  Files() const
  {
    return { fs::recursive_directory_iterator(folder.path), {} };
  }

  std::string
  Saved(const std::string & name, const std::string & text) const
  {
    std::ofstream(folder / name) << text;
    return folder / name;
  }

  const Extent         size{ 40, 34, 24 };
  const AffineMap      truth = AffineMap::Translation({ 3, -2, 1 });
  const Image::Pointer fixedImage = Paint<Image>(size,
                                                 Rotation(15, { 1, 2, 3 }) * Centred(size, { 1.1, 1.3, 1.9 }),
                                                 [&](const Vector & p) { return 1000 * Phantom(truth(p), 18); });
  const Image::Pointer movingImage =
    Paint<Image>(size, Centred(size, { 1.5, 1.5, 2 }), [](const Vector & p) { return 1000 * Phantom(p, 18); });
  const ScratchFolder folder;
  const std::string   fixed = folder / "fixed \"1\".mha";
  const std::string   moving = folder / "moving.nii.gz";
  const std::string   result = folder / "new/result";
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(Commands);

TEST_P(Commands, RegisterWritesWhatStockITKReproduces)
{
  const Outcome outcome = Clreg({ "register", fixed, moving, "-o", result, "--type", "int16" });
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_EQ(outcome.errors, "");
  EXPECT_NE(outcome.output.find("Similarity"), std::string::npos);

  const auto report = nlohmann::json::parse(ContentsOf(result + "/report.json"));
  EXPECT_EQ(report.at("backend"), NameOf(GetParam()));
  EXPECT_EQ(report.at("device"), executor.OnDevice() ? executor.Info().name : "");
  EXPECT_EQ(report.at("fallback_reason"), "");
  EXPECT_EQ(report.at("fixed"), fixed);
  for (const char * part : { "read", "register", "write" })
  {
    EXPECT_GT(report.at("seconds").at(part), 0);
  }
  const auto transform = ReadStockTransform<3>(result + "/transform.h5");
  EXPECT_LT(Distance(Mapped(*transform, { 2, 3, 1 }), truth({ 2, 3, 1 })), 0.3);
  const auto warped = ReadFloats<3>(result + "/warped.nii.gz");
  EXPECT_LT(Distance(IndexToWorldOf<3>(*warped)({ 39, 33, 23 }), IndexToWorldOf<3>(*fixedImage)({ 39, 33, 23 })), 1e-4);
  EXPECT_TRUE(AllNear(PixelsOf(warped),
                      PixelsOf(StockResample<3>(movingImage, fixedImage, transform, report.at("default_value"))),
                      0.52));

  ASSERT_EQ(
    Clreg({ "register", fixed, moving, "-o", folder / "again", "--type", "int16", "--threads", "5", "--quiet" }).output,
    "");
  EXPECT_TRUE(ContentsOf(folder / "again/warped.nii.gz") == ContentsOf(result + "/warped.nii.gz"));
  EXPECT_TRUE(ReadStockTransform<3>(folder / "again/transform.h5")->GetParameters() == transform->GetParameters());
}

TEST_P(Commands, ApplyAndPointsTakeTransformsInTheOrderGiven)
{
  const Spline    bend = RandomSpline(random, size, Centred(size, { 2, 2, 3 }), 8, 3);
  const AffineMap rotation = Rotation(20, { 0, 1, 1 }, { 1, 2, 3 });
  WriteStockTransform(ToComposite<3>({ bend }), folder / "bend.h5");
  WriteStockTransform(ToComposite<3>({ rotation })->GetNthTransform(0), folder / "rotation.mat");
  const Arguments transforms{ "-t", folder / "bend.h5", "-t", "[" + folder / "rotation.mat" + ",1]" };
  const auto      expected = ToComposite<3>({ bend, rotation.Inverse() });
  const auto      with = [&](Arguments arguments)
  {
    arguments.insert(arguments.end(), transforms.begin(), transforms.end());
    return Clreg(arguments);
  };

  const ScopedVariable log("CLREG_LOG", "1");
  const Outcome        applied = with({ "apply", moving, "-r", fixed, "-o", folder / "out.mhd", "--default", "-7" });
  ASSERT_EQ(applied.status, 0) << applied.errors;
  EXPECT_EQ(applied.errors.rfind(std::string("clreg: CLResampleImageFilter ") + NameOf(GetParam()), 0), 0U);
  EXPECT_TRUE(AllNear(PixelsOf(ReadFloats<3>(folder / "out.mhd")),
                      PixelsOf(StockResample<3>(movingImage, fixedImage, expected, -7)), 0.02));

  ASSERT_EQ(with({ "points", Saved("in.csv", "x,y,z\n4,-5,6\n"), "-o", folder / "out.txt" }).status, 0);
  Vector mapped{};
  std::ifstream(folder / "out.txt") >> mapped[0] >> mapped[1] >> mapped[2];
  EXPECT_LT(Distance(mapped, Mapped<3>(*expected, { 4, -5, 6 })), 1e-9);
}

TEST_P(Commands, BadInputGetsOneLineThatNamesItAndLeavesNothing)
{
  WriteFloats<3>(Paint<Image>(size, {}, [](const Vector &) { return 1; }), folder / "flat.nii");
  WriteFloats<2>(Paint<itk::Image<float, 2>>({ 9, 9, 1 }, {}, Texture), folder / "slice.nrrd");
  WriteStockTransform(ToComposite<2>({ AffineMap() }), folder / "planar.tfm");
  WriteStockTransform(ToComposite<3>({ truth }), folder / "transform.h5");
  const std::string                                    out = folder / "out.nii";
  const std::vector<std::pair<Arguments, std::string>> cases{
    { { "register", fixed, folder / "absent.nii", "-o", result }, "absent.nii: No such file" },
    { { "register", Saved("text.nii.gz", "no image"), moving, "-o", result }, "text.nii.gz: " },
    { { "register", fixed, Saved("text.mha", "NDims = 3\n"), "-o", result }, "text.mha: " },
    { { "register", fixed, folder / "flat.nii", "-o", result }, "flat.nii is constant" },
    { { "register", fixed, folder / "slice.nrrd", "-o", result }, "slice.nrrd: is 2-D" },
    { { "register", fixed, moving, "-o", result, "--initial", folder / "planar.tfm" },
      "planar.tfm: is a 2-D transform" },
    { { "register", fixed, moving, "-o", result, "--initial", Saved("text.h5", "no transform") }, "text.h5: " },
    { { "register", fixed, moving, "-o", result, "--transform", "elastic" }, "--transform" },
    { { "register", fixed, moving, "-o", result, "--threads", "0" }, "--threads" },
    { { "register", fixed, moving, "-o", result, "--fast" }, "--fast" },
    { { "register", fixed, moving, "-o", moving }, "moving.nii.gz/transform.h5: cannot write here" },
    { { "register", fixed, moving, "-o", result, "--fixed-mask", "" }, "--fixed-mask: the value is empty" },
    { { "apply", moving, "-r", fixed, "-o", out, "-t",
        Saved("cut.tfm", "Transform: TranslationTransform_double_3_3\nParameters: 1 2 3\n") },
      "cut.tfm: a transform lacks its line of Parameters or FixedParameters" },
    { { "apply", moving, "-r", fixed, "-o", folder / "out.tif" }, "out.tif: this format cannot hold" },
    { { "points", moving, "-t", "[" + folder / "planar.tfm" + ",1]", "-o", folder / "planar.tfm" },
      "is also an input" },
    { { "register", fixed, moving, "-o", folder.path, "--initial", "[" + folder / "transform.h5" + ",1]" },
      "transform.h5: is also an input" },
    { { "register", fixed, moving }, "--output" },
    { { "apply", moving, "-r", fixed, "-o", moving }, "is also an input" },
    { { "apply", moving, "-r", fixed, "-o", folder / "out.doc" }, "out.doc: " },
    { { "apply", moving, "-r", fixed, "-o", folder / "out.png" }, "out.png: " },
    { { "apply", moving, "-r", fixed, "-o", out, "--type", "uint8", "--default", "-1" }, "--default" },
    { { "points", Saved("short.txt", "1\n"), "-t", folder / "planar.tfm", "-o", out }, "short.txt: line 1" },
  };
  const std::set<fs::path> before = Files();
  for (const auto & [arguments, words] : cases)
  {
    const Outcome outcome = Clreg(arguments);
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_NE(outcome.errors.find(words), std::string::npos) << outcome.errors;
    EXPECT_EQ(std::count(outcome.errors.begin(), outcome.errors.end(), '\n'), 1) << outcome.errors;
    EXPECT_EQ(outcome.output, "");
    EXPECT_EQ(Files(), before);
  }
}

TEST_P(Commands, TheNamedFileIsReadWhateverItsLetterCaseOrItsNeighbours)
{
  WriteFloats<3>(fixedImage, folder / "moving.nii");
  ASSERT_EQ(Clreg({ "apply", moving, "-r", moving, "-o", folder / "A.MHA" }).status, 0);
  ASSERT_EQ(Clreg({ "apply", folder / "A.MHA", "-r", moving, "-o", folder / "B.Nii.GZ" }).status, 0);
  ASSERT_EQ(Clreg({ "apply", folder / "B.Nii.GZ", "-r", moving, "-o", folder / "c.nrrd" }).status, 0);
  EXPECT_TRUE(PixelsOf(ReadFloats<3>(folder / "c.nrrd")) == PixelsOf(movingImage));
}

TEST_P(Commands, AFormatThatLosesTheGridIsRefused)
{
  EXPECT_EQ(Clreg({ "apply", moving, "-r", moving, "-o", folder / "straight.vtk" }).errors, "");
  EXPECT_EQ(Clreg({ "apply", moving, "-r", fixed, "-o", folder / "oblique.vtk" }).status, 2);
}

TEST_P(Commands, WithNoOpenCLPlatformAutoUsesTheCPUAndOpenCLFails)
{
  WriteFloats<3>(Paint<Image>({ 90, 90, 90 }, Centred({ 90, 90, 90 }), [](const Vector & p) { return Phantom(p, 18); }),
                 folder / "large.nii");
  fs::create_directory(folder / "vendors");
  const ScopedVariable vendors("OCL_ICD_VENDORS", folder / "vendors");
  const ScopedVariable drivers("OCL_ICD_FILENAMES", ""); // Khronos's loader reads this as well.
  EXPECT_EQ(RunClreg({ "devices", "--json" }).output, "[]\n");
  const Outcome outcome = RunClreg({ "register", folder / "large.nii", moving, "-o", result, "--threads", "1",
                                     "--backend", GetParam() == Backend::CPU ? "auto" : "opencl" });
  EXPECT_EQ(outcome.status, GetParam() == Backend::CPU ? 0 : 1);
  EXPECT_EQ(fs::exists(result), GetParam() == Backend::CPU);
  EXPECT_NE((outcome.output + outcome.errors).find("no OpenCL device was found"), std::string::npos);
}

TEST_P(Commands, ProgramsAreCachedOnDiskAndADamagedCacheIsRebuilt)
{
  const ScopedVariable cache("CLREG_CACHE_DIR", folder / "cache");
  const ScopedVariable onlyPrograms("CLREG_SELF_TEST", "0");
  const auto           copy = [&]
  {
    EXPECT_EQ(Clreg({ "apply", moving, "-r", moving, "-o", folder / "out.nii" }).status, 0);
    EXPECT_TRUE(PixelsOf(ReadFloats<3>(folder / "out.nii")) == PixelsOf(movingImage));
  };
  copy();
  ASSERT_EQ(fs::exists(folder / "cache"), GetParam() == Backend::OpenCL);
  if (GetParam() == Backend::OpenCL)
  {
    const fs::path program = *fs::directory_iterator(folder / "cache");
    const auto     written = fs::last_write_time(program);
    copy();
    EXPECT_EQ(fs::last_write_time(program), written);
    fs::resize_file(program, 100);
    copy();
    EXPECT_GT(fs::file_size(program), 100U);
  }
}

TEST(Command, ListsDevicesAndExplainsItself)
{
  EXPECT_EQ(nlohmann::json::parse(RunClreg({ "devices", "--json" }).output).at(0).at("name"),
            ListDevices().front().name);
  EXPECT_NE(RunClreg({ "apply", "--help" }).output.find("--reference"), std::string::npos);
  EXPECT_EQ(RunClreg({}).status, 2);
}
} // namespace clreg::testing::CLREG_THIS_FILE
