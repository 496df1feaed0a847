#include "BackendTest.h"
#include "IO/Outputs.h"
#include "Painted.h"
#include "clregErrors.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
struct Slice
{
  Vector    corner;
  AffineMap rotation = Rotation(20, { 1, 0, 0.3 });
  int       series = 1;
  double    slope = 1;
  int       rows = 10;
  int       time = 0; ///< From 1, which adds a hundred times as much to each value.
};

// Linear, so that interpolation keeps it.
double
Ramp(const Vector & p)
{
  return 9 * p[0] - 7 * p[1] + 11 * p[2];
}

std::string
LittleEndian(std::size_t value, int bytes)
{
  std::string text;
  for (; bytes > 0; --bytes, value /= 256)
  {
    text += static_cast<char>(value % 256);
  }
  return text;
}

// A data element with an explicit value representation.
std::string
Element(std::uint32_t tag, const std::string & kind, std::string value)
{
  value.resize((value.size() + 1) / 2 * 2, kind == "UI" ? '\0' : ' ');
  return LittleEndian(tag >> 16U, 2) + LittleEndian(tag, 2) + kind +
         (kind[0] == 'O' || kind == "SQ" ? LittleEndian(0, 2) + LittleEndian(value.size(), 4)
                                         : LittleEndian(value.size(), 2)) +
         value;
}

std::string
Decimals(const Vector & values)
{
  return std::to_string(values[0]) + "\\" + std::to_string(values[1]) + "\\" + std::to_string(values[2]);
}

// A CT slice of 12 columns 0.5 mm apart, and rows 0.8 mm apart.
std::string
FileOf(const Slice & slice, const std::string & instance)
{
  constexpr int intercept = -1024;
  std::string   pixels;
  for (int row = 0; row < slice.rows; ++row)
  {
    for (int column = 0; column < 12; ++column)
    {
      const Vector point = (AffineMap::Translation(slice.corner) * slice.rotation)({ 0.5 * column, 0.8 * row, 0 });
      pixels += LittleEndian(std::lround((Ramp(point) + 100 * slice.time - intercept) / slice.slope), 2);
    }
  }
  const std::string kind = "1.2.840.10008.5.1.4.1.1.2";
  const std::string series = std::to_string(slice.series);
  const std::string meta = Element(0x00020001, "OB", std::string("\0\1", 2)) + Element(0x00020002, "UI", kind) +
                           Element(0x00020003, "UI", instance) + Element(0x00020010, "UI", "1.2.840.10008.1.2.1");
  const auto word = [](std::uint32_t tag, int value) { return Element(tag, "US", LittleEndian(value, 2)); };
  return std::string(128, 0) + "DICM" + Element(0x00020000, "UL", LittleEndian(meta.size(), 4)) + meta +
         Element(0x00080016, "UI", kind) + Element(0x00080018, "UI", instance) + Element(0x00080060, "CS", "CT") +
         Element(0x0008103e, "LO", slice.series == 1 ? "Chest" : "Scout") + Element(0x00180080, "DS", "1500") +
         Element(0x0020000e, "UI", "2.25." + series) + Element(0x00200011, "IS", series) +
         (slice.time > 0 ? Element(0x00200013, "IS", std::to_string(4 * slice.time)) : "") +
         Element(0x00200032, "DS", Decimals(slice.corner)) +
         Element(0x00200037, "DS",
                 Decimals(slice.rotation({ 1, 0, 0 })) + "\\" + Decimals(slice.rotation({ 0, 1, 0 }))) +
         word(0x00280002, 1) + Element(0x00280004, "CS", "MONOCHROME2") + word(0x00280010, slice.rows) +
         word(0x00280011, 12) + Element(0x00280030, "DS", "0.8\\0.5") + word(0x00280100, 16) + word(0x00280101, 16) +
         word(0x00280102, 15) + word(0x00280103, 0) + Element(0x00281052, "DS", std::to_string(intercept)) +
         Element(0x00281053, "DS", std::to_string(slice.slope)) + Element(0x7fe00010, "OW", pixels);
}

class DicomFolders : public ::testing::Test
{
protected:
  // At these heights along the normal, each further along the rows by `tilt` times its height.
  static std::vector<Slice>
  Stack(const std::vector<double> & heights, double tilt = 0)
  {
    std::vector<Slice> slices(heights.size());
    for (std::size_t n = 0; n < heights.size(); ++n)
    {
      slices[n].corner = slices[n].rotation({ 3, -4 + tilt * heights[n], heights[n] });
    }
    return slices;
  }

  // Under shuffled names.
  std::string
  Saved(std::vector<Slice> slices)
  {
    std::string path = folder / std::to_string(++folders);
    std::filesystem::create_directories(path + "/images");
    std::shuffle(slices.begin(), slices.end(), random);
    for (std::size_t n = 0; n < slices.size(); ++n)
    {
      WriteText(path + "/images/IM" + std::to_string(n), FileOf(slices[n], "2.25.9." + std::to_string(n)));
    }
    WriteText(path + "/README.txt", "Not an image");
    return path;
  }

  // Half a unit each for storing and for rounding. `margin` is the rows at each side that not all slices cover.
  static void
  ExpectRamp(const Image & image, const Index & size, int margin = 0)
  {
    ASSERT_EQ(image.view.region.size, size);
    const std::vector<double> values = NumbersOf(image);
    for (std::ptrdiff_t n = 0; n < CountOf(ExtentOf(size)); ++n)
    {
      const Vector index = IndexAt(ExtentOf(size), n);
      if (index[1] >= margin && index[1] < static_cast<double>(size[1] - margin))
      {
        ASSERT_NEAR(values[n], Ramp(image.view.indexToWorld(index)), 1.01) << n;
      }
    }
  }

