#include "Transforms/ForeignReaders.h"

#include <Eigen/SVD>

// A field's numbers can be shifts or positions. The two readings differ by the identity, so where one keeps sizes, the
// other flattens space or doubles it.
namespace clreg
{
AffineMap
NearestAffineTo(const Image & field)
{
  const Index & size = field.view.region.size;
  const auto    middle = [&](int axis) { return static_cast<double>(size[axis] - 1) / 2; };
  const auto    count = static_cast<double>(field.view.region.Count());
  AffineMap     map = AffineMap::Scaling({ 0, 0, 0 });
  WithEachVector(field,
                 [&](const Vector & index, const Vector & vector)
                 {
                   // About its middle a grid's axes are uncorrelated, so each column is fitted by itself.
                   for (int entry = 0; entry < 12; ++entry)
                   {
                     const int    axis = entry % 4;
                     const double weight =
                       axis < 3 ? (index[axis] - middle(axis)) * 3 / (middle(axis) * (middle(axis) + 1)) : 1;
                     map.rows[entry / 4][axis] += weight * vector[entry / 4] / count;
                   }
                   return vector;
                 });
  return map * AffineMap::Translation({ -middle(0), -middle(1), -middle(2) });
}

AffineMap
SumOf(AffineMap a, const AffineMap & b)
{
  for (int entry = 0; entry < 12; ++entry)
  {
    a.rows[entry / 4][entry % 4] += b.rows[entry / 4][entry % 4];
  }
  return a;
}

bool
CouldAlignImages(const AffineMap & map)
{
  constexpr double leastStretch = 0.2;
  Eigen::Matrix3d  matrix;
  for (int entry = 0; entry < 9; ++entry)
  {
    matrix(entry / 3, entry % 3) = map.rows[entry / 3][entry % 3];
  }
  return map.Determinant() > 0 && Eigen::JacobiSVD<Eigen::Matrix3d>(matrix).singularValues().minCoeff() > leastStretch;
}
} // namespace clreg
