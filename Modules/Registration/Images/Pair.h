#pragma once

#include "Guides/Guides.h"
#include "Metric/Samples.h"
#include "MomentMath.h"
#include "Solver/Monitor.h"

namespace clreg
{
inline constexpr int MostSamples = 500000; ///< With a lattice's rounding, still within what a histogram can count.
inline constexpr int RoughSamples = 32768;

/** What every stage works on. */
struct Pair
{
  const Executor &              executor;
  PreparedImage                 fixed;
  PreparedImage                 moving;
  int                           dimension;
  Monitor &                     monitor;
  double                        finestSpacing = fixed.spacing;
  int                           coarsestShrink = std::min(fixed.coarsestShrink, moving.coarsestShrink);
  std::shared_ptr<const Guides> guides = std::make_shared<Guides>();

  Pair
  Swapped() const
  {
    Pair swapped{ executor, moving, fixed, dimension, monitor };
    swapped.guides = std::make_shared<Guides>(guides->Swapped());
    return swapped;
  }

  /** With other images on the same levels. */
  Pair
  Showing(const Sides<PreparedImage> & images) const
  {
    return { executor, images[0], images[1], dimension, monitor, finestSpacing, coarsestShrink, guides };
  }

  bool
  IsConstant() const
  {
    return fixed.isConstant || moving.isConstant;
  }

  /** The room of the smaller image, in cubic millimetres of the fixed one. */
  double
  MostSharedRoom() const
  {
    return std::min(fixed.room, moving.room * std::pow(fixed.spacing / moving.spacing, dimension));
  }

  /** Samples fill the fixed box, so more are drawn where a mask or a small moving image lets few of them count. */
  double
  DrawnPerCounted() const;

  /** How many samples to draw on a level, for at most `mostCounted` to count. */
  int
  SampleCount(int shrink, int mostCounted) const;

  /** The mean distance between where two maps take the fixed image, in its voxels on that level. */
  double
  VoxelsBetween(const AffineMap & a, const AffineMap & b, int shrink) const;

  /** About `count` samples of one level, taken through `chain` and then `worldToFrame`. */
  Samples
  SamplesOn(int shrink, int count, const PackedChain & chain, const AffineMap & worldToFrame) const;

  /** For Correlation or MeanSquares, which compares values in the images' own units. */
  MomentRule
  RuleFor(Metric metric) const;

  /** Mutual information on one level. */
  Information
  SimilarityUnder(const PackedChain & chain, int shrink = 1) const;
};
} // namespace clreg
