#ifndef clregOracles_h
#define clregOracles_h

#include "Compute/Volume.h"
#include "clregChain.h"

#include <algorithm>
#include <cmath>

// Plain loops in double precision that share no code with the kernels.
namespace clreg::testing
{
inline Vector
IndexAt(Extent size, std::ptrdiff_t offset)
{
  const std::ptrdiff_t row = offset / size.x;
  const std::ptrdiff_t slice = row / size.y;
  return { static_cast<double>(offset % size.x), static_cast<double>(row % size.y), static_cast<double>(slice) };
}

/** Edge voxels repeat outwards. */
template <typename T>
double
VoxelAt(const std::vector<T> & values, Extent size, int x, int y, int z)
{
  return static_cast<double>(values[(std::clamp(z, 0, size.z - 1) * size.y + std::clamp(y, 0, size.y - 1)) * size.x +
                                    std::clamp(x, 0, size.x - 1)]);
}

/** The sum of `term(x, y, z)` over the whole numbers within `radius` of `centre` on each axis. */
template <typename TTerm>
double
SumAround(const Vector & centre, double radius, TTerm && term)
{
  double sum = 0;
  for (auto z = static_cast<int>(std::ceil(centre[2] - radius)); z <= centre[2] + radius; ++z)
  {
    for (auto y = static_cast<int>(std::ceil(centre[1] - radius)); y <= centre[1] + radius; ++y)
    {
      for (auto x = static_cast<int>(std::ceil(centre[0] - radius)); x <= centre[0] + radius; ++x)
      {
        sum += term(x, y, z);
      }
    }
  }
  return sum;
}

template <typename T>
double
LinearAt(const std::vector<T> & values, Extent size, const Vector & at)
{
  return SumAround(at, 1,
                   [&](int x, int y, int z)
                   {
                     return (1 - std::abs(at[0] - x)) * (1 - std::abs(at[1] - y)) * (1 - std::abs(at[2] - z)) *
                            VoxelAt(values, size, x, y, z);
                   });
}

/** Negative outside the image. */
inline double
DepthInside(Extent size, const Vector & at)
{
  return std::min(
    { at[0] + 0.5, at[1] + 0.5, at[2] + 0.5, size.x - 0.5 - at[0], size.y - 0.5 - at[1], size.z - 0.5 - at[2] });
}

inline double
CubicBasis(double t)
{
  t = std::abs(t);
  const double far = std::max(2 - t, 0.0);
  const double near = std::max(1 - t, 0.0);
  return (far * far * far - 4 * near * near * near) / 6;
}

inline Vector
Through(const Spline & spline, const Vector & point)
{
  const Vector at = spline.knotToWorld.Inverse()(point);
  const Extent size = ExtentOf(spline.size);
  for (int axis = 0; axis < spline.Dimension(); ++axis)
  {
    if (at[axis] < 1 || at[axis] > static_cast<double>(spline.size[axis] - 2))
    {
      return point;
    }
  }
  Vector moved = point;
  for (int axis = 0; axis < spline.Dimension(); ++axis)
  {
    moved[axis] += SumAround(
      at, 2,
      [&](int x, int y, int z)
      {
        const bool   exists = DepthInside(size, { 1.0 * x, 1.0 * y, 1.0 * z }) > 0;
        const double weight = CubicBasis(at[0] - x) * CubicBasis(at[1] - y) * (size.z > 1 ? CubicBasis(at[2] - z) : 1);
        return exists ? weight * spline.coefficients.get()[((axis * size.z + z) * size.y + y) * size.x + x] : 0;
      });
  }
  return moved;
}

inline Vector
Through(const Chain & chain, Vector point)
{
  for (const auto & step : chain)
  {
    point =
      std::holds_alternative<Spline>(step) ? Through(std::get<Spline>(step), point) : std::get<AffineMap>(step)(point);
  }
  return point;
}

/** The squared correlation in the window around a voxel, over those whose fixed value is not negative. */
inline double
WindowCorrelation(const std::vector<float> &  fixed,
                  const std::vector<double> & warped,
                  Extent                      size,
                  std::ptrdiff_t              voxel,
                  double                      floor,
                  double                      bonus = 0,
                  int                         radius = 2)
{
  const auto sum = [&](auto && term)
  {
    return SumAround(IndexAt(size, voxel), radius,
                     [&](int x, int y, int z)
                     {
                       const double a = VoxelAt(fixed, size, x, y, z);
                       return a >= 0 && DepthInside(size, { 1.0 * x, 1.0 * y, 1.0 * z }) > 0
                                ? term(a, VoxelAt(warped, size, x, y, z))
                                : 0.0;
                     });
  };
  if (fixed[voxel] < 0)
  {
    return 0;
  }
  const double count = sum([](double, double) { return 1.0; });
  const double meanA = sum([](double a, double) { return a; }) / count;
  const double meanB = sum([](double, double b) { return b; }) / count;
  const double covariance = sum([&](double a, double b) { return (a - meanA) * (b - meanB); }) / count;
  const double varianceA = sum([&](double a, double) { return (a - meanA) * (a - meanA); }) / count;
  const double varianceB = sum([&](double, double b) { return (b - meanB) * (b - meanB); }) / count;
  return std::pow(covariance + bonus, 2) / ((varianceA + floor) * (varianceB + floor));
}

inline double
TotalCorrelation(const std::vector<float> & fixed, const std::vector<double> & warped, Extent size, double floor)
{
  double total = 0;
  for (std::ptrdiff_t voxel = 0; voxel < CountOf(size); ++voxel)
  {
    total += WindowCorrelation(fixed, warped, size, voxel, floor);
  }
  return total;
}

template <typename TFunction>
double
CentralDifference(double step, TFunction && atOffset)
{
  return (atOffset(step) - atOffset(-step)) / (2 * step);
}
} // namespace clreg::testing

#endif
