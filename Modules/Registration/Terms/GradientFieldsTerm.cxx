#include "Metric/GradientFields.h"
#include "Resample/Smooth.h"
#include "Terms/Terms.h"

namespace clreg
{
namespace
{
// Between voxels, white noise has steeper gradients along one axis than another. Two images on like grids share that
// pattern under a shift by whole voxels, which would attract the fit. A blur takes it out, and the coarser levels have
// had one.
bool
MayShareThePattern(const Pair & pair, int shrink)
{
  const AffineMap between = pair.moving.At(1).image.indexToWorld.Inverse() * pair.fixed.At(1).image.indexToWorld;
  const auto      isKept = [&](int axis) { return std::abs(between.rows[axis][axis] - 1) < 1e-4; };
  return shrink == 1 && isKept(0) && isKept(1) && isKept(2);
}

GradientFields::Image
Seen(const Pair & pair, const ImageLevel & level, int shrink)
{
  constexpr double sigma = 0.7;
  const Vector     sigmas{ sigma, sigma, level.image.size.z > 1 ? sigma : 0 };
  return { MayShareThePattern(pair, shrink) ? Smooth(pair.executor, level.image, sigmas) : level.image, level.mask };
}
} // namespace

TermKind
GradientFieldsTerm()
{
  const auto forSamples = [](const Term & term, const SampleState & state)
  {
    const Pair &       pair = state.pair;
    const ImageLevel & fixed = pair.fixed.At(state.shrink);
    const AffineMap    toFrame =
      state.worldToFrame * (state.before != nullptr ? LinearPartOf(*state.before) : AffineMap());
    return Similarity(term, state,
                      std::make_shared<GradientFields>(pair.executor, state.samples, Seen(pair, fixed, state.shrink),
                                                       toFrame * fixed.image.indexToWorld,
                                                       Seen(pair, state.moving, state.shrink),
                                                       1 / pair.DrawnPerCounted(), state.gradient.count));
  };
  return { "ngf", Metric::GradientFields, {}, nullptr, forSamples };
}
} // namespace clreg
