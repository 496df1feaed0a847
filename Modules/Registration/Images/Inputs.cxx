#include "Images/Inputs.h"

#include "Intensity/Pointwise.h"

namespace clreg
{
double
MeanScaleOf(const AffineMap & map, int dimension)
{
  return std::pow(std::abs(map.Determinant() / (dimension == 2 ? map.rows[2][2] : 1)), 1.0 / dimension);
}

Pair
Inputs::Whole(const Executor & executor, const RegistrationSettings & settings, Monitor & monitor) const
{
  const Plan & plan = settings.plan;
  const bool   isOpen = plan.stages.empty() || (plan.start.method == StartKind::Best && !settings.initial);
  const auto   prepared =
    [&](const RegistrationImage & input, const PreparedImage * like, const Buffer & pixels, const Ignored & ignored)
  {
    // Guides and other channels may have content where the first pair has none. They share its levels, and channels its
    // mask.
    const Guidance &  guidance = settings.guidance;
    const FieldOfView uncropped = guidance.HasGuides() && guidance.channels.empty()
                                    ? UncroppedFieldOfViewOf(executor, ToFloat(executor, input.image, pixels))
                                    : FieldOfView();
    return PreparedImage(executor, input, like, pixels, { {}, {}, isOpen || ignored.beyondAperture }, 1, mayBeConstant,
                         guidance.channels.empty() && !guidance.HasGuides() ? nullptr : &uncropped);
  };
  const PreparedImage first = prepared(fixed, nullptr, {}, plan.fixedIgnored);
  return { executor, first, prepared(moving, &first, movingPixels, plan.movingIgnored), settings.dimension, monitor };
}

Pair
Inputs::Prepared(const Pair & like, const Ignored & ofFixed, const Ignored & ofMoving, const AffineMap & linear) const
{
  const double        found = MeanScaleOf(linear, like.dimension);
  const double        scale = std::max(found, 1 / found) > LeastScaleOfLevels ? found : 1;
  const PreparedImage first =
    AreEqual(ofFixed, like.fixed.ignored)
      ? like.fixed
      : PreparedImage(like.executor, fixed, nullptr, {}, ofFixed, 1, mayBeConstant, &like.fixed.view);
  const bool isKept = AreEqual(ofMoving, like.moving.ignored) && like.moving.spacing == scale * first.spacing;
  return { like.executor, first,
           isKept ? like.moving
                  : PreparedImage(like.executor, moving, &first, movingPixels, ofMoving, scale, mayBeConstant,
                                  &like.moving.view),
           like.dimension, like.monitor };
}
} // namespace clreg
