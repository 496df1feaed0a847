#include "Structures/Slicing.h"

#include "Compute/BackendChoice.h"
#include "Compute/Text.h"
#include "Compute/Volume.h"
#include "Structures/Outlines.h"
#include "Transform/MapGrid.h"

namespace clreg
{
namespace
{
constexpr int    TileWidth = 8;             // In pixels.
constexpr double MostSamplesToAPixel = 16;  // Along an axis.
constexpr double MostSamplesInASlice = 1e6; // Of one solid, unless it has more pixels.

/** Where a chain takes a slice: exactly at its pixels' centres, and linearly between and beyond them. */
class MappedSlice
{
public:
  MappedSlice(std::vector<float> planes, Extent size)
    : m_Planes(std::move(planes))
    , m_Size(size)
  {
    for (int top = 0; top < size.y; top += TileWidth)
    {
      for (int left = 0; left < size.x; left += TileWidth)
      {
        Tile &  tile = m_Tiles.emplace_back(Tile{ left, top });
        Contour corners;
        for (int y = top - 1; y <= top + TileWidth; ++y)
        {
          for (int x = left - 1; x <= left + TileWidth; ++x)
          {
            corners.push_back(x >= 0 && y >= 0 && x < size.x && y < size.y ? AtPixel(x, y) : At(x, y));
          }
        }
        WidenBox(corners, tile.low, tile.high);
      }
    }
  }

  Vector
  At(double x, double y) const
  {
    const int  left = std::clamp(static_cast<int>(x), 0, std::max(m_Size.x - 2, 0));
    const int  top = std::clamp(static_cast<int>(y), 0, std::max(m_Size.y - 2, 0));
    const int  right = std::min(left + 1, m_Size.x - 1);
    const int  bottom = std::min(top + 1, m_Size.y - 1);
    const auto between = [](const Vector & a, const Vector & b, double share) -> Vector {
      return { a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2]) };
    };
    return between(between(AtPixel(left, top), AtPixel(right, top), x - left),
                   between(AtPixel(left, bottom), AtPixel(right, bottom), x - left), y - top);
  }

  /** The pixels that may land in the solid. It has none if they all miss its box. */
  Region
  Reaching(const Solid & solid) const
  {
    Index low{ m_Size.x, m_Size.y, 0 };
    Index end{ 0, 0, 1 };
    for (const Tile & tile : m_Tiles)
    {
      const auto meets = [&](int axis)
      { return tile.low[axis] <= solid.high[axis] && solid.low[axis] - 0.01 <= tile.high[axis]; };
      if (meets(2) && meets(0) && meets(1))
      {
        low = { std::min<std::int64_t>(low[0], tile.left), std::min<std::int64_t>(low[1], tile.top), 0 };
        end = { std::max<std::int64_t>(end[0], std::min(tile.left + TileWidth, m_Size.x)),
                std::max<std::int64_t>(end[1], std::min(tile.top + TileWidth, m_Size.y)), 1 };
      }
    }
    return { low, { std::max<std::int64_t>(end[0] - low[0], 0), std::max<std::int64_t>(end[1] - low[1], 0), 1 } };
  }

private:
  struct Tile
  {
    int    left, top;
    Vector low{ HUGE_VAL, HUGE_VAL, HUGE_VAL };
    Vector high{ -HUGE_VAL, -HUGE_VAL, -HUGE_VAL };
  };

  Vector
  AtPixel(int x, int y) const
  {
    const std::ptrdiff_t n = std::ptrdiff_t{ y } * m_Size.x + x;
    return { m_Planes[n], m_Planes[n + CountOf(m_Size)], m_Planes[n + 2 * CountOf(m_Size)] };
  }

  std::vector<float> m_Planes;
  Extent             m_Size;
  std::vector<Tile>  m_Tiles;
};

// In the slice's pixels, of which the larger side is `pixel` millimetres. Samples tile the box, where an outline ends.
std::vector<Contour>
OutlinesIn(const Executor & host, const Solid & solid, const MappedSlice & slice, const Region & box, double pixel)
{
  const double affordable = std::sqrt(MostSamplesInASlice / static_cast<double>(box.Count()));
  const int    fine =
    std::max(static_cast<int>(std::min({ std::ceil(pixel / solid.detail), affordable, MostSamplesToAPixel })), 1);
  const auto      firstOf = [&](int axis) { return static_cast<double>(box.start[axis]) - 0.5 + 0.5 / fine; };
  const AffineMap toPixels =
    AffineMap::Translation({ firstOf(0), firstOf(1), 0 }) * AffineMap::Scaling({ 1.0 / fine, 1.0 / fine, 1 });
  SampledRegion region{ static_cast<int>(box.size[0]) * fine, static_cast<int>(box.size[1]) * fine };
  region.contains = [&, left = firstOf(0), top = firstOf(1)](double x, double y)
  {
    return x > -0.5 && y > -0.5 && x < region.width - 0.5 && y < region.height - 0.5 &&
           solid.Contains(slice.At(left + x / fine, top + y / fine));
  };
  region.samples.resize(static_cast<std::size_t>(region.width) * region.height);
  const auto sampleRow = [&](std::ptrdiff_t y)
  {
    for (int x = 0; x < region.width; ++x)
    {
      region.samples[y * region.width + x] = region.contains(x, static_cast<double>(y)) ? 1 : 0;
    }
  };
  host.ParallelForRows({ region.width, region.height, 1 }, OneByOne(sampleRow));
  std::vector<Contour> outlines = OutlinesOf(region);
  for (Contour & outline : outlines)
  {
    std::transform(outline.begin(), outline.end(), outline.begin(), toPixels);
  }
  return outlines;
}
} // namespace

void
SliceSolids(const Execution &              execution,
            const std::vector<Solid> &     solids,
            const Chain &                  chain,
            const std::vector<AffineMap> & slices,
            const Index &                  size,
            const OutlineVisitor &         visit)
{
  const Extent extent = ExtentOf(Index{ size[0], size[1], 1 });
  Workload     workload;
  workload.coreSeconds = CoreSecondsPerVoxel(chain, slices[0]) * static_cast<double>(CountOf(extent) * slices.size());
  workload.transferBytes = 12 * static_cast<double>(CountOf(extent) * slices.size());
  workload.details = std::to_string(solids.size()) + " structures onto " + SizeText(size);
  std::size_t done = 0; // The CPU goes on from where a device failed.
  const auto  sliceAll = [&](const Executor & executor)
  {
    const PackedChain packed = Pack<float>(executor, chain);
    const Buffer      places = executor.Allocate(3 * CountOf(extent));
    for (; done < slices.size(); ++done)
    {
      MapGrid(executor, Compile<float>(packed, slices[done], {}), extent, places);
      const MappedSlice slice(executor.Download(places, 3 * CountOf(extent)), extent);
      const Vector      spacing = slices[done].Scales();
      executor.Finish();
      for (std::size_t n = 0; n < solids.size(); ++n)
      {
        if (const Region box = slice.Reaching(solids[n]); box.Count() > 0)
        {
          visit(n, done, OutlinesIn(executor.OnHost(), solids[n], slice, box, std::max(spacing[0], spacing[1])));
        }
      }
    }
  };
  RunOnBackend(execution, workload, sliceAll);
}
} // namespace clreg
