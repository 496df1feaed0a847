#include "Auto/Search.h"

#include "Auto/Tuning.h"
#include <algorithm>
#include <cmath>

namespace clreg
{
namespace
{
const double Degree = std::acos(-1.0) / 180;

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

// A lattice about the boxes' centres, along the moving image's axes.
void
AddShifts(std::vector<AffineMap> & trials, const Pair & pair, const Index & counts, const Vector & steps)
{
  const AffineMap axes = pair.moving.At(1).image.indexToWorld.Orientation();
  const Vector    middle{ 0.5, 0.5, 0.5 };
  for (std::int64_t cell = 0; cell < counts[0] * counts[1] * counts[2]; ++cell)
  {
    const Index at{ cell % counts[0], cell / counts[0] % counts[1], cell / counts[0] / counts[1] };
    Vector      shift{};
    for (int axis = 0; axis < 3; ++axis)
    {
      shift[axis] = 0.5 * static_cast<double>(2 * at[axis] + 1 - counts[axis]) * steps[axis];
    }
    trials.push_back(
      Between(pair.fixed.boxToWorld(middle), {}, AffineMap::Translation(axes(shift))(pair.moving.boxToWorld(middle))));
  }
}
} // namespace

std::vector<AffineMap>
RotationTrials(const Pair & pair, const Guesses & guesses)
{
  std::vector<AffineMap> trials = RotationsFor(pair.fixed.At(1).image, pair.moving.At(1).image);
  for (AffineMap & trial : trials)
  {
    trial = Between(guesses.pivot, trial, guesses.anchor(guesses.pivot));
  }
  return trials;
}

std::vector<AffineMap>
ShiftTrials(const Pair & pair)
{

  const AffineMap axes = pair.moving.At(1).image.indexToWorld.Orientation();
  const Vector    moving = pair.moving.boxToWorld.Scales();
  const Vector    fixed = LengthsAlong(axes, pair.fixed.boxToWorld);
  Index           counts{};
  Vector          steps{};
  for (int axis = 0; axis < 3; ++axis)
  {
    counts[axis] = moving[axis] > 0 ? 3 : 1;
    steps[axis] = Tuned.search.shiftShare * std::max(moving[axis], fixed[axis]);
  }
  std::vector<AffineMap> trials;
  AddShifts(trials, pair, counts, steps);

  // A slab or a small part may lie anywhere along the axes on which it is short.
  const auto isShort = [&](int axis) { return moving[axis] > 2 * fixed[axis]; };
  const int  shortAxes = (isShort(0) ? 1 : 0) + (isShort(1) ? 1 : 0) + (isShort(2) ? 1 : 0);
  for (int axis = 0; axis < 3; ++axis)
  {
    counts[axis] = isShort(axis) ? std::array{ 17, 7, 5 }.at(shortAxes - 1) : 1;
    steps[axis] = (moving[axis] - fixed[axis] / 2) / static_cast<double>(counts[axis]);
  }
  if (shortAxes > 0)
  {
    AddShifts(trials, pair, counts, steps);
  }
  return trials;
}

std::vector<AffineMap>
ScaleTrials(const Pair & pair, const Guesses & guesses)
{
  const Vector           middle{ 0.5, 0.5, 0.5 };
  std::vector<AffineMap> trials;
  for (const double scale : SearchedScales)
  {
    const AffineMap scaling = AffineMap::Scaling({ scale, scale, scale });
    trials.push_back(Between(guesses.pivot, scaling, guesses.anchor(guesses.pivot)));
    trials.push_back(Between(pair.fixed.boxToWorld(middle), scaling, pair.moving.boxToWorld(middle)));
  }
  return trials;
}

std::vector<AffineMap>
MirrorTrials(const Pair & pair, const Guesses & guesses)
{
  const Volume &         moving = pair.moving.At(1).image;
  const AffineMap        axes = moving.indexToWorld.Orientation();
  std::vector<AffineMap> trials;
  for (const Vector & signs : { Vector{ -1, 1, 1 }, Vector{ 1, -1, 1 }, Vector{ 1, 1, -1 }, Vector{ -1, -1, -1 } })
  {
    const auto staysInPlane = [&](int axis) { return signs[axis] > 0 || IndexOf(moving.size)[axis] > 1; };
    if (staysInPlane(0) && staysInPlane(1) && staysInPlane(2))
    {
      trials.push_back(
        Between(guesses.pivot, axes * AffineMap::Scaling(signs) * axes.Transposed(), guesses.anchor(guesses.pivot)));
    }
  }
  return trials;
}
} // namespace clreg
