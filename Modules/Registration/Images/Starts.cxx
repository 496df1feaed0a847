#include "Images/Starts.h"

#include <Eigen/Dense>

namespace clreg
{
namespace
{
struct Mass
{
  Eigen::Vector3d centroid;
  Eigen::Matrix3d axes; // Columns, by rising spread.
};

Eigen::Vector3d
ToEigen(const Vector & vector)
{
  return { vector[0], vector[1], vector[2] };
}

std::optional<Mass>
MassOf(const Executor & executor, const PreparedImage & prepared, int shrink, bool usesMask)
{
  const Volume &           image = prepared.At(shrink).image;
  const Buffer             mask = usesMask ? prepared.At(shrink).mask : Buffer();
  const std::vector<float> values = executor.Download(image.values, CountOf(image.size));
  const std::vector<float> included = executor.Download(mask, mask ? values.size() : 0);
  const Eigen::Vector3d    centre = ToEigen(CentreOf(image));
  const Eigen::Vector4d    alongRow(image.indexToWorld.rows[0][0], image.indexToWorld.rows[1][0],
                                    image.indexToWorld.rows[2][0], 0);
  Eigen::Matrix4d          sums = Eigen::Matrix4d::Zero();
  for (int row = 0, n = 0; row < image.size.y * image.size.z; ++row)
  {
    std::array<double, 3> moments{};
    for (int x = 0; x < image.size.x; ++x, ++n)
    {
      const double mass = (prepared.isOnBrightGround ? 1 - values[n] : values[n]) * (mask ? included[n] : 1);
      moments = { moments[0] + mass, moments[1] + mass * x, moments[2] + mass * x * x };
    }
    const int             slice = row / image.size.y;
    const Eigen::Vector4d first =
      (ToEigen(image.indexToWorld({ 0, 1.0 * (row % image.size.y), 1.0 * slice })) - centre).homogeneous();
    sums += (moments[0] * first + moments[1] * alongRow) * first.transpose() +
            (moments[1] * first + moments[2] * alongRow) * alongRow.transpose();
  }
  if (sums(3, 3) <= 0)
  {
    return {};
  }
  sums /= sums(3, 3);
  const Eigen::Vector3d mean = sums.col(3).head<3>();
  const Eigen::Matrix3d covariance = sums.topLeftCorner<3, 3>() - mean * mean.transpose();
  return Mass{ centre + mean, Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(covariance).eigenvectors() };
}

// Axes have no sign, so this is the smallest of the rotations that match them.
Eigen::Matrix3d
RotationBetween(const Eigen::Matrix3d & from, const Eigen::Matrix3d & to)
{
  const Eigen::Vector3d agreement = (from.transpose() * to).diagonal();
  Eigen::Vector3d       signs = agreement.unaryExpr([](double cosine) { return cosine < 0 ? -1.0 : 1.0; });
  if ((to * signs.asDiagonal() * from.transpose()).determinant() < 0)
  {
    Eigen::Index weakest = 0;
    agreement.cwiseAbs().minCoeff(&weakest);
    signs[weakest] *= -1;
  }
  return to * signs.asDiagonal() * from.transpose();
}

AffineMap
RigidMap(const Eigen::Matrix3d & rotation, const Eigen::Vector3d & from, const Eigen::Vector3d & to)
{
  const Eigen::Vector3d offset = to - rotation * from;
  AffineMap             map;
  for (int row = 0; row < 3; ++row)
  {
    map.rows[row] = { rotation(row, 0), rotation(row, 1), rotation(row, 2), offset[row] };
  }
  return map;
}

double
HalfHeightOf(const PreparedImage & prepared)
{
  const auto & image = prepared.frame;
  const auto & row = image.indexToWorld.rows[2];
  return (std::abs(row[0]) * (image.size.x - 1) + std::abs(row[1]) * (image.size.y - 1) +
          std::abs(row[2]) * (image.size.z - 1)) /
         2;
}
} // namespace

Vector
CentreOf(const Volume & volume)
{
  return volume.indexToWorld({ 0.5 * (volume.size.x - 1), 0.5 * (volume.size.y - 1), 0.5 * (volume.size.z - 1) });
}

AffineMap
BetweenCentres(const Pair & pair)
{
  return RigidMap(Eigen::Matrix3d::Identity(), ToEigen(CentreOf(pair.fixed.At(1).image)),
                  ToEigen(CentreOf(pair.moving.At(1).image)));
}

Guesses
GuessesFor(const Pair & pair)
{
  const Eigen::Matrix3d noRotation = Eigen::Matrix3d::Identity();
  std::vector<Start>    starts{ { StartKind::Headers, {} }, { StartKind::Centres, BetweenCentres(pair) } };

  // A masked part of one image says nothing about where the whole of the other lies.
  const bool                usesMasks = pair.fixed.At(1).mask && pair.moving.At(1).mask;
  const std::optional<Mass> from = MassOf(pair.executor, pair.fixed, pair.coarsestShrink, usesMasks);
  const std::optional<Mass> to = MassOf(pair.executor, pair.moving, pair.coarsestShrink, usesMasks);
  if (!from || !to)
  {
    return { starts, starts.back().matrix, CentreOf(pair.fixed.At(1).image) };
  }
  starts.push_back({ StartKind::Centroids, RigidMap(noRotation, from->centroid, to->centroid) });
  starts.push_back({ StartKind::Axes, RigidMap(RotationBetween(from->axes, to->axes), from->centroid, to->centroid) });
  return { starts, starts[2].matrix, { from->centroid[0], from->centroid[1], from->centroid[2] } };
}

AffineMap
MapOf(const Start & start, const Pair & pair)
{
  const AffineMap centres = AffineMap::Translation(Difference(CentreOf(pair.moving.frame), CentreOf(pair.fixed.frame)));
  switch (start.method)
  {
    case StartKind::Matrix:
      return start.matrix;
    case StartKind::Origins:
      return AffineMap::Translation(pair.moving.frame.indexToWorld({})) *
             AffineMap::Translation(pair.fixed.frame.indexToWorld({})).Inverse();
    case StartKind::Centres:
      return centres;
    case StartKind::Tops:
      return AffineMap::Translation({ 0, 0, HalfHeightOf(pair.moving) - HalfHeightOf(pair.fixed) }) * centres;
    case StartKind::Centroids:
      return GuessesFor(pair).anchor;
    case StartKind::Axes:
      return GuessesFor(pair).starts.back().matrix;
    default:
      return {};
  }
}
} // namespace clreg
