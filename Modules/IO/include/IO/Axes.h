#pragma once

#include "clregGeometry.h"

#include <algorithm>
#include <optional>
#include <string>

namespace clreg
{
/** From RAS to LPS, and back. */
inline const AffineMap FlipXY{ { { { -1, 0, 0, 0 }, { 0, -1, 0, 0 }, { 0, 0, 1, 0 } } } };

/** From the vector part of a unit quaternion. */
AffineMap
RotationOfVersor(const Vector & part);

AffineMap
RotationAbout(int axis, double angle);

Vector
CrossProduct(const Vector & a, const Vector & b);

/** Zero stays zero. */
Vector
UnitVector(const Vector & vector);

AffineMap
MapOfColumns(const Vector & x, const Vector & y, const Vector & z, const Vector & offset = {});

/** The largest cosine between two of a grid's axes. */
double
ShearOf(const AffineMap & grid);

/** At the grid's corners, in its voxels. */
double
FarthestApart(const AffineMap & grid, const AffineMap & other, const Index & size);

/** Nothing for a word that is no unit of length. */
std::optional<double>
MillimetresIn(const std::string & unit);

/** Of a symmetric matrix that is stored as its upper triangle, row by row: six values, or three in 2-D. */
template <typename TValue>
AffineMap
TensorIn(const TValue * values, int dimension)
{
  AffineMap tensor = AffineMap::Scaling({ 0, 0, 0 });
  for (int row = 0; row < dimension; ++row)
  {
    for (int column = row; column < dimension; ++column)
    {
      tensor.rows[row][column] = tensor.rows[column][row] = *values++;
    }
  }
  return tensor;
}

template <typename TValue>
void
PutTensor(const AffineMap & tensor, int dimension, TValue * values)
{
  const auto & r = tensor.rows;
  const auto   upper = dimension == 3 ? std::array{ r[0][0], r[0][1], r[0][2], r[1][1], r[1][2], r[2][2] }
                                      : std::array{ r[0][0], r[0][1], r[1][1], 0.0, 0.0, 0.0 };
  std::transform(upper.begin(), upper.begin() + (dimension == 3 ? 6 : 3), values,
                 [](double x) { return static_cast<TValue>(x); });
}
} // namespace clreg
