#include "Oracles.h"
#include "Shapes.h"
#include "Views.h"
#include "clregCrop.h"
#include "clregErrors.h"

#include <numeric>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
constexpr std::array Samplings{ Sampling::Corners, Sampling::HalfPixel, Sampling::Snapped };

class Crops : public BackendTest
{
protected:
  std::vector<AnyImage>
  Cropped(const std::vector<ImageView> & images, const std::vector<CropBox> & boxes, const CropSettings & settings)
  {
    std::vector<AnyImage>   crops;
    std::vector<OutputView> views;
    crops.reserve(boxes.size());
    for (const AffineMap & grid : GridsOfCrops(images, boxes, settings))
    {
      crops.emplace_back(PixelType::Float32, ExtentOf(settings.size), Values(), images[0].components).grid = grid;
      views.push_back(crops.back().Out());
    }
    EXPECT_EQ(CropAndResize(execution, images, boxes, settings, views).used, GetParam());
    return crops;
  }

  Values
  One(const AnyImage & image, const CropSettings & settings, const CropBox & box = { 0, { 0, 0, 0 }, { 1, 1, 1 } })
  {
    return Cropped({ image.In() }, { box }, settings)[0].Values();
  }
};

// The pixels that output i reads along one axis, and their weights. -1 is the default value.
std::array<std::pair<int, double>, 2>
PlainTaps(double a, double b, int size, double i, double n, const CropSettings & settings)
{
  const bool isNearest = settings.interpolation == Interpolation::Nearest;
  const auto valid = [size](double index) { return index >= 0 && index < size ? static_cast<int>(index) : -1; };
  a *= size - 1;
  b *= size - 1;
  const double sign = b < a ? -1 : 1;
  if (settings.sampling == Sampling::Snapped)
  {
    const double m = std::abs(std::floor(b + 0.5) - std::floor(a + 0.5)) + 1;
    const double low = std::floor(i * m / n);
    const double share = isNearest ? 0 : i * m / n - low;
    return { { { valid(std::floor(a + 0.5) + sign * low), 1 - share },
               { low + 1 < m ? valid(std::floor(a + 0.5) + sign * (low + 1)) : -1, share } } };
  }
  const double rim = settings.sampling == Sampling::HalfPixel ? 0.5 : 0;
  double       position = rim > 0 ? a - sign / 2 + (i + 0.5) * (b - a + sign) / n
                          : n > 1 ? a + i * (b - a) / (n - 1)
                                  : (a + b) / 2;
  if (position < -rim || position > size - 1 + rim)
  {
    return { { { -1, 1 }, { -1, 0 } } };
  }
  position = std::clamp<double>(isNearest ? std::floor(position + 0.5) : position, 0, size - 1);
  const double low = std::floor(position);
  return { { { valid(low), 1 - (position - low) }, { valid(low + 1), position - low } } };
}

Values
PlainCrop(const AnyImage & image, const CropBox & box, const CropSettings & settings)
{
  const Values pixels = image.Values();
  const Extent size = ExtentOf(settings.size);
  Values       crop(CountOf(size) * image.components);
  for (std::ptrdiff_t n = 0; n < CountOf(size) * image.components; ++n)
  {
    for (int corner = 0; corner < 8; ++corner)
    {
      Index  at{};
      double weight = 1;
      for (int axis = 0; axis < 3; ++axis)
      {
        const auto [index, share] =
          PlainTaps(box.first[axis], box.second[axis], static_cast<int>(IndexOf(image.size)[axis]),
                    IndexAt(size, n / image.components)[axis], static_cast<double>(settings.size[axis]), settings)
            .at(corner >> axis & 1);
        at[axis] = index;
        weight *= share;
      }
      const std::int64_t voxel = (at[2] * image.size.y + at[1]) * image.size.x + at[0];
      crop[n] +=
        weight * (std::min({ at[0], at[1], at[2] }) < 0 ? settings.outside
                                                        : pixels[voxel * image.components + n % image.components]);
    }
  }
  return crop;
}
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(Crops);

TEST_P(Crops, EachSamplingGivesItsWorkedValues)
{
  const AnyImage row = AnyImage::Row(PixelType::UInt8, { 0, 10, 20, 30 });
  EXPECT_TRUE(AllNear(One(row, { { 7, 1, 1 } }), Values{ 0, 5, 10, 15, 20, 25, 30 }, 0));
  EXPECT_TRUE(AllNear(One(row, { { 7, 1, 1 }, Sampling::Snapped }),
                      Values{ 0, 5.714, 11.429, 17.143, 22.857, 28.571, 17.143 }, 1e-3));
  Values counting(25);
  std::iota(counting.begin(), counting.end(), 0);
  const Values crop = One({ PixelType::Float32, { 5, 5, 1 }, counting }, { { 4, 4, 1 }, Sampling::HalfPixel },
                          { 0, { 0.25, 0.25, 0 }, { 0.5, 0.5, 0 } });
  EXPECT_EQ(Values(crop.begin(), crop.begin() + 4), (Values{ 4.5, 5, 5.5, 6 }));
}

