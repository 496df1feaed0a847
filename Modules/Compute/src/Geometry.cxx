#include "clregGeometry.h"

#include <Eigen/LU>
#include <Eigen/SVD>

namespace clreg
{
namespace
{
using Rows = Eigen::Matrix<double, 3, 4, Eigen::RowMajor>;

Eigen::Map<const Rows>
RowsOf(const AffineMap & map)
{
  return Eigen::Map<const Rows>(map.rows[0].data());
}

Eigen::Matrix3d
MatrixOf(const AffineMap & map)
{
  return RowsOf(map).leftCols<3>();
}

AffineMap
MapFrom(const Eigen::Matrix3d & matrix, const Eigen::Vector3d & offset)
{
  AffineMap map;
  Eigen::Map<Rows>(map.rows[0].data()) << matrix, offset;
  return map;
}
} // namespace

AffineMap
AffineMap::Translation(const Vector & offset)
{
  return MapFrom(Eigen::Matrix3d::Identity(), Eigen::Vector3d(offset.data()));
}

AffineMap
AffineMap::Scaling(const Vector & factors)
{
  return MapFrom(Eigen::Vector3d(factors.data()).asDiagonal(), Eigen::Vector3d::Zero());
}

Vector
AffineMap::operator()(const Vector & point) const
{
  const Eigen::Vector3d mapped = MatrixOf(*this) * Eigen::Vector3d(point.data()) + RowsOf(*this).col(3);
  return { mapped.x(), mapped.y(), mapped.z() };
}

AffineMap
AffineMap::operator*(const AffineMap & first) const
{
  return MapFrom(MatrixOf(*this) * MatrixOf(first), MatrixOf(*this) * RowsOf(first).col(3) + RowsOf(*this).col(3));
}

AffineMap
AffineMap::Inverse() const
{
  const Eigen::Matrix3d inverse = MatrixOf(*this).inverse();
  return MapFrom(inverse, -inverse * RowsOf(*this).col(3));
}

AffineMap
AffineMap::WithoutOffset() const
{
  return MapFrom(MatrixOf(*this), Eigen::Vector3d::Zero());
}

AffineMap
AffineMap::Transposed() const
{
  return MapFrom(MatrixOf(*this).transpose(), Eigen::Vector3d::Zero());
}

AffineMap
AffineMap::Orientation() const
{
  Eigen::Matrix3d axes = MatrixOf(*this).colwise().normalized();
  // Most are rotations but for rounding. Two Newton-Schulz steps remove that far sooner than a decomposition.
  if ((axes.transpose() * axes).isIdentity(1e-5))
  {
    for (int step = 0; step < 2; ++step)
    {
      axes += axes * (Eigen::Matrix3d::Identity() - axes.transpose() * axes) / 2;
    }
    return MapFrom(axes, Eigen::Vector3d::Zero());
  }
  const Eigen::JacobiSVD<Eigen::Matrix3d> svd(axes, Eigen::ComputeFullU | Eigen::ComputeFullV);
  return MapFrom(svd.matrixU() * svd.matrixV().transpose(), Eigen::Vector3d::Zero());
}

Vector
AffineMap::Scales() const
{
  const Eigen::RowVector3d lengths = MatrixOf(*this).colwise().norm();
  return { lengths.x(), lengths.y(), lengths.z() };
}

double
AffineMap::Determinant() const
{
  return MatrixOf(*this).determinant();
}

bool
AffineMap::IsInvertible() const
{
  const Vector scales = Scales();
  return RowsOf(*this).allFinite() && std::abs(Determinant()) > 1e-6 * scales[0] * scales[1] * scales[2];
}
} // namespace clreg
