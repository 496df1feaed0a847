#include "Schedule.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr double FewestVoxelsAcross = 14;
constexpr double VoxelsPerKnot = 3;
constexpr double MostSavedBytes = 90e6;
constexpr double MostSamples = 500000; // With a lattice's rounding, still within what a histogram can count.

// Over the axes that have more than one voxel.
double
GeometricMean(const Vector & values, const Vector & lengths)
{
  double product = 1;
  int    count = 0;
  for (int axis = 0; axis < 3; ++axis)
  {
    product *= lengths[axis] > 0 ? values[axis] : 1;
    count += lengths[axis] > 0 ? 1 : 0;
  }
  return std::pow(product, 1.0 / count);
}

std::vector<LinearRound>
LinearRounds(const Schedule & schedule, const Vector & lengths, double breadth, TransformKind transform)
{
  // Samples fill the fixed box, so more are drawn where a mask or a small moving image lets few of them count.
  double drawnPerCounted = 1;
  for (const double length : lengths)
  {
    drawnPerCounted *= length > 0 ? length / breadth : 1;
  }
  drawnPerCounted = std::max(drawnPerCounted, 1.0);

  // A B-spline absorbs what error is left, so before one the linear fit is rougher.
  const bool isFinal = transform != TransformKind::BSpline;
  const auto round = [&](bool isRigid, int shrink, int iterations)
  {
    double voxels = 1;
    for (const double length : lengths)
    {
      voxels *= 1 + length / (shrink * schedule.finestSpacing);
    }
    const double samples = std::clamp(voxels, 4096 * drawnPerCounted, (isFinal ? 262144 : 32768) * drawnPerCounted);
    return LinearRound{ isRigid, shrink, iterations, static_cast<int>(std::min(samples, MostSamples)) };
  };
  std::vector<LinearRound> rounds{ round(true, schedule.coarsestShrink, 80) };
  const int                first = std::max(schedule.coarsestShrink / 2, 1);
  for (int shrink = first; shrink >= std::min(first, isFinal ? 1 : 2); shrink /= 2)
  {
    rounds.push_back(round(transform == TransformKind::Rigid, shrink, shrink == first ? 80 : 40));
  }
  return rounds;
}

double
SavedBytes(const std::vector<SplineRound> & rounds, const Vector & lengths)
{
  double bytes = 0;
  for (const SplineRound & round : rounds)
  {
    double knots = round.links;
    for (const double length : lengths)
    {
      knots *= length > 0 ? length / round.knotSpacing + 10 : 1;
    }
    bytes += 3 * sizeof(double) * knots;
  }
  return bytes;
}

std::vector<SplineRound>
SplineRounds(const Schedule & schedule, const Vector & lengths)
{
  std::vector<SplineRound> rounds;
  for (int shrink = schedule.coarsestShrink; shrink >= 1; shrink /= 2)
  {
    const bool isEnd = shrink == 1 || shrink == schedule.coarsestShrink;
    rounds.push_back(
      { shrink, isEnd ? 2 : 4, std::min(5 + 5 * shrink, 20), VoxelsPerKnot * shrink * schedule.finestSpacing });
  }
  while (SavedBytes(rounds, lengths) > MostSavedBytes)
  {
    const double finest = 1.05 * rounds.back().knotSpacing;
    for (SplineRound & round : rounds)
    {
      round.knotSpacing = std::max(round.knotSpacing, finest);
    }
  }
  return rounds;
}
} // namespace

Schedule
ScheduleFor(const Scan & fixed, const Scan & moving, TransformKind transform)
{
  const Volume & image = fixed.At(1).image;
  const Vector   lengths = fixed.BoxToWorld().Scales();
  const Vector   wholeLengths =
    (image.indexToWorld * AffineMap::Scaling({ image.size.x - 1.0, image.size.y - 1.0, image.size.z - 1.0 })).Scales();
  Schedule schedule;
  schedule.finestSpacing = GeometricMean(image.indexToWorld.Scales(), lengths);
  const double breadth = std::min(fixed.Breadth(), moving.Breadth());
  while (breadth / (2 * schedule.coarsestShrink * schedule.finestSpacing) >= FewestVoxelsAcross)
  {
    schedule.coarsestShrink *= 2;
  }
  schedule.linear = LinearRounds(schedule, lengths, breadth, transform);
  if (transform == TransformKind::BSpline)
  {
    schedule.splines = SplineRounds(schedule, wholeLengths);
  }
  return schedule;
}

double
CostOf(const LinearRound & round)
{
  return round.samples;
}

double
CostOf(const SplineRound & round, const Scan & fixed)
{
  return static_cast<double>(CountOf(fixed.At(round.shrink).image.size));
}
} // namespace clreg
