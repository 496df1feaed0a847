#include "Cells.h"

#include "Compute/Volume.h"
#include "Detection/PointGrid.h"
#include "Morphology.h"

#include <map>

namespace clreg
{
namespace
{
std::vector<Peak>
CollectPeaks(const Executor &  executor,
             const Rings &     rings,
             const ScoreMaps & maps,
             const Buffer &    dilated,
             int               count,
             float             threshold)
{
  std::vector<Peak> peaks;
  if (!executor.OnDevice())
  {
    const float * strengths = HostData(maps.strengths);
    for (int n = 0; n < count; ++n)
    {
      if (strengths[n] > threshold && strengths[n] == HostData(dilated)[n])
      {
        peaks.push_back({ n, HostData(maps.scores)[n], HostData(maps.radii)[n] });
      }
    }
    return peaks;
  }
  for (int capacity = 1024;;)
  {
    const Buffer counter = executor.Zeros<int>(1);
    const Buffer kept = executor.Allocate<Peak>(capacity);
    executor.Launch(GICOVKernel("CollectPeaks", rings), OverItems(count), maps.strengths, dilated, maps.scores,
                    maps.radii, count, threshold, counter, kept, capacity);
    const int found = executor.Download<int>(counter, 1)[0];
    if (found <= capacity)
    {
      return found > 0 ? executor.Download<Peak>(kept, found) : peaks;
    }
    capacity = found;
  }
}

// Peaks that touch are a plateau, whose cell lies at their mean.
std::vector<Cell>
CellsOfPlateaus(const std::vector<Peak> & peaks, const ImageView & grid)
{
  const Extent          size = ExtentOf(grid.region.size);
  const AffineMap       toWorld = grid.BufferToWorld();
  std::map<Index, Peak> left;
  for (const Peak & peak : peaks)
  {
    left.emplace(Index{ peak.voxel % size.x, peak.voxel / size.x % size.y, peak.voxel / size.x / size.y }, peak);
  }
  std::vector<Cell> cells;
  while (!left.empty())
  {
    const Peak         first = left.begin()->second;
    std::vector<Index> plateau{ left.extract(left.begin()).key() };
    Vector             sum{};
    for (std::size_t n = 0; n < plateau.size(); ++n)
    {
      const Index at = plateau[n];
      std::transform(sum.begin(), sum.end(), at.begin(), sum.begin(),
                     [](double total, std::int64_t index) { return total + static_cast<double>(index); });
      for (int neighbour = 0; neighbour < 27; ++neighbour)
      {
        if (const Index next{ at[0] + neighbour % 3 - 1, at[1] + neighbour / 3 % 3 - 1, at[2] + neighbour / 9 - 1 };
            left.erase(next) > 0)
        {
          plateau.push_back(next);
        }
      }
    }
    const auto count = static_cast<double>(plateau.size());
    cells.push_back({ toWorld({ sum[0] / count, sum[1] / count, sum[2] / count }), first.radius, first.score });
  }
  std::stable_sort(cells.begin(), cells.end(),
                   [](const Cell & a, const Cell & b) { return std::abs(a.score) > std::abs(b.score); });
  return cells;
}

// Cells do not overlap, so a weaker circle that lies well into another is the other end of the same one.
std::vector<Cell>
WithoutOverlaps(const std::vector<Cell> & strongestFirst, double largestRadius)
{
  constexpr double  nearest = 0.9; // Of the two radii together.
  PointGrid         places(2 * largestRadius);
  std::vector<Cell> kept;
  for (const Cell & cell : strongestFirst)
  {
    bool isFree = true;
    places.ForEachNear(cell.centre, [&](int n, double distance)
                       { isFree = isFree && distance >= nearest * (cell.radius + kept[n].radius); });
    if (isFree)
    {
      places.Add(cell.centre);
      kept.push_back(cell);
    }
  }
  return kept;
}
} // namespace

std::ostream &
operator<<(std::ostream & stream, Polarity polarity)
{
  return stream << std::array{ "any", "bright", "dark" }.at(static_cast<std::size_t>(polarity));
}

Buffer
ScoreAndDilate(const Executor & executor, const PixelBuffer & input, const Rings & rings, ScoreMaps & maps)
{
  const std::size_t count = input.region.Count();
  maps = { executor.Allocate(count), executor.Allocate(count), executor.Allocate(count) };
  Score(executor, input, rings, maps);
  const PixelBuffer dilated = AllocatePixels(executor, PixelType::Float32, input.region);
  ApplyElement(executor, { maps.strengths, PixelType::Float32, input.region }, dilated,
               { Element::Ball(1.5 * rings.smallestRadius, rings.spacing), false, PixelValue::Of(0.0F) });
  return dilated.pixels;
}

double
UsualThreshold(Backdrop backdrop)
{
  return backdrop == Backdrop::Plain ? 1.6 : 1.7;
}

std::vector<Cell>
FindCells(const Executor &    executor,
          const PixelBuffer & pixels,
          const ImageView &   grid,
          Rings               rings,
          Polarity            polarity,
          double              threshold)
{
  Scoring & scoring = rings.scoring;
  scoring.brightWeight = polarity == Polarity::Dark ? 1 : -1;
  scoring.darkWeight = polarity == Polarity::Bright ? -1 : 1;
  ScoreMaps               maps;
  const Buffer            dilated = ScoreAndDilate(executor, pixels, rings, maps);
  const std::vector<Cell> cells = CellsOfPlateaus(
    CollectPeaks(executor, rings, maps, dilated, static_cast<int>(grid.region.Count()), static_cast<float>(threshold)),
    grid);
  const bool isRodinia = scoring.squares != 0;
  return isRodinia
           ? cells
           : WithoutOverlaps(cells, scoring.firstRadius + static_cast<float>(scoring.rings) * scoring.radiusStep);
}
} // namespace clreg
