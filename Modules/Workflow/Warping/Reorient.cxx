#include "Warping/Reorient.h"

#include "Compute/Parallel.h"
#include "IO/Axes.h"
#include "clregMapPoints.h"

#include <Eigen/Eigenvalues>

namespace clreg
{
namespace
{
AffineMap
TurnedTensor(const AffineMap & tensor, const AffineMap & map)
{
  Eigen::Matrix3d matrix;
  for (int entry = 0; entry < 9; ++entry)
  {
    matrix(entry / 3, entry % 3) = tensor.rows[entry / 3][entry % 3];
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver(matrix);
  const auto                                           mapped = [&](int n) {
    return map({ solver.eigenvectors()(0, n), solver.eigenvectors()(1, n), solver.eigenvectors()(2, n) });
  };
  const Vector    first = UnitVector(mapped(2));
  const Vector    third = UnitVector(CrossProduct(first, mapped(1)));
  const AffineMap axes = MapOfColumns(third, CrossProduct(third, first), first);
  return axes * AffineMap::Scaling({ solver.eigenvalues()[0], solver.eigenvalues()[1], solver.eigenvalues()[2] }) *
         axes.Transposed();
}

template <typename TValue>
void
TurnVoxel(const Image & image, const AffineMap & map, TValue * values)
{
  const int dimension = image.view.components == 6 ? 3 : image.dimension;
  if (image.kind == PixelKind::Tensor)
  {
    PutTensor(TurnedTensor(TensorIn(values, dimension), map), dimension, values);
    return;
  }
  Vector vector{};
  std::copy_n(values, dimension, vector.begin());
  const double length = std::hypot(vector[0], vector[1], vector[2]);
  vector = UnitVector(map(vector));
  std::transform(vector.begin(), vector.begin() + dimension, values,
                 [length](double x) { return static_cast<TValue>(length * x); });
}

bool
IsNearlyIdentity(const AffineMap & map)
{
  const auto & r = map.rows;
  return std::hypot(r[0][0] - 1, r[1][1] - 1, r[2][2] - 1) + std::hypot(r[0][1], r[0][2], r[1][2]) +
           std::hypot(r[1][0], r[2][0], r[2][1]) <
         1e-9;
}

template <typename TValue>
void
ReorientAs(const Execution & execution,
           const Chain &     chain,
           const AffineMap & sourceAxes,
           const AffineMap & axes,
           const Image &     image)
{
  constexpr std::int64_t block = 1 << 16;
  const Index &          size = image.view.region.size;
  const Vector           spacing = image.view.indexToWorld.Scales();
  const int              components = image.view.components;
  const auto             count = static_cast<std::int64_t>(image.view.region.Count());
  for (std::int64_t first = 0; first < count * image.volumes; first += block)
  {
    std::vector<Vector>   points;
    std::vector<TValue *> voxels;
    for (std::int64_t n = first; n < std::min(first + block, count * image.volumes); ++n)
    {
      TValue *    values = HostData<TValue>(image.pixels) + n * components;
      const Index index{ n % size[0], n / size[0] % size[1], n % count / size[0] / size[1] };
      if (std::any_of(values, values + components, [](TValue value) { return value != 0; }))
      {
        points.push_back(image.view.indexToWorld(
          { static_cast<double>(index[0]), static_cast<double>(index[1]), static_cast<double>(index[2]) }));
        voxels.push_back(values);
      }
    }
    const std::vector<AffineMap> derivatives = DerivativesAt(
      execution, chain, points, *std::min_element(spacing.begin(), spacing.begin() + image.dimension) / 4);
    const auto turn = [&](std::ptrdiff_t n)
    {
      const AffineMap map =
        derivatives[n].IsInvertible() ? axes.Transposed() * derivatives[n].Inverse() * sourceAxes : AffineMap();
      IsNearlyIdentity(map) ? void() : TurnVoxel(image, map, voxels[n]);
    };
    ParallelFor(execution.threads, static_cast<std::ptrdiff_t>(voxels.size()), 256, OneByOne(turn));
  }
}
} // namespace

std::vector<AffineMap>
DerivativesAt(const Execution & execution, const Chain & chain, const std::vector<Vector> & points, double step)
{
  std::vector<AffineMap> derivatives(points.size(), LinearPartOf(chain).WithoutOffset());
  std::vector<Vector>    beside(KnotCountOf(chain) > 0 ? 6 * points.size() : 0);
  for (std::size_t n = 0; n < beside.size(); ++n)
  {
    beside[n] = points[n / 6];
    beside[n][n % 6 / 2] += n % 2 == 0 ? -step : step;
  }
  if (!beside.empty())
  {
    MapPoints(execution, chain, beside);
  }
  for (std::size_t n = 0; n < beside.size(); n += 2)
  {
    for (int row = 0; row < 3; ++row)
    {
      derivatives[n / 6].rows[row][n % 6 / 2] = (beside[n + 1][row] - beside[n][row]) / (2 * step);
    }
  }
  return derivatives;
}

void
Reorient(const Execution & execution,
         const Chain &     chain,
         const AffineMap & sourceAxes,
         const AffineMap & axes,
         const Image &     image)
{
  (image.view.type == PixelType::Float32 ? ReorientAs<float> : ReorientAs<double>)(execution, chain, sourceAxes, axes,
                                                                                   image);
}
} // namespace clreg
