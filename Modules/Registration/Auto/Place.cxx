#include "Auto/Place.h"

#include "Auto/Blanks.h"
#include "Auto/Tuning.h"
#include "Quality/IntensityLine.h"
#include "Quality/Verdict.h"

namespace clreg
{
namespace
{
struct Placer
{
  const Inputs &      inputs;
  TransformKind       model;
  const PackedChain * initial;

  PackedChain
  ChainOf(const AffineMap & map) const
  {
    return initial != nullptr ? *initial : PackedChain{ { map }, {} };
  }

  PlacedPair
  Find(const Pair & pair, const std::vector<Start> & further = {}) const
  {
    return { initial != nullptr
               ? Placement{ { StartKind::Initial }, RelationUnder(pair, *initial, JudgingShrink(pair)) }
               : RankStarts(pair, model, further),
             pair };
  }

  // The values say whether edges of one sign have one contrast. Shading pulls a fit aside where it is most of what
  // tells the images apart.
  PlacedPair
  WithValuesCompared(PlacedPair placed) const
  {
    auto & [found, pair] = placed;
    if (std::abs(found.relation.agreement) > Tuned.choices.oneContrast && found.relation.alignment > LeastAlignment)
    {
      const IntensityLine line = IntensityLineUnder(pair, ChainOf(found.start.matrix));
      found.isShaded = line.shading > line.residual / 2;
      found.hasOneContrast =
        found.relation.alignment > WeakAlignment && std::abs(line.correlation) > Tuned.choices.oneContrast;
    }
    return placed;
  }

  // Whether the images are alike, and their fine edges mostly noise.
  bool
  IsNoisy(const PlacedPair & placed) const
  {
    const Relation &  edges = placed.placement.relation;
    const PackedChain chain = ChainOf(placed.placement.start.matrix);
    return (edges.alignment < MostAlignmentByLuck && RelationAboveNoise(placed.pair, chain, edges)) ||
           (IsByChance(edges.alignment, edges.voxels) &&
            IntensityLineUnder(placed.pair, chain).correlation > LikeContrast);
  }

  double
  InformationAt(const Placement & placement, const Pair & pair) const
  {
    return pair.SimilarityUnder(ChainOf(placement.start.matrix), JudgingShrink(pair)).mutual;
  }

  // A hot spot squeezes all else into a few bins. The brightest voxels may instead be what there is to align, as nuclei
  // or vessels are, and then they add information.
  PlacedPair
  WithoutHotSpots(const Pair & pair) const
  {
    if (!pair.fixed.hotAbove && !pair.moving.hotAbove)
    {
      return Find(pair);
    }
    PlacedPair cool =
      Find(inputs.Prepared(pair, { pair.fixed.ignored.blank, pair.fixed.hotAbove, pair.fixed.ignored.beyondAperture },
                           { pair.moving.ignored.blank, pair.moving.hotAbove, pair.moving.ignored.beyondAperture }));
    const double information = InformationAt(cool.placement, cool.pair);
    const auto   isSqueezed = [&](const Placement & placement)
    { return Tuned.ignoring.squeezeOfAHotSpot * InformationAt(placement, pair) < information; };
    if (cool.placement.StandsOut() && isSqueezed(cool.placement))
    {
      return cool;
    }
    const Monitor::Aside aside(pair.monitor);
    const PlacedPair     whole = Find(pair);
    const bool           isClearer =
      (cool.placement.StandsOut() && !whole.placement.StandsOut()) ||
      cool.placement.relation.alignment > std::exp(Tuned.choices.clearGain) * whole.placement.relation.alignment;
    return isSqueezed(whole.placement) || (isClearer && InformationAt(whole.placement, pair) < information) ? cool
                                                                                                            : whole;
  }

  // A free scale can stretch a stripped brain over a whole head, which hides the blank. So a rigid map is asked too,
  // and the blank counts if it is still there once the images have been placed without it.
  PlacedPair
  WithoutBlanks(const PlacedPair & whole) const
  {
    const auto & [found, pair] = whole;
    auto blanks = BlanksUnder(pair, ChainOf(found.start.matrix));
    if (!blanks[0] && !blanks[1] && pair.VoxelsBetween(found.start.matrix, found.unscaled, pair.coarsestShrink) > 1)
    {
      blanks = BlanksUnder(pair, ChainOf(found.unscaled));
    }
    if (!blanks[0] && !blanks[1])
    {
      return whole;
    }
    const Monitor::Aside aside(pair.monitor);
    const auto           without = [&](const Pair & like)
    {
      return inputs.Prepared(like, { blanks[0], like.fixed.ignored.above, like.fixed.ignored.beyondAperture },
                             { blanks[1], like.moving.ignored.above, like.moving.ignored.beyondAperture });
    };
    const PlacedPair again = Find(without(pair), { found.start });
    const auto       still = BlanksUnder(pair, ChainOf(again.placement.start.matrix));
    blanks = { still[0] ? blanks[0] : std::nullopt, still[1] ? blanks[1] : std::nullopt };
    return blanks[0] || blanks[1] ? PlacedPair{ again.placement, without(again.pair) } : whole;
  }
};
} // namespace

PlacedPair
Place(const Inputs & inputs, const Pair & whole, TransformKind model, const PackedChain * initial)
{
  const Placer placer{ inputs, model, initial };
  PlacedPair   placed = placer.WithValuesCompared(placer.WithoutBlanks(placer.WithoutHotSpots(whole)));
  placed.placement.hasOneContrast = placed.placement.hasOneContrast || placer.IsNoisy(placed);
  return placed;
}
} // namespace clreg
