#include "Cells.h"

#include "Compute/Volume.h"
#include "Morphology.h"
#include "clregErrors.h"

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
  constexpr double                   nearest = 0.85; // Of the two radii together.
  std::map<Index, std::vector<Cell>> blocks;
  std::vector<Cell>                  kept;
  for (const Cell & cell : strongestFirst)
  {
    Index at{};
    std::transform(cell.centre.begin(), cell.centre.end(), at.begin(),
                   [=](double along) { return std::llround(along / (2 * largestRadius)); });
    const auto overlaps = [&cell](const Cell & other)
    {
      return std::hypot(cell.centre[0] - other.centre[0], cell.centre[1] - other.centre[1],
                        cell.centre[2] - other.centre[2]) < nearest * (cell.radius + other.radius);
    };
    bool isFree = true;
    for (int neighbour = 0; neighbour < 27 && isFree; ++neighbour)
    {
      const auto block =
        blocks.find({ at[0] + neighbour % 3 - 1, at[1] + neighbour / 3 % 3 - 1, at[2] + neighbour / 9 - 1 });
      isFree = block == blocks.end() || std::none_of(block->second.begin(), block->second.end(), overlaps);
    }
    if (isFree)
    {
      blocks[at].push_back(cell);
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

BackendReport
DetectCells(const Execution &         execution,
            const ImageView &         input,
            const DetectionSettings & settings,
            std::vector<Cell> &       cells)
{
  const bool   isRodinia = settings.gicov.isRodinia;
  const double threshold = settings.threshold.value_or(isRodinia ? 1.8 * 1.8 : 1.2);
  if (!(threshold >= 0))
  {
    throw InputError("the threshold is on the score's magnitude, so it must be 0 or more");
  }
  if (isRodinia && settings.polarity != Polarity::Any)
  {
    throw InputError("Rodinia mode's score has no sign, so it takes no polarity");
  }
  Rings     rings = RingsFor(input, settings.gicov);
  Scoring & scoring = rings.scoring;
  scoring.brightWeight = settings.polarity == Polarity::Dark ? 1 : -1;
  scoring.darkWeight = settings.polarity == Polarity::Bright ? -1 : 1;

  std::vector<Peak> peaks;
  const auto        job = [&](const Executor & executor)
  {
    ScoreMaps    maps;
    const Buffer dilated = ScoreAndDilate(executor, Fetch(executor, input), rings, maps);
    peaks = CollectPeaks(executor, rings, maps, dilated, static_cast<int>(input.region.Count()),
                         static_cast<float>(threshold));
  };
  BackendReport report = RunOnBackend(execution, WorkloadOfScores(input, rings), job);
  cells = CellsOfPlateaus(peaks, input);
  if (!isRodinia)
  {
    cells = WithoutOverlaps(cells, scoring.firstRadius + static_cast<float>(scoring.rings) * scoring.radiusStep);
  }
  return report;
}
} // namespace clreg