  std::mt19937        random{ 5 }; // NOLINT(cert-msc51-cpp): tests repeat.
  const ScratchFolder folder;
  int                 folders = 0;
};

Image
Read(const std::string & path)
{
  return ReadImage(path, Channels::ToLuminance);
}
} // namespace

TEST_F(DicomFolders, SlicesThatRepeatInOrderAreATimeSeries)
{
  std::vector<Slice> slices;
  for (const int time : { 1, 2, 3 })
  {
    for (const Slice & slice : Stack({ 0, 2, 4, 6 }))
    {
      slices.emplace_back(slice).time = time;
    }
  }
  const Image               series = ReadSeries(Saved(slices), Channels::ToLuminance);
  const std::vector<double> values = NumbersOf(series);
  ASSERT_EQ(series.volumes, 3);
  EXPECT_EQ(series.volumeSpacing, 1.5);
  for (std::ptrdiff_t n = 0; n < 1440; ++n)
  {
    const std::ptrdiff_t time = 1 + n / 480;
    ASSERT_NEAR(values[n],
                Ramp(series.view.indexToWorld(IndexAt({ 12, 10, 4 }, n % 480))) + 100.0 * static_cast<double>(time),
                1.01);
  }
  slices.pop_back();
  EXPECT_TRUE(ThrowsWith<InputError>("same position", [&] { ReadSeries(Saved(slices), Channels::ToLuminance); }));
}

TEST_F(DicomFolders, SlicesAreOrderedByPositionAndEachRescaled)
{
  std::vector<Slice> slices = Stack({ 0, 2, 4, 6, 8, 10 });
  slices[2].slope = 0.25;
  slices[4].slope = 2;
  const std::string path = Saved(slices);
  std::filesystem::copy(path + "/images/IM3", path + "/IM3 copy");
  const Image image = Read(path);
  ExpectRamp(image, { 12, 10, 6 });
  EXPECT_EQ(image.warning, "");
  EXPECT_LT(Distance(image.view.indexToWorld.Scales(), { 0.5, 0.8, 2 }), 1e-5);
  EXPECT_EQ(ReadImageHeader(path).view.indexToWorld.rows, image.view.indexToWorld.rows);
  ExpectRamp(Read(path + "/images/IM0"), { 12, 10, 1 });
}

TEST_F(DicomFolders, TiltGapsAndUnevenStepsAreResampledWithAWarning)
{
  const Image tilted = Read(Saved(Stack({ 0, 2, 4, 6, 8 }, 0.25)));
  ExpectRamp(tilted, { 12, 13, 5 }, 3);
  EXPECT_NE(tilted.warning.find("gantry tilt"), std::string::npos);
  const Image gapped = Read(Saved(Stack({ 0, 2, 4, 8, 10 })));
  ExpectRamp(gapped, { 12, 10, 6 });
  EXPECT_NE(gapped.warning.find("missing slices"), std::string::npos);
  ExpectRamp(Read(Saved(Stack({ 0, 1, 2, 3, 5.5, 8 }, -0.25))), { 12, 13, 9 }, 3);
}

TEST_F(DicomFolders, SeveralSeriesAreListedAndOneCanBeChosen)
{
  std::vector<Slice> slices = Stack({ 0, 2, 4, 0, 3 });
  slices[3].series = slices[4].series = 7;
  const std::string path = Saved(slices);
  EXPECT_TRUE(ThrowsWith<InputError>("@7 \"Scout\", 2 files", [&] { Read(path); }));
  EXPECT_TRUE(ThrowsWith<InputError>("matches 0 series", [&] { Read(path + "@3"); }));
  ExpectRamp(Read(path + "@7"), { 12, 10, 2 });
  ExpectRamp(Read(path + "@chest"), { 12, 10, 3 });
  ExpectRamp(Read(path + "@2.25.1"), { 12, 10, 3 });
}

TEST_F(DicomFolders, WhatIsNoVolumeIsRefusedWithItsCause)
{
  std::vector<Slice> rotated = Stack({ 0, 2, 4 });
  std::vector<Slice> resized = rotated;
  rotated[1].rotation = {};
  resized[1].rows = 6;
  for (const auto & [slices, words] : { std::pair(rotated, "orientation"),
                                        { resized, "differ in size" },
                                        { Stack({ 0, 2, 0, 2 }), "same position" },
                                        { Stack({ 0, 0.01, 0.02, 50 }), "too far apart" },
                                        { {}, "no DICOM image" } })
  {
    EXPECT_TRUE(ThrowsWith<InputError>(words, [&, slices = slices] { Read(Saved(slices)); })) << words;
  }
}

TEST_F(DicomFolders, AFileThatIsCutShortIsNamed)
{
  for (const int lost : { 1, 100, 250, 500, 600 })
  {
    const std::string path = Saved(Stack({ 0, 2, 4, 6 }));
    std::filesystem::resize_file(path + "/images/IM1", std::filesystem::file_size(path + "/images/IM1") - lost);
    EXPECT_TRUE(ThrowsWith<InputError>("IM1", [&] { Read(path); })) << lost;
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
