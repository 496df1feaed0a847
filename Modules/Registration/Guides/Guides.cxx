#include "Guides/Guides.h"

#include "Compute/Pixels.h"
#include "Compute/Text.h"
#include "Intensity/Pointwise.h"
#include "Resample/Pyramid.h"
#include "Structures/Combinations.h"
#include "Structures/Pairing.h"
#include "Structures/Runs.h"

#include <bitset>
#include <numeric>
#include <set>

namespace clreg
{
namespace
{
constexpr unsigned int SharedLabelPlanes = 12;

// A few labels get a plane each. More share planes, with as few for each label as will do. Further planes are for
// structures that overlap too many others.
std::vector<std::uint64_t>
LabelCodes()
{
  std::vector<std::uint64_t> codes(MostLabels);
  std::iota(codes.begin(), codes.end(), 1);
  const auto planesOf = [](std::uint64_t code) { return std::bitset<SharedLabelPlanes>(code).count(); };
  std::stable_sort(codes.begin(), codes.end(), [&](auto a, auto b) { return planesOf(a) < planesOf(b); });
  for (unsigned int plane = SharedLabelPlanes; plane < 64; ++plane)
  {
    codes.push_back(std::uint64_t{ 1 } << plane);
  }
  return codes;
}

// Structures that overlap in either image share no plane, so that each counts in full.
std::vector<std::uint64_t>
CodesOfPairs(const Sides<const Structures *> & maps, const std::vector<Sides<std::size_t>> & pairs)
{
  std::vector<std::set<std::size_t>> overlapping(pairs.size());
  for (const int side : { 0, 1 })
  {
    Structures paired{ {}, maps[side]->size };
    std::transform(pairs.begin(), pairs.end(), std::back_inserter(paired.all),
                   [&](const Sides<std::size_t> & places) { return maps[side]->all[places[side]]; });
    const Combinations combinations(paired);
    for (const std::vector<std::size_t> & members : combinations.members)
    {
      std::for_each(members.begin(), members.end(),
                    [&](std::size_t n) { overlapping[n].insert(members.begin(), members.end()); });
    }
  }
  std::vector<std::uint64_t> unused = LabelCodes();
  std::vector<std::uint64_t> codes(pairs.size());
  for (std::size_t n = 0; n < pairs.size(); ++n)
  {
    const std::uint64_t taken =
      std::accumulate(overlapping[n].begin(), overlapping[n].end(), std::uint64_t{},
                      [&](std::uint64_t sum, std::size_t other) { return sum | codes[other]; });
    const auto free =
      std::find_if(unused.begin(), unused.end(), [=](std::uint64_t code) { return (code & taken) == 0; });
    if (free == unused.end())
    {
      throw InputError(maps[0]->name + " and " + maps[1]->name + " have too many structures that overlap each other");
    }
    codes[n] = *free;
    unused.erase(free);
  }
  return codes;
}

Vector
CentroidOf(const Runs & runs, const Structures & grid)
{
  const auto voxels = static_cast<double>(VoxelsIn(runs));
  Vector     mean{};
  for (const VoxelRun & run : runs)
  {
    const Index at = IndexOfOffset(run.first, grid.size);
    const auto  length = static_cast<double>(run.end - run.first);
    for (int axis = 0; axis < 3; ++axis)
    {
      mean[axis] += (static_cast<double>(at[axis]) + (axis == 0 ? (length - 1) / 2 : 0)) * length / voxels;
    }
  }
  return grid.indexToWorld(mean);
}

// On the levels of `like`, so that one field and one set of samples serve both.
PreparedImage
OnLevelsOf(const Executor & executor, const RegistrationImage & input, const PreparedImage & like, bool heedsMask)
{
  const FieldOfView   whole;
  const PreparedImage own(executor, input, &like, {}, {}, 1, true, &whole);
  PreparedImage       placed = like;
  placed.range = own.range;
  placed.isConstant = own.isConstant;
  for (auto & [shrink, level] : placed.levels)
  {
    const ImageLevel & source = own.At(std::min(shrink, own.coarsestShrink));
    Volume             covered{ source.mask, source.image.size, source.image.indexToWorld };
    if (!covered.values)
    {
      covered.values = executor.Allocate(CountOf(covered.size));
      ChangeValues(executor, source.image, { CLREG_IS_FINITE }, {}, covered.values);
    }
    covered = OntoGrid(executor, covered, level.image, Interpolation::Nearest);
    ChangeValues(executor, covered, { CLREG_NON_ZERO }, heedsMask ? level.mask : Buffer(), covered.values);
    level = { OntoGrid(executor, source.image, level.image, Interpolation::Linear), covered.values };
  }
  return placed;
}

PreparedImage
ChannelOn(const Executor & executor, RegistrationImage input, int component, const PreparedImage & like)
{
  const Executor    host = executor.OnHost();
  const PixelBuffer values =
    ComponentOf(host, Fetch(host, input.image), component, input.image.type, input.image.region);
  input.image = { values.pixels.get(), values.type, input.image.region, input.image.indexToWorld };
  return OnLevelsOf(executor, input, like, true);
}
} // namespace

Guides
Guides::Swapped() const
{
  Guides swapped{ channels, labelPlanes, { landmarks[1], landmarks[0] }, {}, {} };
  for (auto * pairs : { &swapped.channels, &swapped.labelPlanes })
  {
    for (Sides<PreparedImage> & pair : *pairs)
    {
      std::swap(pair[0], pair[1]);
    }
  }
  return swapped;
}

GuideSource::GuideSource(const Guidance & guidance, std::vector<std::string> & warnings)
  : guidance(guidance)
  , anchors{ guidance.fixedPoints, guidance.movingPoints }
{
  for (const Channel & channel : guidance.channels)
  {
    const int colours = std::min(channel.fixed.image.components, 3); // A fourth is transparency.
    for (int component = 0; component < colours; ++component)
    {
      channels.push_back({ &channel, component, channel.weight / colours });
    }
  }
  if (guidance.fixedLabels && guidance.movingLabels)
  {
    MatchLabels({ &*guidance.fixedLabels, &*guidance.movingLabels }, warnings);
  }
  if (guidance.rigidMask)
  {
    rigidRegions = RigidRegionsOf({ guidance.rigidMask->image, guidance.rigidMask->name });
    if (rigidRegions.empty())
    {
      throw InputError(guidance.rigidMask->name + " is empty, so it keeps nothing rigid");
    }
  }
}

void
GuideSource::MatchLabels(const Sides<const Structures *> & maps, std::vector<std::string> & warnings)
{
  const Pairing     pairing(*maps[0], *maps[1]);
  const std::string both = maps[0]->name + " and " + maps[1]->name;
  if (pairing.places.empty())
  {
    throw InputError(both + " have no label in common");
  }
  if (!pairing.Unpaired().empty())
  {
    warnings.push_back(both + " do not share these labels, which guide nothing: " + pairing.Unpaired());
  }
  m_Labels = maps;
  m_Pairs = pairing.places;
  m_Codes = CodesOfPairs(maps, m_Pairs);
  for (const Sides<std::size_t> & places : m_Pairs)
  {
    for (const int side : { 0, 1 })
    {
      anchors[side].push_back(CentroidOf(maps[side]->all[places[side]].runs, *maps[side]));
    }
    labelledRoom +=
      static_cast<double>(VoxelsIn(maps[0]->all[places[0]].runs)) * std::abs(maps[0]->indexToWorld.Determinant());
  }
}

Guides
GuideSource::On(const Executor & executor, const PreparedImage & fixed, const PreparedImage & moving) const
{
  Guides guides{ {}, {}, { guidance.fixedPoints, guidance.movingPoints }, rigidRegions, guidance.axis };
  for (const auto & [channel, component, weight] : channels)
  {
    guides.channels.push_back({ ChannelOn(executor, channel->fixed, component, fixed),
                                ChannelOn(executor, channel->moving, component, moving) });
  }
  const std::uint64_t used = std::accumulate(m_Codes.begin(), m_Codes.end(), std::uint64_t{}, std::bit_or());
  for (std::uint64_t bit = 1; bit != 0 && bit <= used; bit *= 2)
  {
    const auto planeOn = [&](int side, const PreparedImage & like)
    {
      const Structures &        labels = *m_Labels[side];
      const Region              grid{ {}, labels.size };
      std::vector<std::uint8_t> marks(grid.Count());
      for (std::size_t n = 0; n < m_Pairs.size(); ++n)
      {
        (m_Codes[n] & bit) != 0 ? FillRuns<std::uint8_t>(labels.all[m_Pairs[n][side]].runs, 1, marks.data()) : void();
      }
      const ImageView view{ marks.data(), PixelType::UInt8, grid, labels.indexToWorld };
      PreparedImage   plane = OnLevelsOf(executor, { view, {}, "the labels", {} }, like, false);
      executor.Finish(); // Before the marks go.
      return plane;
    };
    guides.labelPlanes.push_back({ planeOn(0, fixed), planeOn(1, moving) });
  }
  return guides;
}
} // namespace clreg
