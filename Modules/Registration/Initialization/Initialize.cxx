#include "Initialization/Initialize.h"

#include "Diagnostics/Blanks.h"
#include "Diagnostics/IntensityLine.h"

namespace clreg
{
namespace
{
using Placed = std::pair<Placement, Pair>;

constexpr double HotSpotAdvantage = 1.1;
constexpr double FaintAlignment = 0.15;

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

  Placed
  Place(const Pair & pair, const std::vector<Start> & rivals = {}) const
  {
    return { initial != nullptr
               ? Placement{ { StartKind::Initial }, RelationUnder(pair, *initial, JudgingShrink(pair)) }
               : Race(pair, model, rivals),
             pair };
  }

  // Shading pulls a fit aside where it is most of what tells the images apart. On a coarse level, it can be all that is
  // left of a fine texture.
  Placed
  WithoutShading(const Placed & shaded) const
  {
    const auto & [found, pair] = shaded;
    if (found.relation.agreement > PlainAgreement && found.relation.alignment > FaintAlignment)
    {
      const IntensityLine line = IntensityLineUnder(pair, ChainOf(found.start.matrix));
      Placed              marked = shaded;
      marked.first.isShaded = line.shading > line.residual / 2;
      return marked;
    }
    if (initial != nullptr || found.relation.alignment > FaintAlignment)
    {
      return shaded;
    }
    const Monitor::Aside aside(pair.monitor);
    Placement            flat = Race(pair, model, {}, true);
    flat.isShaded = true;
    return flat.relation.alignment > 2 * FaintAlignment ? Placed{ flat, pair } : shaded;
  }

  // The brightest voxels may instead be all that there is to align, as in an angiogram.
  Placed
  WithoutHotSpots(const Placed & whole) const
  {
    const auto & [found, pair] = whole;
    if (!pair.fixed.hotAbove && !pair.moving.hotAbove)
    {
      return whole;
    }
    const Monitor::Aside aside(pair.monitor);
    const Placed         cool = Place(inputs.Prepared(pair, { pair.fixed.ignored.blank, pair.fixed.hotAbove },
                                                      { pair.moving.ignored.blank, pair.moving.hotAbove }));
    return cool.first.relation.alignment > HotSpotAdvantage * found.relation.alignment ? cool : whole;
  }

  // A free scale can stretch a stripped brain over a whole head, which hides the blank. So a rigid map is asked too,
  // and the blank counts if it is still there once the images have been placed without it.
  Placed
  WithoutBlanks(const Placed & whole) const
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
    const auto           without = [&](const Pair & like) {
      return inputs.Prepared(like, { blanks[0], like.fixed.ignored.above }, { blanks[1], like.moving.ignored.above });
    };
    const Placed again = Place(without(pair), { found.start });
    const auto   still = BlanksUnder(pair, ChainOf(again.first.start.matrix));
    blanks = { still[0] ? blanks[0] : std::nullopt, still[1] ? blanks[1] : std::nullopt };
    return blanks[0] || blanks[1] ? Placed{ again.first, without(again.second) } : whole;
  }
};
} // namespace

Placed
Initialize(const Inputs & inputs, const Pair & whole, TransformKind model, const PackedChain * initial)
{
  const Placer placer{ inputs, model, initial };
  return placer.WithoutShading(placer.WithoutBlanks(placer.WithoutHotSpots(placer.Place(whole))));
}
} // namespace clreg
