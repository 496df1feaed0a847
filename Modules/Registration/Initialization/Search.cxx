#include "Initialization/Search.h"

#include <algorithm>
#include <cmath>

namespace clreg
{
namespace
{
const double     Degree = std::acos(-1.0) / 180;
constexpr double ShiftShare = 0.28; // Of the longer image, on each axis.

AffineMap
Rotation(const Vector & axis, double angle)
{
  AffineMap rotation;
  for (int row = 0; row < 3; ++row)
  {
    for (int column = 0; column < 3; ++column)
    {
      const double cross = row == column ? 0 : axis[3 - row - column] * ((row + 1) % 3 == column ? -1 : 1);
      rotation.rows[row][column] = (row == column ? std::cos(angle) : 0) + std::sin(angle) * cross +
                                   (1 - std::cos(angle)) * axis[row] * axis[column];
    }
  }
  return rotation;
}

// By one angle, about axes that spiral evenly over the sphere.
void
AddShell(std::vector<AffineMap> & rotations, int count, double degrees)
{
  const double goldenAngle = 180 * Degree * (3 - std::sqrt(5.0));
  for (int n = 0; n < count; ++n)
  {
    const double z = 1 - (2 * n + 1.0) / count;
    const double radius = std::sqrt(1 - z * z);
    rotations.push_back(
      Rotation({ radius * std::cos(n * goldenAngle), radius * std::sin(n * goldenAngle), z }, degrees * Degree));
  }
}

// A header with a wrong direction leaves the voxel axes swapped or reversed.
void
AddAxisSwaps(std::vector<AffineMap> & rotations, const AffineMap & fixedAxes, const AffineMap & movingAxes)
{
  std::array<int, 3> order{ 0, 1, 2 };
  do
  {
    for (unsigned int signs = 0; signs < 8; ++signs)
    {
      AffineMap swap = AffineMap::Scaling({ 0, 0, 0 });
      for (unsigned int row = 0; row < 3; ++row)
      {
        swap.rows[row][order[row]] = (signs >> row & 1U) != 0 ? -1 : 1;
      }
      if (const AffineMap rotation = movingAxes * swap * fixedAxes.Transposed(); rotation.Determinant() > 0)
      {
        rotations.push_back(rotation);
      }
    }
  } while (std::next_permutation(order.begin(), order.end()));
}

std::vector<AffineMap>
RotationsFor(const Volume & fixed, const Volume & moving)
{
  const AffineMap        movingAxes = moving.indexToWorld.Orientation();
  const Index            size = IndexOf(moving.size);
  const auto             flat = std::find(size.begin(), size.end(), 1) - size.begin();
  std::vector<AffineMap> rotations;
  if (flat < 3)
  {
    const Vector normal{ movingAxes.rows[0][flat], movingAxes.rows[1][flat], movingAxes.rows[2][flat] };
    for (int degrees = 10; degrees < 360; degrees += 10)
    {
      rotations.push_back(Rotation(normal, degrees * Degree));
    }
    return rotations;
  }
  AddShell(rotations, 10, 30);
  AddShell(rotations, 28, 58);
  AddAxisSwaps(rotations, fixed.indexToWorld.Orientation(), movingAxes);
  return rotations;
}

// The fixed box's length along each of the moving image's axes.
Vector
LengthsAlong(const AffineMap & axes, const AffineMap & boxToWorld)
{
  return (axes.Transposed() * boxToWorld).Transposed().Scales();
}

AffineMap
Between(const Vector & from, const AffineMap & rotation, const Vector & to)
{
  return AffineMap::Translation(to) * rotation * AffineMap::Translation({ -from[0], -from[1], -from[2] });
}
} // namespace

std::vector<Start>
TrialsAround(const AffineMap &     anchor,
             const Vector &        pivot,
             const PreparedImage & fixed,
             const PreparedImage & moving,
             bool                  rotates)
{
  std::vector<Start> trials;
  for (const AffineMap & rotation :
       rotates ? RotationsFor(fixed.At(1).image, moving.At(1).image) : std::vector<AffineMap>())
  {
    trials.push_back({ StartKind::Matrix, Between(pivot, rotation, anchor(pivot)) });
  }

  const AffineMap axes = moving.At(1).image.indexToWorld.Orientation();
  const Vector    movingLengths = moving.boxToWorld.Scales();
  const Vector    fixedLengths = LengthsAlong(axes, fixed.boxToWorld);
  const Vector    middle{ 0.5, 0.5, 0.5 };
  for (int cell = 0; cell < 27; ++cell)
  {
    const Index signs{ cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1 };
    Vector      shift{};
    bool        leavesPlane = false;
    for (int axis = 0; axis < 3; ++axis)
    {
      shift[axis] = static_cast<double>(signs[axis]) * ShiftShare * std::max(movingLengths[axis], fixedLengths[axis]);
      leavesPlane = leavesPlane || (signs[axis] != 0 && movingLengths[axis] == 0);
    }
    if (!leavesPlane)
    {
      const Vector target = AffineMap::Translation(axes(shift))(moving.boxToWorld(middle));
      trials.push_back({ StartKind::Matrix, Between(fixed.boxToWorld(middle), {}, target) });
    }
  }
  return trials;
}
} // namespace clreg
