#include "Command.h"
#include "Deflate/GzipFile.h"
#include "IO/ImageFile.h"
#include "Jobs.h"

#include <fstream>
#include <regex>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Arguments = std::vector<std::string>;

template <typename T>
std::string
With(std::string bytes, std::size_t offset, T value)
{
  std::memcpy(&bytes.at(offset), &value, sizeof value);
  return bytes;
}

std::string
Replaced(const std::string & text, const std::string & pattern, const std::string & by)
{
  return std::regex_replace(text, std::regex(pattern), by, std::regex_constants::format_first_only);
}

class BadInput : public ::testing::Test
{
protected:
  std::string
  Saved(AnyImage pixels, const std::string & name) const
  {
    pixels.grid = {};
    const PixelKind kind = pixels.components > 1 ? PixelKind::Vector : PixelKind::Scalar;
    WriteImage({ pixels.size.z > 1 ? 3 : 2, kind, pixels.Out(), {} }, folder / name, 1);
    return folder / name;
  }

  std::string
  Put(const std::string & name, const std::string & bytes) const
  {
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
  }

  std::string
  Gzipped(const std::string & name, const std::string & bytes) const
  {
    GzipFile(Put("plain", bytes), folder / name, 1);
    return folder / name;
  }

  void
  ExpectRefusal(Arguments arguments, const std::string & file, const std::string & cause) const
  {
    arguments.insert(arguments.end(), { "-o", folder / "out.mha", "--backend", "cpu", "--threads", "2" });
    const Outcome outcome = RunClregWithin("--as=2147483648", arguments);
    SCOPED_TRACE(file + ": " + outcome.errors);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(std::count(outcome.errors.begin(), outcome.errors.end(), '\n'), 1);
    EXPECT_NE(outcome.errors.find(file), std::string::npos);
    EXPECT_TRUE(std::regex_search(outcome.errors, std::regex(cause))) << cause;
    EXPECT_EQ(std::filesystem::remove_all(folder / "out.mha"), 0);
  }

  void
  ExpectImageRefused(const std::string & path, const std::string & cause) const
  {
    ExpectRefusal({ "math", path, "add", "1" }, path, cause);
  }

  static Values
  ValuesIn(const std::string & path)
  {
    const Image image = ReadImage(path, Channels::KeepAll);
    AnyImage    pixels(image.view.type, ExtentOf(image.view.region.size));
    std::memcpy(pixels.storage.data(), image.view.pixels, image.view.Bytes());
    return pixels.Values();
  }

  const ScratchFolder folder;
  const AnyImage      volume = Textured(PixelType::Float32, { 24, 20, 16 });
  const AnyImage      picture = Textured(PixelType::UInt8, { 64, 48, 1 });
  const std::string   good = Saved(volume, "good.nii");
  const std::string   metaHeader = "NDims = 3\nDimSize = 2 2 2\nElementType = MET_UCHAR\n";
};
} // namespace

TEST_F(BadInput, AFileOfAnyFormatThatIsCutShortIsRefused)
{
  for (const std::string name : { "a.nii", "a.nii.gz", "a.mha", "a.nrrd", "a.vtk", "a.tif", "a.png", "a.jpg", "a.bmp" })
  {
    const bool        isPicture = name == "a.png" || name == "a.jpg" || name == "a.bmp";
    const std::string whole = ContentsOf(Saved(isPicture ? picture : volume, name));
    EXPECT_EQ(ValuesIn(folder / name).size(), (isPicture ? picture : volume).storage.size());
    for (const std::size_t kept : { std::size_t{ 0 }, std::size_t{ 60 }, whole.size() / 2, whole.size() * 19 / 20 })
    {
      ExpectImageRefused(Put(name, whole.substr(0, kept)), "cut short|damaged|cannot be read");
    }
  }
  for (const auto & [header, data] : { std::pair("b.hdr", "b.img"), { "b.mhd", "b.raw" }, { "c.nhdr", "c.raw" } })
  {
    EXPECT_EQ(ValuesIn(Saved(volume, header)), volume.Values());
    std::filesystem::resize_file(folder / data, volume.In().Bytes() - 1);
    ExpectImageRefused(folder / header, std::string(data) + " is cut short");
  }
}

TEST_F(BadInput, AChecksumIsCheckedAndSeveralGzipStreamsAreOneFile)
{
  const std::string plain = ContentsOf(good);
  const std::string first = ContentsOf(Gzipped("1.gz", plain.substr(0, 1001)));
  const std::string both = first + ContentsOf(Gzipped("2.gz", plain.substr(1001)));
  EXPECT_EQ(ValuesIn(Put("a.nii.gz", both)), volume.Values());
  ExpectImageRefused(Put("a.nii.gz", first), "cut short");
  const std::string whole = ContentsOf(Gzipped("a.nii.gz", plain));
  ExpectImageRefused(Put("a.nii.gz", With(whole, whole.size() - 8, 0)), "is damaged");
}

