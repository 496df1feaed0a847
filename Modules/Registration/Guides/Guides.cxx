#include "Guides/Guides.h"

#include "Compute/Pixels.h"
#include "Compute/Text.h"
#include "Intensity/Pointwise.h"
#include "Resample/Pyramid.h"

#include <bitset>
#include <numeric>

namespace clreg
{
namespace
{
constexpr unsigned int MostLabelPlanes = 12;

// A few labels get a plane each. More share planes, with as few for each label as will do.
std::vector<std::uint16_t>
LabelCodes()
{
  std::vector<std::uint16_t> codes(MostLabels);
  std::iota(codes.begin(), codes.end(), 1);
  const auto planesOf = [](std::uint16_t code) { return std::bitset<MostLabelPlanes>(code).count(); };
  std::stable_sort(codes.begin(), codes.end(), [&](auto a, auto b) { return planesOf(a) < planesOf(b); });
  return codes;
}

Points
CentroidsOf(const Labels & labels)
{
  Points centroids(labels.values.size());
  labels.ForEachLabelled(
    [&](std::size_t place, const Vector & point)
    {
      for (int axis = 0; axis < 3; ++axis)
      {
        centroids[place][axis] += point[axis] / static_cast<double>(labels.voxels[place]);
      }
    });
  return centroids;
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
    MatchLabels({ *guidance.fixedLabels, *guidance.movingLabels }, warnings);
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
GuideSource::MatchLabels(const Sides<RegistrationImage> & maps, std::vector<std::string> & warnings)
{
  Sides<Points>            centroids;
  std::vector<std::string> unshared;
  for (const int side : { 0, 1 })
  {
    const Labels & labels = m_Labels.emplace_back(maps[side].image, maps[side].name);
    m_Codes[side].resize(labels.values.size());
    centroids[side] = CentroidsOf(labels);
  }
  std::vector<double> values = m_Labels[0].values;
  values.insert(values.end(), m_Labels[1].values.begin(), m_Labels[1].values.end());
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  const std::vector<std::uint16_t> codes = LabelCodes();
  std::size_t                      shared = 0;
  for (const double value : values)
  {
    const Sides<std::size_t> places{ m_Labels[0].PlaceOf(value), m_Labels[1].PlaceOf(value) };
    if (places[0] == 0 || places[1] == 0)
    {
      unshared.insert(unshared.end(), value != 0 ? 1 : 0, Figure(value, 0));
      continue;
    }
    for (const int side : { 0, 1 })
    {
      m_Codes[side][places[side]] = codes[shared];
      anchors[side].push_back(centroids[side][places[side]]);
    }
    labelledRoom +=
      static_cast<double>(m_Labels[0].voxels[places[0]]) * std::abs(maps[0].image.indexToWorld.Determinant());
    ++shared;
  }
  const std::string both = maps[0].name + " and " + maps[1].name;
  if (shared == 0)
  {
    throw InputError(both + " have no label in common");
  }
  if (constexpr std::size_t mostNamed = 12; !unshared.empty())
  {
    const bool isCut = unshared.size() > mostNamed;
    unshared.resize(std::min(unshared.size(), mostNamed));
    warnings.push_back(both + " do not share these labels, which guide nothing: " + Joined(unshared, ", ") +
                       (isCut ? " and more" : ""));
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
  const unsigned int used = std::accumulate(m_Codes[0].begin(), m_Codes[0].end(), 0U, std::bit_or());
  for (unsigned int bit = 1; bit <= used; bit *= 2)
  {
    const auto planeOn = [&](int side, const PreparedImage & like)
    {
      const Labels &            labels = m_Labels[side];
      std::vector<std::uint8_t> marks(labels.places.size());
      std::transform(labels.places.begin(), labels.places.end(), marks.begin(),
                     [&](std::uint16_t place) { return (m_Codes[side][place] & bit) != 0 ? 1 : 0; });
      const ImageView view{ marks.data(), PixelType::UInt8, labels.grid.region, labels.grid.indexToWorld };
      PreparedImage   plane = OnLevelsOf(executor, { view, {}, "the labels", {} }, like, false);
      executor.Finish(); // Before the marks go.
      return plane;
    };
    guides.labelPlanes.push_back({ planeOn(0, fixed), planeOn(1, moving) });
  }
  return guides;
}
} // namespace clreg
