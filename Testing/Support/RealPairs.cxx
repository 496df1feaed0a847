#include "RealPairs.h"

#include "IO/PointFile.h"
#include "Painted.h"
#include "Resample/Pyramid.h"
#include "clregEvaluation.h"
#include "clregFields.h"

namespace clreg::testing
{
namespace
{
Extent
SizeOfImage(const clreg::Image & image)
{
  return ExtentOf(image.view.region.size);
}

clreg::Image
OnGridOf(const clreg::Image & image, const clreg::Image & grid, Interpolation interpolation)
{
  clreg::Image sampled = grid.Blank(PixelType::Float32);
  Resample({ Backend::CPU, 2, {}, {} }, image.View(), {}, sampled.view, { interpolation, true, {} });
  return sampled;
}
} // namespace

Vector
Side::Centre() const
{
  return (image.view.indexToWorld * Centred(SizeOfImage(image)).Inverse())({});
}

double
Side::Spacing() const
{
  return std::pow(std::abs(image.view.indexToWorld.Determinant()), 1.0 / image.dimension);
}

Side
ReadSide(const std::string & image, const std::string & labels)
{
  const clreg::Image read = ReadImage(image, Channels::ToLuminance);
  return { OnGridOf(read, read, Interpolation::Nearest),
           std::filesystem::exists(labels) ? std::optional(ReadImage(labels, Channels::ToLuminance)) : std::nullopt };
}

RealPair
ReadRealPair(const std::filesystem::path & folder)
{
  const auto read = [&folder](const char * name)
  {
    const std::string stem = folder / name;
    const auto        has = [&stem](const char * ending) { return std::filesystem::exists(stem + ending); };
    Side side = ReadSide(stem + (has(".jpg") ? ".jpg" : has(".png") ? ".png" : ".nii.gz"), stem + "_seg.nii.gz");
    if (std::filesystem::exists(stem + "_points.txt"))
    {
      side.points = ReadPointFile(stem + "_points.txt", side.image.dimension, {}).Places();
    }
    return side;
  };
  return { read("fixed"), read("moving") };
}

Side
Shrunk(const Side & side, double spacing)
{
  const Volume whole{ side.image.pixels, SizeOfImage(side.image), side.image.view.indexToWorld };
  const Volume small = Shrink({ nullptr, 2 }, whole, CoarserGrid(whole, spacing));
  Side         shrunk = side;
  shrunk.image.view = { HostData(small.values), PixelType::Float32, { {}, IndexOf(small.size) }, small.indexToWorld };
  shrunk.image.pixels = small.values;
  shrunk.labels =
    side.labels ? std::optional(OnGridOf(*side.labels, shrunk.image, Interpolation::Nearest)) : std::nullopt;
  return shrunk;
}

Side
Relocated(Side side, const AffineMap & move)
{
  side.image.view.indexToWorld = move * side.image.view.indexToWorld;
  if (side.labels)
  {
    side.labels->view.indexToWorld = move * side.labels->view.indexToWorld;
  }
  std::transform(side.points.begin(), side.points.end(), side.points.begin(), move);
  return side;
}

Side
Repainted(Side side, const std::function<double(double, const Vector &)> & change)
{
  const float * value = HostData(side.image.pixels);
  side.image = Painted(SizeOfImage(side.image), side.image.view.indexToWorld,
                       [&](const Vector & p) { return change(*value++, p); });
  return side;
}

Side
Slab(Side side, int axis, int first, int count)
{
  clreg::Image grid = side.image;
  Vector       offset{};
  offset[axis] = first;
  grid.view.region.size[axis] = count;
  grid.view.indexToWorld = grid.view.indexToWorld * AffineMap::Translation(offset);
  side.image = OnGridOf(side.image, grid, Interpolation::Nearest);
  return side;
}

Side
Padded(Side side, int voxels)
{
  for (int axis = 0; axis < side.image.dimension; ++axis)
  {
    side = Slab(side, axis, -voxels, static_cast<int>(side.image.view.region.size[axis]) + 2 * voxels);
  }
  return side;
}

Side
Bent(Side side, double share)
{
  const int    dimension = side.image.dimension;
  const double breadth =
    side.Spacing() * std::pow(static_cast<double>(side.image.view.region.Count()), 1.0 / dimension);
  const auto moved = [&](const Vector & from, const Vector & at, double sign)
  {
    Vector to = from;
    for (int axis = 0; axis < dimension; ++axis)
    {
      to[axis] += sign * share * breadth * std::sin(7 * at[(axis + dimension - 1) % dimension] / breadth + axis);
    }
    return to;
  };
  const auto bend = [&](const clreg::Image & image, bool isLabels)
  {
    const std::vector<double> values = NumbersOf(image);
    const Extent              size = SizeOfImage(image);
    const AffineMap           toIndex = image.view.indexToWorld.Inverse();
    return Painted(size, image.view.indexToWorld,
                   [&](const Vector & p)
                   {
                     Vector at = toIndex(moved(p, p, 1));
                     for (int axis = 0; axis < 3; ++axis)
                     {
                       at[axis] = std::clamp(isLabels ? std::round(at[axis]) : at[axis], 0.0,
                                             static_cast<double>(IndexOf(size)[axis] - 1));
                     }
                     return LinearAt(values, size, at);
                   });
  };
  side.image = bend(side.image, false);
  side.labels = side.labels ? std::optional(bend(*side.labels, true)) : std::nullopt;
  for (Vector & point : side.points)
  {
    const Vector target = point;
    for (int iteration = 0; iteration < 20; ++iteration)
    {
      point = moved(target, point, -1);
    }
  }
  return side;
}

Side
Shaded(const Side & side)
{
  const Vector centre = side.Centre();
  const double width = side.image.view.indexToWorld.Scales()[0] * SizeOfImage(side.image).x;
  return Repainted(side, [&](double value, const Vector & p)
                   { return value * (1 + 0.5 * std::sin((4 * (p[1] - centre[1]) + 2 * (p[0] - centre[0])) / width)); });
}

Side
WithHotSpot(const Side & side, const Vector & centre, double radius)
{
  // The mean of the values, each weighed by itself, so that the background does not count.
  const std::vector<double> values = NumbersOf(side.image);
  const double              lowest = *std::min_element(values.begin(), values.end());
  double                    sum = 0;
  double                    squares = 0;
  for (const double value : values)
  {
    sum += value - lowest;
    squares += (value - lowest) * (value - lowest);
  }
  return Repainted(side, [&](double value, const Vector & p)
                   { return Distance(p, centre) < radius ? lowest + 100 * squares / sum : value; });
}

double
ScoreOf(const Execution & execution, const RealPair & pair, const Chain & transform)
{
  if (pair.fixed.points.empty() && pair.fixed.labels && pair.moving.labels)
  {
    return CompareStructures(execution, StructuresOf(pair.fixed.labels->View(), "fixed"),
                             StructuresOf(pair.moving.labels->View(), "moving"), transform, pair.fixed.image.dimension,
                             true)
      .MeanDice();
  }
  double sum = 0;
  for (std::size_t n = 0; n < pair.fixed.points.size(); ++n)
  {
    sum += Distance(Through(transform, pair.fixed.points[n]), pair.moving.points.at(n));
  }
  return sum / static_cast<double>(pair.fixed.points.size());
}

std::size_t
FoldedVoxels(const Execution & execution, const clreg::Image & fixed, const Chain & transform)
{
  const clreg::Image field = fixed.Blank(PixelType::Float32, PixelKind::Vector, fixed.dimension);
  const clreg::Image factors = fixed.Blank(PixelType::Float32);
  ChainToField(execution, transform, field.view, {});
  JacobianDeterminant(execution, field.View(), factors.view, PhysicalJacobian(fixed.view.indexToWorld));
  const float * first = HostData(factors.pixels);
  return std::count_if(first, first + fixed.view.region.Count(), [](float factor) { return !(factor > 0); });
}

RegistrationResult
Registered(const Execution & execution, const RealPair & pair, RegistrationSettings settings)
{
  settings.dimension = pair.fixed.image.dimension;
  return Register(execution, { pair.fixed.image.View(), {}, "fixed", {} },
                  { pair.moving.image.View(), {}, "moving", {} }, settings,
                  pair.fixed.image.Blank(PixelType::Float32).view);
}
} // namespace clreg::testing
