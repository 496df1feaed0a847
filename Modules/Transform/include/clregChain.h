#ifndef clregChain_h
#define clregChain_h

#include "clregGeometry.h"

#include <memory>
#include <variant>
#include <vector>

namespace clreg
{
/** A cubic B-spline displacement, zero wherever a point lacks any of its 4 knots on an axis. */
struct Spline
{
  AffineMap                     knotToWorld;
  Index                         size{};       ///< A 2-D spline has one knot along z.
  std::shared_ptr<const double> coefficients; ///< In world units, one plane for each dimension, as ITK keeps them.

  int
  Dimension() const
  {
    return size[2] == 1 ? 2 : 3;
  }
  std::size_t
  KnotCount() const
  {
    return Region{ {}, size }.Count();
  }
};

/** Steps in the order that a point takes them. Affine steps must be invertible. */
using Chain = std::vector<std::variant<AffineMap, Spline>>;

/** Of all the splines together. */
std::size_t
KnotCountOf(const Chain & chain);

/** With its knots counted in floats, a chain stays within 32-bit offsets. */
inline constexpr std::size_t MostChainKnots = std::size_t{ 1 } << 28U;
} // namespace clreg

#endif
