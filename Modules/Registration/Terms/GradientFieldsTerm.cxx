#include "Metric/GradientFields.h"
#include "Terms/Terms.h"

namespace clreg
{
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
                      std::make_shared<GradientFields>(pair.executor, state.samples,
                                                       GradientFields::Image{ fixed.image, fixed.mask },
                                                       toFrame * fixed.image.indexToWorld,
                                                       GradientFields::Image{ state.moving.image, state.moving.mask },
                                                       1 / pair.DrawnPerCounted(), state.gradient.count));
  };
  return { "ngf", Metric::GradientFields, {}, nullptr, forSamples };
}
} // namespace clreg
