#include "Guides/Points.h"

#include "Transform/PointBlock.h"

#include <Eigen/Dense>

namespace clreg
{
Points
PointsThrough(const Executor & executor, PackedChain chain, Points points)
{
  std::size_t floats = 0;
  for (const auto & step : chain.steps)
  {
    const auto * link = std::get_if<SplineLayout>(&step);
    floats = std::max<std::size_t>(floats, link != nullptr ? 4 * (link->firstControlPoint + CountOf(link->size)) : 0);
  }
  if (floats > 0 && executor.OnDevice())
  {
    chain.controlPoints = executor.OnHost().Upload(executor.Download(chain.controlPoints, floats));
  }
  // From and to nearby origins, which keeps floats exact enough.
  const Vector               origin = points.empty() ? Vector{} : points.front();
  const AffineMap            toWorld = AffineMap::Translation(LinearPartOf(chain)(origin));
  const CompiledChain<float> compiled = Compile<float>(chain, AffineMap::Translation(origin), toWorld.Inverse());
  const auto                 moveBlock = [&](std::ptrdiff_t number)
  {
    Vector *          first = points.data() + number * BlockSize;
    PointBlock<float> block;
    block.count = static_cast<int>(std::min<std::ptrdiff_t>(BlockSize, points.data() + points.size() - first));
    for (int n = 0; n < block.count; ++n)
    {
      const Vector near = Difference(first[n], origin);
      block.Set(n, { static_cast<float>(near[0]), static_cast<float>(near[1]), static_cast<float>(near[2]) });
    }
    ThroughChain(compiled, block);
    for (int n = 0; n < block.count; ++n)
    {
      first[n] = toWorld({ block.x[n], block.y[n], block.z[n] });
    }
  };
  executor.OnHost().ParallelFor(DivideUp(static_cast<int>(points.size()), BlockSize), 4, OneByOne(moveBlock));
  return points;
}

AffineMap
MapBetween(
  const Points & from, const Points & to, const std::vector<double> & weights, TransformKind kind, int dimension)
{
  using Columns = Eigen::Map<const Eigen::Matrix3Xd>;
  const auto      count = static_cast<Eigen::Index>(from.size());
  Eigen::VectorXd shares = Eigen::VectorXd::Ones(count);
  std::copy(weights.begin(), weights.end(), shares.data());
  shares /= shares.sum();
  const Columns         sources(from.front().data(), 3, count);
  const Columns         targets(to.front().data(), 3, count);
  const Eigen::Vector3d sourceMean = sources.lazyProduct(shares);
  const Eigen::Vector3d targetMean = targets.lazyProduct(shares);
  Eigen::Matrix3d       covariance = Eigen::Matrix3d::Zero();
  double                sourceSpread = 0;
  double                targetSpread = 0;
  for (Eigen::Index n = 0; n < count; ++n)
  {
    covariance += shares[n] * (targets.col(n) - targetMean) * (sources.col(n) - sourceMean).transpose();
    sourceSpread += shares[n] * (sources.col(n) - sourceMean).squaredNorm();
    targetSpread += shares[n] * (targets.col(n) - targetMean).squaredNorm();
  }

  Eigen::Matrix3d matrix = Eigen::Matrix3d::Identity();
  if (kind != TransformKind::Translation && covariance.norm() > 0)
  {
    covariance = covariance / covariance.norm() + 1e-9 * matrix;
    covariance(2, 2) += dimension == 2 ? 2 : 0; // A plane is never turned over.
    const Eigen::JacobiSVD<Eigen::Matrix3d> parts(covariance, Eigen::ComputeFullU | Eigen::ComputeFullV);
    const Eigen::Vector3d                   signs(1, 1, (parts.matrixU() * parts.matrixV()).determinant());
    matrix = parts.matrixU() * signs.asDiagonal() * parts.matrixV().transpose();
    matrix.leftCols(dimension) *= kind == TransformKind::Rigid ? 1 : std::sqrt(targetSpread / sourceSpread);
  }
  const Eigen::Vector3d offset = targetMean - matrix * sourceMean;
  AffineMap             map;
  for (int row = 0; row < dimension; ++row)
  {
    map.rows[row] = { matrix(row, 0), matrix(row, 1), dimension > 2 ? matrix(row, 2) : 0, offset[row] };
  }
  return map;
}

void
ForEachControlPointOf(const LinkGrid & grid, const Vector & inKnots, const std::function<void(Extent, double)> & visit)
{
  const Index                          free = IndexOf(grid.points.free);
  std::array<std::array<double, 4>, 3> weights{};
  std::array<int, 3>                   first{};
  for (int axis = 0; axis < 3; ++axis)
  {
    // The first knot is the second free control point.
    const double place = free[axis] > 1 ? Clamp(inKnots[axis] + 1, -9.0, static_cast<double>(free[axis]) + 9) : 0;
    first[axis] = static_cast<int>(std::floor(place)) - 1;
    for (int n = 0; n < 4; ++n)
    {
      const int at = first[axis] + n;
      weights[axis][n] = at < 0 || at >= free[axis] ? 0 : free[axis] > 1 ? ControlPointWeight(place - at) : 1;
    }
  }
  for (int n = 0; n < 64; ++n)
  {
    if (const double weight = weights[0][n % 4] * weights[1][n / 4 % 4] * weights[2][n / 16]; weight > 0)
    {
      visit({ first[0] + n % 4, first[1] + n / 4 % 4, first[2] + n / 16 }, weight);
    }
  }
}
} // namespace clreg
