#include "Images/Inputs.h"

namespace clreg
{
double
MeanScaleOf(const AffineMap & map, int dimension)
{
  return std::pow(std::abs(map.Determinant() / (dimension == 2 ? map.rows[2][2] : 1)), 1.0 / dimension);
}

Pair
Inputs::Whole(const Executor & executor, int dimension, Monitor & monitor) const
{
  const PreparedImage first(executor, fixed, nullptr, {}, {}, 1, mayBeConstant);
  return { executor, first, { executor, moving, &first, movingPixels, {}, 1, mayBeConstant }, dimension, monitor };
}

Pair
Inputs::Prepared(const Pair & like, const Ignored & ofFixed, const Ignored & ofMoving, const AffineMap & linear) const
{
  const double        found = MeanScaleOf(linear, like.dimension);
  const double        scale = std::max(found, 1 / found) > LeastScaleOfLevels ? found : 1;
  const PreparedImage first =
    AreEqual(ofFixed, like.fixed.ignored) ? like.fixed : PreparedImage(like.executor, fixed, nullptr, {}, ofFixed);
  const bool isKept = AreEqual(ofMoving, like.moving.ignored) && like.moving.spacing == scale * first.spacing;
  return { like.executor, first,
           isKept ? like.moving
                  : PreparedImage(like.executor, moving, &first, movingPixels, ofMoving, scale, mayBeConstant),
           like.dimension, like.monitor };
}
} // namespace clreg
