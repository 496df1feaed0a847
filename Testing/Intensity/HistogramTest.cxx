#include "Views.h"
#include "clregHistogram.h"

#include <numeric>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Counts = std::vector<std::uint32_t>;

class Histograms : public BackendTest
{
protected:
  Counts
  Count(const std::vector<ImageView> & images, const std::vector<BinEdges> & axes, const Mask & mask = {})
  {
    Counts     counts;
    const auto use = [&](const Census & census)
    {
      counts = census.Count(axes);
      spread = census.SpreadOf(0);
    };
    EXPECT_EQ(TakeCensus(execution, images, mask, images[0].region, use).used, GetParam());
    return counts;
  }

  Spread spread;
};

// -1 for none.
std::ptrdiff_t
PlainBin(double value, const BinEdges & edges)
{
  return value <= edges.top
           ? std::upper_bound(edges.starts.begin(), edges.starts.end(), value) - edges.starts.begin() - 1
           : -1;
}
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(Histograms);

TEST_P(Histograms, PixelsOnAndBesideAnyEdgesFallAsInThePlainLoop)
{
  for (int trial = 0; trial < 40; ++trial)
  {
    const PixelType type = AllPixelTypes.at(trial % 10);
    const double    centre = BytesOf(type) > 2 && trial % 3 == 0 ? std::ldexp(1, Between(20, 60)) : 0;
    const double    reach = centre / 1e7 + Uniform(3, 300);
    BinEdges        edges = BinEdges::Even(centre - reach, centre + reach, trial % 4 == 3 ? 5000 : Between(1, 300));
    if (trial % 7 == 0)
    {
      edges.starts = Noise<double>(edges.starts.size(), centre - reach, centre + reach);
      std::sort(edges.starts.begin(), edges.starts.end());
    }
    const Extent size = AnySize(trial);
    Values       values = Noise<double>(CountOf(size), centre - 1.1 * reach, centre + 1.1 * reach);
    for (std::size_t n = 0; n < values.size(); n += 2)
    {
      values[n] =
        edges.starts[n % edges.starts.size()] * (1 + Between(-1, 1) * (type == PixelType::Float32 ? 6e-8 : 2e-16));
    }
    values[0] = trial % 2 == 0 ? NAN : HUGE_VAL;
    const AnyImage image(type, size, values);
    const AnyImage mask(PixelType::Int16, size, Noise<double>(values.size(), trial < 30 ? 1 : -4, 4));
    values = image.Values();

    Counts       expected(edges.starts.size());
    Values       counted;
    const Values includes = mask.Values();
    for (std::size_t n = 0; n < values.size(); ++n)
    {
      if (std::isfinite(values[n]) && includes[n] != 0)
      {
        counted.push_back(values[n]);
        if (const std::ptrdiff_t bin = PlainBin(values[n], edges); bin >= 0)
        {
          ++expected[bin];
        }
      }
    }
    SCOPED_TRACE(trial);
    const bool sumsDoubles = !LacksDoubles();
    if (type == PixelType::Float64 && !sumsDoubles)
    {
      NoteSkippedDoubles();
      continue;
    }
    EXPECT_TRUE(AllNear(Count({ image.In() }, { edges }, trial < 30 ? Mask() : mask.In()), expected, 0));
    EXPECT_EQ(spread.count, counted.size());
    EXPECT_EQ(spread.low, *std::min_element(counted.begin(), counted.end()));
    EXPECT_EQ(spread.high, *std::max_element(counted.begin(), counted.end()));
    EXPECT_NEAR(spread.mean, std::accumulate(counted.begin(), counted.end(), 0.0) / static_cast<double>(counted.size()),
                (sumsDoubles ? 1e-11 : 1e-6) * (std::abs(spread.low) + std::abs(spread.high)));
  }
}

TEST_P(Histograms, CountsAreExactPastWhatAFloatHolds)
{
  const std::vector<std::uint8_t> sevens(std::size_t{ 4097 } * 4097, 7);
  EXPECT_EQ(Count({ { sevens.data(), PixelType::UInt8, { {}, { 4097, 4097, 1 } }, {} } }, { BinEdges::Even(0, 10, 2) }),
            (Counts{ 0, 16785409 }));
}

TEST_P(Histograms, ARangeBeyondTheTypeCountsNothing)
{
  const AnyImage image = AnyImage::Row(PixelType::UInt8, { 0, 255 });
  EXPECT_EQ(Count({ image.In() }, { BinEdges::Even(300, 400, 2) }), (Counts{ 0, 0 }));
  EXPECT_EQ(Count({ image.In() }, { BinEdges::Even(-9, -1, 2) }), (Counts{ 0, 0 }));
}

TEST_P(Histograms, AJointOneOfTwoTypesMatchesThePlainLoop)
{
  for (const std::size_t bins : { 9, 130 })
  {
    const Extent                size{ 41, 23, 5 };
    const AnyImage              a(PixelType::Int16, size, Noise<double>(CountOf(size), -10, 110));
    const AnyImage              b(PixelType::Float32, size, Noise<double>(CountOf(size), -0.1, 1.1));
    const std::vector<BinEdges> axes{ BinEdges::Even(0, 100, bins), BinEdges::Even(0, 1, 50) };
    Counts                      expected(bins * 50);
    const std::array            values{ a.Values(), b.Values() };
    for (std::ptrdiff_t n = 0; n < CountOf(size); ++n)
    {
      if (const auto x = PlainBin(values[0][n], axes[0]), y = PlainBin(values[1][n], axes[1]); x >= 0 && y >= 0)
      {
        ++expected[x + y * bins];
      }
    }
    EXPECT_EQ(Count({ a.In(), b.In() }, axes), expected);
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
