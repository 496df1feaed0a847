#ifndef clregShapes_h
#define clregShapes_h

#include "Compute/Volume.h"
#include "clregChain.h"

#include <algorithm>
#include <cmath>
#include <random>

// Seeded inputs for tests and benchmarks.
namespace clreg::testing
{
/** A grid with the world's origin at its centre. */
inline AffineMap
Centred(Extent size, const Vector & spacing = { 1, 1, 1 })
{
  return AffineMap::Scaling(spacing) *
         AffineMap::Translation({ (1 - size.x) / 2.0, (1 - size.y) / 2.0, (1 - size.z) / 2.0 });
}

inline double
Distance(const Vector & a, const Vector & b)
{
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/** Turns about `axis` through `centre`. */
inline AffineMap
Rotation(double degrees, const Vector & axis, const Vector & centre = {})
{
  const double                length = std::hypot(axis[0], axis[1], axis[2]);
  const Vector                u{ axis[0] / length, axis[1] / length, axis[2] / length };
  const double                angle = degrees * std::acos(-1.0) / 180;
  const std::array<Vector, 3> cross{ { { 0, -u[2], u[1] }, { u[2], 0, -u[0] }, { -u[1], u[0], 0 } } };
  AffineMap                   rotation;
  for (int row = 0; row < 3; ++row)
  {
    for (int column = 0; column < 3; ++column)
    {
      rotation.rows[row][column] = (row == column ? std::cos(angle) : 0) + std::sin(angle) * cross[row][column] +
                                   (1 - std::cos(angle)) * u[row] * u[column];
    }
  }
  return AffineMap::Translation(centre) * rotation * AffineMap::Translation({ -centre[0], -centre[1], -centre[2] });
}

/** Covers a grid with control points this many voxels apart and coefficients up to `largest`. */
inline Spline
RandomSpline(std::mt19937 & random, Extent size, const AffineMap & indexToWorld, double voxelsPerCell, double largest)
{
  const auto controlPoints = [=](int voxels)
  { return static_cast<std::int64_t>(std::ceil(voxels / voxelsPerCell)) + 3; };
  const bool   isFlat = size.z == 1;
  const double first = -0.5 - voxelsPerCell;
  Spline       spline{ indexToWorld * AffineMap::Translation({ first, first, isFlat ? 0 : first }) *
                   AffineMap::Scaling({ voxelsPerCell, voxelsPerCell, isFlat ? 1 : voxelsPerCell }),
                 { controlPoints(size.x), controlPoints(size.y), isFlat ? 1 : controlPoints(size.z) },
                 {} };
  const auto   values = std::make_shared<std::vector<double>>(spline.Dimension() * spline.KnotCount());
  std::generate(values->begin(), values->end(),
                [&] { return std::uniform_real_distribution(-largest, largest)(random); });
  spline.coefficients = { values, values->data() };
  return spline;
}

/** A smooth pattern in [0, 1] that does not repeat, with features about 8 units wide. */
inline double
Texture(const Vector & p)
{
  return 0.5 + 0.2 * std::sin(0.31 * p[0] + 0.9 * std::sin(0.13 * p[1])) * std::cos(0.23 * p[2] + 0.05 * p[0]) +
         0.18 * std::sin(0.27 * p[1] + 0.11 * p[2] + std::cos(0.17 * p[0])) +
         0.1 * std::cos(0.07 * p[0] - 0.19 * p[1] + 0.37 * p[2]);
}

/** An ellipsoid of Texture about the origin, with half-axes of 1, 0.8 and 0.65 times `radius`, on 0. */
inline double
Phantom(const Vector & p, double radius)
{
  const double depth = radius - std::hypot(p[0], p[1] / 0.8, p[2] / 0.65);
  return Texture(p) / (1 + std::exp(-depth));
}
} // namespace clreg::testing

#endif