TEST_P(Crops, RoundingPushesNoSampleOutsideAndHalvesGoUp)
{
  const AnyImage ones(PixelType::Float32, { 56, 56, 1 }, Values(56 * 56, 1));
  for (const std::int64_t side : { 28, 3, 49, 100, 333 })
  {
    EXPECT_EQ(One(ones, { { side, side, 1 }, Sampling::Corners, Interpolation::Linear, -1000 }),
              Values(side * side, 1));
  }
  EXPECT_EQ(One(AnyImage::Row(PixelType::UInt8, { 0, 1 }), { { 7, 1, 1 }, Sampling::Corners, Interpolation::Nearest }),
            (Values{ 0, 0, 0, 1, 1, 1, 1 }));
}

TEST_P(Crops, DrawnBoxesOfABatchMatchThePlainLoop)
{
  for (int trial = 0; trial < 18; ++trial)
  {
    const PixelType       type = std::array{ PixelType::Float32, PixelType::Int16, PixelType::Float64 }.at(trial / 6);
    const int             channels = 1 + trial / 6 * 2;
    std::vector<AnyImage> images;
    std::vector<CropBox>  boxes;
    for (std::size_t n = 0; n < 2; ++n)
    {
      const Extent size = AnySize(trial + static_cast<int>(n));
      images.emplace_back(type, size, Noise<double>(CountOf(size) * channels, -100, 100), channels);
    }
    for (std::size_t n = 0; n < 4; ++n)
    {
      const Values corners = Noise<double>(6, -0.3, 1.3);
      boxes.push_back({ n % 2, { corners[0], corners[1], corners[2] }, { corners[3], corners[4], corners[5] } });
    }
    const CropSettings settings{ { Between(1, 70), Between(1, 36), Between(1, 3) },
                                 Samplings.at(trial % 3),
                                 trial % 2 == 0 ? Interpolation::Linear : Interpolation::Nearest,
                                 -7 };
    CLREG_GIVEN_DOUBLES({
      const auto crops = Cropped({ images[0].In(), images[1].In() }, boxes, settings);
      for (std::size_t n = 0; n < boxes.size(); ++n)
      {
        EXPECT_TRUE(AllNear(crops[n].Values(), PlainCrop(images[n % 2], boxes[n], settings), 2e-4))
          << "trial " << trial << ", box " << n;
      }
    });
  }
}

TEST_P(Crops, AFlippedCropKeepsItsPlaceInTheWorld)
{
  const Extent    size{ 20, 16, 9 };
  const AffineMap grid = Rotation(30, { 1, 2, 3 }, { 4, 5, 6 }) * AffineMap::Scaling({ 0.5, 1, 2 });
  const auto      ramp = [](const AffineMap & on, Extent extent)
  {
    Values values;
    for (std::ptrdiff_t n = 0; n < CountOf(extent); ++n)
    {
      const Vector p = on(IndexAt(extent, n));
      values.push_back(p[0] + 2 * p[1] - 3 * p[2]);
    }
    return values;
  };
  AnyImage image(PixelType::Float32, size, ramp(grid, size));
  image.grid = grid;
  for (const Sampling sampling : Samplings)
  {
    const AnyImage crop =
      Cropped({ image.In() }, { { 0, { 0.9, 0.1, 0.3 }, { 0.2, 0.8, 0.7 } } }, { { 6, 5, 1 }, sampling })[0];
    EXPECT_TRUE(AllNear(crop.Values(), ramp(crop.grid, crop.size), 1e-4)) << sampling;
    EXPECT_LT(crop.grid.Determinant(), 0);
    EXPECT_NEAR(crop.grid.Scales()[2], 2, 1e-12);
  }
}

TEST_P(Crops, BadBoxesAndSizesAreNamed)
{
  const AnyImage image(PixelType::UInt8, { 4, 4, 1 });
  const CropBox  whole{ 0, {}, { 1, 1, 0 } };
  for (const auto & [words, box] :
       std::vector<std::pair<std::string, CropBox>>{ { "box 1 is empty", {} },
                                                     { "not finite", { 0, {}, { NAN, 1, 0 } } },
                                                     { "beyond", { 0, {}, { 1e9, 1, 0 } } },
                                                     { "not given", { 1, {}, { 1, 1, 0 } } } })
  {
    EXPECT_TRUE(ThrowsWith<InputError>(words, [&, &bad = box] { Cropped({ image.In() }, { whole, bad }, {}); }));
  }
  EXPECT_TRUE(ThrowsWith<InputError>("output size", [&] { One(image, { { 0, 4, 1 } }); }));
  EXPECT_TRUE(ThrowsWith<InputError>("values in all", [&] { One(image, { { 60000, 60000, 1 } }); }));
  EXPECT_TRUE(ThrowsWith<InputError>("no boxes", [&] { Cropped({ image.In() }, {}, {}); }));
}
} // namespace clreg::testing::CLREG_THIS_FILE
