#include "Models/SplineModel.h"

#include "Models/LevelFit.h"
#include "clregErrors.h"

#include <algorithm>

namespace clreg
{
namespace
{
// Landmarks, rigid regions and the reverse fit each span the whole image. Without slabs, a level is too large.
std::vector<std::vector<Slab>>
SlabsOfLevels(const Pair & pair, const Stage & stage, std::ptrdiff_t mostVoxels)
{
  std::vector<std::vector<Slab>> levels;
  for (const Level & level : stage.levels)
  {
    const Volume & image = pair.fixed.At(level.shrink).image;
    const bool     staysWhole =
      IsSymmetric(stage, level) || !pair.guides->landmarks[0].empty() || !pair.guides->rigidRegions.empty();
    levels.push_back(staysWhole && CountOf(image.size) > mostVoxels
                       ? std::vector<Slab>()
                       : SlabsOf(image, { image, pair.dimension, level.gridSpacing }, mostVoxels));
  }
  return levels;
}

std::vector<std::vector<Slab>>
ReverseLevels(const Pair & swapped, double scale, const Stage & stage, bool followsLinks)
{
  std::vector<std::vector<Slab>> levels;
  for (std::size_t n = 0; n < stage.levels.size(); ++n)
  {
    if (const Level & level = stage.levels[n]; IsSymmetric(stage, level))
    {
      if (followsLinks || levels.size() < n)
      {
        throw InputError(stage.name + ": consistency cannot follow a deformation that was fitted without it");
      }
      const Volume & image = swapped.fixed.At(level.shrink).image;
      levels.push_back(
        SlabsOf(image, { image, swapped.dimension, AffineMap::Scaling({ scale, scale, scale })(level.gridSpacing) },
                CountOf(image.size)));
    }
  }
  return levels;
}

PackedChain
FitLevels(const Pair & pair, const Stage & stage, const std::vector<std::vector<Slab>> & levels, PackedChain chain)
{
  const Executor & executor = pair.executor;
  const bool       isSmooth = !chain.controlPoints; // The caller's splines and fields may end in a step.
  const Pair       swapped = pair.Swapped();
  const auto       reverseLevels = ReverseLevels(swapped, swapped.finestSpacing / pair.finestSpacing, stage, !isSmooth);
  const Workspace  workspace(executor, levels);
  const Workspace  reverseWorkspace(executor, reverseLevels);
  PackedChain      reverseChain{ { LinearPartOf(chain).Inverse() }, {} };
  for (std::size_t n = 0; n < levels.size(); ++n)
  {
    const Level &           level = stage.levels[n];
    const std::vector<Term> terms = TermsOn(stage, level);
    const auto              roomIn = [&](PackedChain & own, const Slab & slab)
    { return MakeRoom(executor, own, level.links * CountOf(slab.whole.size)); };
    std::unique_ptr<LevelFit> reverse;
    if (n < reverseLevels.size())
    {
      const Slab & whole = reverseLevels[n].front();
      reverse = std::make_unique<LevelFit>(swapped, level, whole, reverseWorkspace, reverseChain,
                                           LevelFit::Place{ roomIn(reverseChain, whole), true, false });
    }
    const LevelFit::Place place{ roomIn(chain, levels[n].front()), isSmooth, n + 2 >= levels.size() };
    const auto            before = chain.steps;
    for (const Slab & slab : levels[n])
    {
      // The middle slab speaks for the level.
      const auto silence =
        &slab != &levels[n][levels[n].size() / 2] ? std::make_unique<Monitor::Aside>(pair.monitor) : nullptr;
      chain.steps = before;
      LevelFit fit(pair, level, slab, workspace, chain, place);
      for (int link = 0; link < level.links; ++link)
      {
        if (reverse)
        {
          const Monitor::Aside aside(pair.monitor);
          reverse->AddLink(Reversed(terms), stage.optimizer, &fit, false);
        }
        fit.AddLink(terms, stage.optimizer, reverse.get(), !reverse && link + 1 == level.links);
      }
    }
    pair.monitor.EndLevel(stage.model, level.shrink);
  }
  return chain;
}
} // namespace

std::size_t
FitSplines(const Pair & pair, const Stage & stage, PackedChain & chain)
{
  const auto     isFewer = [](const std::vector<Slab> & a, const std::vector<Slab> & b) { return a.size() < b.size(); };
  std::ptrdiff_t mostVoxels = CountOf(pair.fixed.At(1).image.size);
  auto           levels = SlabsOfLevels(pair, stage, mostVoxels);
  while (true)
  {
    try
    {
      chain = FitLevels(pair, stage, levels, chain);
      return std::max_element(levels.begin(), levels.end(), isFewer)->size();
    }
    catch (const MemoryError &)
    {
      mostVoxels -= mostVoxels / 8 + 1;
      levels = SlabsOfLevels(pair, stage, mostVoxels);
      if (std::min_element(levels.begin(), levels.end(), isFewer)->empty())
      {
        throw;
      }
    }
  }
}

void
AddIdleLink(const Pair & pair, PackedChain & chain)
{
  constexpr double  widest = std::numeric_limits<double>::max();
  SplineLayout      layout = LinkGrid(pair.fixed.At(1).image, pair.dimension, { widest, widest, widest }).layout;
  const std::size_t floats = 4 * CountOf(layout.size);
  layout.firstControlPoint = MakeRoom(pair.executor, chain, CountOf(layout.size));
  pair.executor.Copy(chain.controlPoints, 4 * sizeof(float) * layout.firstControlPoint, pair.executor.Zeros(floats),
                     floats * sizeof(float));
  chain.steps.insert(chain.steps.begin(), layout);
}
} // namespace clreg