TEST_F(BadInput, MetaImagesOfEveryLayoutAreReadWholeOrRefused)
{
  Put("s01.raw", "abcd");
  Put("s02.raw", "efgh");
  Put("s03.raw", "ijk");
  const std::string packed = ContentsOf(Gzipped("z", "abcdefgh"));
  const auto        compressed = [](const std::string & bytes)
  {
    return "BinaryData = True\nCompressedData = True\nCompressedDataSize = " + std::to_string(bytes.size()) +
           "\nElementDataFile = LOCAL\n" + bytes;
  };
  const std::string text = "BinaryData = False\nElementDataFile = LOCAL\n97 98 99 100 101 102 103 ";
  for (const auto & [whole, cut] : std::vector<std::pair<std::string, std::string>>{
         { "ElementDataFile = LIST\ns01.raw\ns02.raw\n", "ElementDataFile = LIST\ns03.raw\ns02.raw\n" },
         { "ElementDataFile = s%02d.raw 1 2 1\n", "ElementDataFile = s%02d.raw 2 3 1\n" },
         { text + "104\n", text },
         { compressed(packed), compressed(ContentsOf(Gzipped("z", "abcdefg"))) } })
  {
    EXPECT_EQ(ValuesIn(Put("a.mhd", metaHeader + whole)), (Values{ 97, 98, 99, 100, 101, 102, 103, 104 })) << whole;
    ExpectImageRefused(Put("a.mhd", metaHeader + cut), "cut short");
  }
  ExpectImageRefused(Put("a.mhd", metaHeader + "ElementDataFile = LIST\ns01.raw\n"), "fewer than the 2");
  ExpectImageRefused(Put("a.mhd", metaHeader + "ElementDataFile = %s%s%n 1 2 1\n"), "does not number");
  ExpectImageRefused(Put("a.mhd", metaHeader + "ElementDataFile = s%02d.raw 1 2\n"), "does not number");
}

TEST_F(BadInput, AHeaderThatClaimsMoreThanItsFileHoldsIsRefused)
{
  for (const std::int16_t side : std::initializer_list<std::int16_t>{ 25, 1000, 2500, 32767 })
  {
    const std::string cause = side < 32767 ? "cut short" : "beyond the limit";
    const std::string sides = std::to_string(side) + " " + std::to_string(side) + " " + std::to_string(side);
    const std::string nifti = With(ContentsOf(good), 42, std::array{ side, side, side });
    for (const std::string & path : { Put("a.nii", nifti), Gzipped("b.nii.gz", nifti),
                                      Put("a.mha", Replaced(ContentsOf(Saved(volume, "a.mha")), "24 20 16", sides)),
                                      Put("a.nrrd", Replaced(ContentsOf(Saved(volume, "a.nrrd")), "24 20 16", sides)),
                                      Put("a.vtk", Replaced(ContentsOf(Saved(volume, "a.vtk")), "24 20 16", sides)) })
    {
      ExpectImageRefused(path, cause);
      ExpectRefusal({ "apply", good, "-r", path }, path, cause);
    }
  }
  const std::string jpeg = ContentsOf(Saved(picture, "a.jpg"));
  const std::size_t frame = std::min(jpeg.find("\xff\xc0"), jpeg.find("\xff\xc2"));
  ExpectImageRefused(Put("a.jpg", With(jpeg, frame + 5, 0xF0F0F0F0)), "damaged");
  ExpectImageRefused(Put("a.bmp", With(ContentsOf(Saved(picture, "a.bmp")), 18, std::array{ 60000, 60000 })),
                     "cut short");
}

TEST_F(BadInput, AGridWithNoVolumeIsRefused)
{
  const std::string nifti = ContentsOf(good);
  for (const std::string & bytes :
       { With(nifti, 84, 0.F), With(nifti, 84, NAN), With(nifti, 80, INFINITY), With(nifti, 268, NAN) })
  {
    ExpectImageRefused(Put("a.nii", bytes), "zero or non-finite");
  }
  for (const std::string line : { "ElementSpacing = 1 0 1", "ElementSpacing = 1 nan 1", "ElementSpacing = inf 1 1",
                                  "TransformMatrix = 1 0 0 1 0 0 0 0 1", "Offset = 0 nan 0" })
  {
    ExpectImageRefused(Put("a.mha", metaHeader + line + "\nElementDataFile = LOCAL\nabcdefgh"),
                       "zero or non-finite|cannot be read");
  }
}

TEST_F(BadInput, AMetaImageGridThatIsNotNumbersIsRefused)
{
  const auto fileWith = [&](const std::string & line)
  { return Put("a.mha", metaHeader + line + "\nElementDataFile = LOCAL\nabcdefgh"); };
  for (const char * line : { "Origin = 5 six 7", "Position = 5 inf 7", "Offset = 5,5 6 7", "Offset = 5 6 7,5",
                             "Offset = +-5 6 7", "ElementSpacing = 1 1 2,5", "TransformMatrix = 1 0 0 0 1 0 0 1 1,5" })
  {
    ExpectImageRefused(fileWith(line), "cannot be read");
  }
  for (const char * line : { "Offset = +5 -6.5 7e0", "Offset=5\t-6.5   7 \r", "Offset = 5 -6.5 7 mm" })
  {
    const Image image = ReadImage(fileWith(line), Channels::Keep);
    EXPECT_EQ(image.view.indexToWorld.rows[1][3], -6.5) << line;
    EXPECT_EQ(image.view.indexToWorld.rows[2][3], 7) << line;
  }
}

