#include "Dicom/SliceStack.h"

#include "Compute/Pixels.h"
#include "Compute/Text.h"
#include "clregErrors.h"
#include "clregPixelValue.h"

#include <cmath>
#include <numeric>
#include <optional>

namespace clreg
{
namespace
{
constexpr double AxisTolerance = 1e-3;  // Of a direction cosine or a relative spacing.
constexpr double PlaceTolerance = 0.05; // In voxels. Scanners round positions to as few as two decimals.
constexpr double MostGrowth = 16;

// A type that holds both.
PixelType
Widened(PixelType a, PixelType b)
{
  if (a == b)
  {
    return a;
  }
  const bool areNarrow = std::max(a, b) <= PixelType::Int16;
  return areNarrow ? PixelType::Int32 : PixelType::Float64;
}

// Nothing beyond half a pixel from the slice.
template <typename TPixel>
std::optional<double>
SampleSlice(const TPixel * slice, const Index & size, double x, double y)
{
  const auto width = static_cast<double>(size[0]);
  const auto height = static_cast<double>(size[1]);
  if (x < -0.5 || y < -0.5 || x > width - 0.5 || y > height - 0.5)
  {
    return {};
  }
  const auto at = [&](double column, double row)
  {
    return static_cast<double>(
      slice[static_cast<std::int64_t>(std::clamp(row, 0.0, height - 1) * width + std::clamp(column, 0.0, width - 1))]);
  };
  const double left = std::floor(x);
  const double top = std::floor(y);
  const auto   along = [&](double row) { return at(left, row) + (x - left) * (at(left + 1, row) - at(left, row)); };
  return along(top) + (y - top) * (along(top + 1) - along(top));
}

void
CheckAlike(const std::vector<Image> & slices)
{
  const OutputView & first = slices.front().view;
  const AffineMap    toFirst = first.indexToWorld.Inverse();
  for (const Image & slice : slices)
  {
    if (slice.view.region.size[2] != 1)
    {
      throw InputError("is no volume: it has several files, and some hold several frames");
    }
    if (slice.view.region.size != first.region.size)
    {
      throw InputError("is no volume: its slices differ in size, " + SizeText(first.region.size) + " and " +
                       SizeText(slice.view.region.size));
    }
    const AffineMap relative = toFirst * slice.view.indexToWorld;
    for (int entry = 0; entry < 6; ++entry)
    {
      if (std::abs(relative.rows[entry / 2][entry % 2] - (entry / 2 == entry % 2 ? 1 : 0)) > AxisTolerance)
      {
        throw InputError("is no volume: its slices differ in orientation or pixel spacing, as a localiser's do");
      }
    }
  }
}
} // namespace

SliceStack::SliceStack(std::vector<Image> slices)
  : m_Header(slices.front())
  , m_Order(slices.size())
{
  CheckAlike(slices);
  const AffineMap toFirst = m_Header.view.indexToWorld.Inverse();
  const auto      heightOf = [&](std::size_t n) { return toFirst(slices[n].view.indexToWorld({}))[2]; };
  std::iota(m_Order.begin(), m_Order.end(), 0);
  std::sort(m_Order.begin(), m_Order.end(), [&](std::size_t a, std::size_t b) { return heightOf(a) < heightOf(b); });

  AffineMap & grid = m_Header.view.indexToWorld;
  grid = slices[m_Order.front()].view.indexToWorld;
  for (const std::size_t n : m_Order)
  {
    m_Header.view.type = Widened(m_Header.view.type, slices[n].view.type);
    m_Corners.push_back(grid.Inverse()(slices[n].view.indexToWorld({})));
    if (m_Corners.size() > 1 && (m_Corners.back()[2] - m_Corners.end()[-2][2]) * grid.Scales()[2] < CoincidentWithin)
    {
      throw InputError("is no volume: several slices have the same position, as in a series of times or echoes");
    }
  }
  m_Header.view.region.size[2] = static_cast<std::int64_t>(slices.size());
  m_StackSize = m_Header.view.region.size;
  if (slices.size() > 1)
  {
    ChooseGrid();
  }
}

// The grid has the slices' axes and their normal, and is wide enough for them all.
void
SliceStack::ChooseGrid()
{
  const double        height = m_Corners.back()[2];
  const double        meanStep = height / static_cast<double>(m_Corners.size() - 1);
  std::vector<double> steps;
  Vector              low{};
  Vector              high{};
  bool                isEven = true;
  for (std::size_t n = 1; n < m_Corners.size(); ++n)
  {
    steps.push_back(m_Corners[n][2] - m_Corners[n - 1][2]);
    isEven = isEven && std::abs(m_Corners[n][2] / meanStep - static_cast<double>(n)) <= PlaceTolerance;
    for (int axis = 0; axis < 2; ++axis)
    {
      low[axis] = std::min(low[axis], std::floor(m_Corners[n][axis] + PlaceTolerance));
      high[axis] = std::max(high[axis], std::ceil(m_Corners[n][axis] - PlaceTolerance));
    }
  }
  std::sort(steps.begin(), steps.end());
  const bool   isTilted = low != high;
  const double stepCount = std::round(height / (isEven ? meanStep : steps[(steps.size() - 1) / 2]));
  const Vector size{ static_cast<double>(m_StackSize[0]) + high[0] - low[0],
                     static_cast<double>(m_StackSize[1]) + high[1] - low[1], stepCount + 1 };
  if (size[0] * size[1] * size[2] > MostGrowth * static_cast<double>(m_Header.view.region.Count()))
  {
    throw InputError("is no volume: its slices lie too far apart to fill one");
  }
  const AffineMap gridToFirst = AffineMap::Translation(low) * AffineMap::Scaling({ 1, 1, height / stepCount });
  m_Header.view.indexToWorld = m_Header.view.indexToWorld * gridToFirst;
  std::copy(size.begin(), size.end(), m_Header.view.region.size.begin());
  std::transform(m_Corners.begin(), m_Corners.end(), m_Corners.begin(), gridToFirst.Inverse());
  m_IsRegular = isEven && !isTilted;
  if (!m_IsRegular)
  {
    m_Header.AddWarning(std::string("has ") + (isTilted ? "gantry tilt" : "") + (isTilted && !isEven ? " and " : "") +
                        (isEven ? "" : "uneven steps or missing slices") +
                        ", so it was interpolated linearly onto a regular grid of " +
                        SizeText(m_Header.view.region.size));
  }
}

Image
SliceStack::Assemble(int threads, const std::function<Image(std::size_t)> & read) const
{
  Image header = m_Header;
  header.view.region.size = m_StackSize;
  const Image stacked = header.Blank(header.view.type);
  const auto  readSlices = OneByOne(
    [&](std::ptrdiff_t z)
    {
      const Image slice = read(m_Order[z]);
      CopyComponent(Executor(nullptr, 1), { slice.pixels, slice.view.type, { { 0, 0, z }, slice.view.region.size } }, 0,
                     { stacked.pixels, stacked.view.type, { {}, m_StackSize } }, 0);
    });
  ParallelFor(threads, m_StackSize[2], 1, readSlices);
  return m_IsRegular ? stacked : Regridded(stacked, threads);
}

Image
SliceStack::Regridded(const Image & stacked, int threads) const
{
  Image       volume = m_Header.Blank(m_Header.view.type);
  const Index size = volume.view.region.size;
  const auto  fill = [&](auto pixel)
  {
    using Pixel = decltype(pixel);
    const auto * slices = HostData<Pixel>(stacked.pixels);
    const auto   lowest = static_cast<double>(*std::min_element(slices, slices + stacked.view.region.Count()));
    const auto   sample = [&](std::size_t slice, std::int64_t x, std::int64_t y)
    {
      return SampleSlice(slices + slice * m_StackSize[0] * m_StackSize[1], m_StackSize,
                         static_cast<double>(x) - m_Corners[slice][0], static_cast<double>(y) - m_Corners[slice][1]);
    };
    const auto fillRows = OneByOne(
      [&](std::ptrdiff_t row)
      {
        const auto        z = std::floor(static_cast<double>(row) / static_cast<double>(size[1]));
        const std::size_t upper = std::partition_point(m_Corners.begin() + 1, m_Corners.end() - 1,
                                                       [z](const Vector & corner) { return corner[2] < z; }) -
                                  m_Corners.begin();
        const double share = (z - m_Corners[upper - 1][2]) / (m_Corners[upper][2] - m_Corners[upper - 1][2]);
        for (std::int64_t x = 0; x < size[0]; ++x)
        {
          const std::optional<double> below = sample(upper - 1, x, row % size[1]);
          const std::optional<double> above = sample(upper, x, row % size[1]);
          const double                value =
            below && above ? *below + share * (*above - *below) : (share < 0.5 ? below : above).value_or(lowest);
          HostData<Pixel>(volume.pixels)[row * size[0] + x] =
            Saturate<Pixel>(std::is_integral_v<Pixel> ? std::rint(value) : value);
        }
      });
    ParallelFor(threads, size[1] * size[2], 16, fillRows);
  };
  VisitPixelType(volume.view.type, fill);
  return volume;
}
} // namespace clreg
