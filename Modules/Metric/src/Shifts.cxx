#include "clregShifts.h"

#include "Compute/Volume.h"
#include "ControlPointGatherMath.h"
#include "clregFields.h"

#include <algorithm>
#include <numeric>

namespace clreg
{
namespace
{
std::vector<double>
LargestWeights(const Spline & spline, const std::vector<Vector> & points)
{
  const AffineMap     toGrid = spline.knotToWorld.Inverse();
  const Extent        size = ExtentOf(spline.size);
  std::vector<double> largest(spline.KnotCount());
  for (const Vector & point : points)
  {
    const Vector                         at = toGrid(point);
    std::array<std::array<double, 4>, 3> weights{ { { 1 }, { 1 }, { 1 } } };
    Index                                first{};
    for (int axis = 0; axis < spline.Dimension(); ++axis)
    {
      const auto   controlPoints = static_cast<int>(spline.size[axis]);
      const double cell = CellOf(at[axis], controlPoints, spline.order);
      first[axis] = static_cast<std::int64_t>(cell);
      for (int controlPoint = 0; controlPoint <= spline.order; ++controlPoint)
      {
        weights[axis][controlPoint] =
          IsInDomain(at[axis], controlPoints, spline.order) *
          WeightInCell(spline.order, controlPoint, FractionOfCell(at[axis], cell, spline.order));
      }
    }
    for (int place = 0; place < BatchControlPoints; ++place)
    {
      const Index controlPoint{ place % 4, place / 4 % 4, place / 16 };
      if (const double weight = weights[0][controlPoint[0]] * weights[1][controlPoint[1]] * weights[2][controlPoint[2]];
          weight > 0)
      {
        double & held = largest[((first[2] + controlPoint[2]) * size.y + first[1] + controlPoint[1]) * size.x +
                                first[0] + controlPoint[0]];
        held = std::max(held, weight);
      }
    }
  }
  return largest;
}
} // namespace

double
SmallestKnotShift(const Chain & chain, const std::vector<Vector> & points, double change, double negligible)
{
  const auto & spline = std::get<Spline>(chain.front());
  const Vector stretches = LinearPartOf(chain).Scales();
  double       smallest = 0;
  for (const double weight : LargestWeights(spline, points))
  {
    for (int axis = 0; axis < spline.Dimension(); ++axis)
    {
      const double shift = std::abs(change) * weight * stretches[axis];
      smallest = shift > negligible && (smallest == 0 || shift < smallest) ? shift : smallest;
    }
  }
  return smallest;
}

// The shift is that of a lone spline or field whose vectors are the step's, after the linear part. They are scaled to
// dwarf the grid, so that adding them to a voxel's index in float loses nothing.
BackendReport
LargestShift(const Execution &           execution,
             const Chain &               chain,
             const std::vector<double> & step,
             const ImageView &           grid,
             double &                    distance)
{
  Chain             alone{ chain.front() };
  auto *            spline = std::get_if<Spline>(&alone.front());
  const std::size_t count = KnotCountOf(alone);
  const std::size_t dimension = step.size() / count;
  const std::size_t vectorStep = spline != nullptr ? 1 : dimension;
  const std::size_t axisStep = spline != nullptr ? count : 1;
  const double      largest = std::accumulate(step.begin(), step.end(), 0.0,
                                              [](double most, double value) { return std::max(most, std::abs(value)); });
  const double      factor = largest > 0 ? 1e4 * grid.indexToWorld.Scales()[0] / largest : 1;
  const auto        linear = LinearPartOf(chain).rows;

  const auto vectors = std::make_shared<std::vector<double>>(step.size());
  for (std::size_t n = 0; n < count; ++n)
  {
    for (std::size_t row = 0; row < dimension; ++row)
    {
      for (std::size_t column = 0; column < dimension; ++column)
      {
        (*vectors)[n * vectorStep + row * axisStep] +=
          factor * linear[row][column] * step[n * vectorStep + column * axisStep];
      }
    }
  }
  if (spline != nullptr)
  {
    spline->coefficients = { vectors, vectors->data() };
  }
  else
  {
    ImageView & field = std::get<DisplacementField>(alone.front()).vectors;
    field.pixels = vectors->data();
    field.type = PixelType::Float64;
  }
  BackendReport report = LargestMove(execution, alone, grid, distance);
  distance /= factor;
  return report;
}
} // namespace clreg