TEST_F(BadInput, PixelsThatAreAllNaNOrAnEmptyMaskAreRefused)
{
  for (const PixelType type : { PixelType::Float32, PixelType::Float64 })
  {
    const AnyImage undefined(type, volume.size, Values(volume.storage.size(), NAN));
    for (const char * name : { "a.nii", "b.nii.gz", "a.mha" })
    {
      ExpectRefusal({ "register", good, Saved(undefined, name) }, name, "no finite pixel");
    }
  }
  const std::string empty = Saved({ PixelType::UInt8, volume.size }, "empty.nii");
  ExpectRefusal({ "register", good, good, "--fixed-mask", empty }, empty, "empty|no voxel");
  ExpectRefusal({ "register", good, good, "--moving-mask", empty }, empty, "empty|no voxel");
  ExpectRefusal({ "equalize", good, "--mask", empty }, empty, "empty");
}

TEST_F(BadInput, NaNInNiftiIsKeptOrForAFieldRefused)
{
  const std::string image = Saved({ PixelType::Float32, { 2, 2, 2 }, { 1, NAN, INFINITY, 4 } }, "a.nii.gz");
  const Values      values = ValuesIn(image);
  EXPECT_TRUE(values[0] == 1 && std::isnan(values[1]) && std::isinf(values[2]) && values[3] == 4);
  const std::string field = Saved({ PixelType::Float32, { 2, 2, 2 }, { 1, NAN }, 3 }, "field.nii.gz");
  ExpectRefusal({ "apply", good, "-r", good, "-t", field }, field, "not finite");
}

TEST_F(BadInput, ATransformWithNaNOrALoopIsRefused)
{
  const auto expectRefused = [&](const std::string & path, const std::string & cause) {
    ExpectRefusal({ "apply", good, "-r", good, "-t", path }, path, cause);
  };
  const std::string shift =
    "#Insight Transform File V1.0\nTransform: TranslationTransform_double_3_3\nFixedParameters:\n";
  expectRefused(Put("a.tfm", shift + "Parameters: 1 nan 3\n"), "not a finite number");
  expectRefused(Put("a.tfm", shift + "Parameters: 1,5 2,5 3,5\n"), "not a finite number");
  expectRefused(Put("a.tfm", shift + "Parameters: 1 2\n"), "parameters");
  const std::string elastix =
    "(Transform \"TranslationTransform\")\n(FixedImageDimension 3)\n(MovingImageDimension 3)\n";
  expectRefused(Put("a.txt", elastix + "(TransformParameters 1 nan 3)\n"), "finite");
  Put("b.txt", elastix + "(TransformParameters 1 2 3)\n(InitialTransformParametersFileName \"a.txt\")\n");
  expectRefused(Put("a.txt", Replaced(ContentsOf(folder / "b.txt"), "a\\.txt", "b.txt")), "loop");
}

TEST_F(BadInput, WhatIsPastALimitIsRefused)
{
  ExpectRefusal({ "equalize", good, "--bins", "1000000000" }, "bins", "not in range");
  ExpectRefusal({ "gicov", good, "--radii", "2", "1e9" }, "radii", "256");
  ExpectRefusal({ "crop-resize", good, "--box", "0", "0", "0", "1", "1", "1", "--size", "60000", "60000", "60000" },
                "crops", "more than");
  ExpectRefusal({ "register", good, good, "--smoothness", "nan" }, "smoothness", "from 0");
}

TEST_F(BadInput, DrawnDamageGivesAnImageOrOneLine)
{
  std::mt19937 random(7);
  for (const std::string name : { "a.nii", "a.mha", "a.nrrd", "a.vtk", "a.tif", "a.png", "a.jpg", "a.bmp" })
  {
    const std::string whole = ContentsOf(Saved(picture, name));
    for (int trial = 0; trial < (WantsLongTests() ? 150 : 6); ++trial)
    {
      const std::size_t place = random() % 300;
      Put(name, With(whole, name == "a.tif" ? whole.size() - 1 - place / 2 : place, static_cast<char>(random())));
      const Outcome outcome = RunClregWithin("--as=2147483648", { "histogram", folder / name, "--backend", "cpu" });
      EXPECT_TRUE(outcome.status == 0 ||
                  (outcome.status == 2 && std::count(outcome.errors.begin(), outcome.errors.end(), '\n') == 1))
        << name << ", byte " << place << ", status " << outcome.status << ": " << outcome.errors;
    }
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
