#include "IO/Axes.h"

#include "Compute/Text.h"

#include <cmath>
#include <map>

namespace clreg
{
AffineMap
RotationOfVersor(const Vector & part)
{
  const double length = std::hypot(part[0], part[1], part[2]);
  const Vector v = length > 1 ? AffineMap::Scaling({ 1 / length, 1 / length, 1 / length })(part) : part;
  const double w = std::sqrt(std::max(1 - length * length, 0.0));
  AffineMap    rotation;
  for (int axis = 0; axis < 3; ++axis)
  {
    const int first = (axis + 1) % 3;
    const int second = (axis + 2) % 3;
    rotation.rows[axis][axis] = 1 - 2 * (v[first] * v[first] + v[second] * v[second]);
    rotation.rows[second][first] = 2 * (v[first] * v[second] + w * v[axis]);
    rotation.rows[first][second] = 2 * (v[first] * v[second] - w * v[axis]);
  }
  return rotation;
}

AffineMap
RotationAbout(int axis, double angle)
{
  const int first = (axis + 1) % 3;
  const int second = (axis + 2) % 3;
  AffineMap rotation;
  rotation.rows[first][first] = rotation.rows[second][second] = std::cos(angle);
  rotation.rows[second][first] = std::sin(angle);
  rotation.rows[first][second] = -std::sin(angle);
  return rotation;
}

Vector
CrossProduct(const Vector & a, const Vector & b)
{
  return { a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0] };
}

Vector
UnitVector(const Vector & vector)
{
  const double length = std::hypot(vector[0], vector[1], vector[2]);
  return length > 0 ? Vector{ vector[0] / length, vector[1] / length, vector[2] / length } : vector;
}

AffineMap
MapOfColumns(const Vector & x, const Vector & y, const Vector & z, const Vector & offset)
{
  AffineMap map;
  for (int row = 0; row < 3; ++row)
  {
    map.rows[row] = { x[row], y[row], z[row], offset[row] };
  }
  return map;
}

double
ShearOf(const AffineMap & grid)
{
  const auto   products = (grid.Transposed() * grid).rows;
  const Vector lengths = grid.Scales();
  const auto   cosine = [&](int a, int b) { return std::abs(products[a][b]) / (lengths[a] * lengths[b]); };
  return std::max({ cosine(0, 1), cosine(0, 2), cosine(1, 2) });
}

double
FarthestApart(const AffineMap & grid, const AffineMap & other, const Index & size)
{
  const AffineMap between = grid.Inverse() * other;
  double          farthest = 0;
  for (unsigned int corner = 0; corner < 8; ++corner)
  {
    const auto   end = [&](unsigned int axis) { return (corner >> axis & 1U) * static_cast<double>(size[axis] - 1); };
    const Vector moved = between({ end(0), end(1), end(2) });
    farthest = std::max(farthest, std::hypot(moved[0] - end(0), moved[1] - end(1), moved[2] - end(2)));
  }
  return farthest;
}

std::optional<double>
MillimetresIn(const std::string & unit)
{
  static const std::map<std::string, double> units{ { "nm", 1e-6 },     { "nanometer", 1e-6 },  { "nanometre", 1e-6 },
                                                    { "um", 1e-3 },     { "\u00b5m", 1e-3 },    { "\u03bcm", 1e-3 },
                                                    { "micron", 1e-3 }, { "micrometer", 1e-3 }, { "micrometre", 1e-3 },
                                                    { "mm", 1 },        { "millimeter", 1 },    { "millimetre", 1 },
                                                    { "cm", 10 },       { "centimeter", 10 },   { "centimetre", 10 },
                                                    { "m", 1000 },      { "meter", 1000 },      { "metre", 1000 } };
  std::string                                word = Lowercase(Trimmed(unit, " \""));
  word.resize(word.size() - (word.size() > 3 && word.back() == 's' ? 1 : 0));
  return units.count(word) > 0 ? std::optional(units.at(word)) : std::nullopt;
}
} // namespace clreg
