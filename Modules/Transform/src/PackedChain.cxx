#include "Transform/PackedChain.h"

#include "Compute/HostMemory.h"
#include "Compute/Volume.h"
#include "clregErrors.h"

#include <algorithm>
#include <limits>

namespace clreg
{
namespace
{
constexpr std::ptrdiff_t ControlPointGrain = 4096;

void
CheckControlPointCount(std::size_t count)
{
  if (count > MostChainKnots)
  {
    throw InputError("the transform has more than " + std::to_string(MostChainKnots) +
                     " B-spline control points and field voxels");
  }
}

template <typename Real>
void
PackControlPoints(const Executor & executor, const SplineLayout & layout, const Chain::value_type & step, Real * all)
{
  const auto toGrid = layout.knotToWorld.Inverse().rows;
  Real *     packed = all + std::ptrdiff_t{ 4 } * layout.firstControlPoint;
  // `vectorStep` and `componentStep` are in values.
  const auto pack = [&](const auto * values, int dimension, std::ptrdiff_t vectorStep, std::ptrdiff_t componentStep)
  {
    const auto packOne = [&](std::ptrdiff_t n)
    {
      const auto * first = values + n * vectorStep;
      const Vector move{ first[0], dimension > 1 ? first[componentStep] : 0,
                         dimension > 2 ? first[2 * componentStep] : 0 };
      for (int axis = 0; axis < 3; ++axis)
      {
        packed[4 * n + axis] =
          static_cast<Real>(toGrid[axis][0] * move[0] + toGrid[axis][1] * move[1] + toGrid[axis][2] * move[2]);
      }
      packed[4 * n + 3] = 0;
    };
    executor.ParallelFor(CountOf(layout.size), ControlPointGrain, OneByOne(packOne));
  };
  if (const auto * spline = std::get_if<Spline>(&step))
  {
    pack(spline->coefficients.get(), spline->Dimension(), 1, CountOf(layout.size));
    return;
  }
  const ImageView & field = std::get<DisplacementField>(step).vectors;
  field.type == PixelType::Float32
    ? pack(static_cast<const float *>(field.pixels), field.components, field.components, 1)
    : pack(static_cast<const double *>(field.pixels), field.components, field.components, 1);
}
} // namespace

std::size_t
KnotCountOf(const Chain & chain)
{
  std::size_t count = 0;
  for (const auto & step : chain)
  {
    const auto * spline = std::get_if<Spline>(&step);
    const auto * field = std::get_if<DisplacementField>(&step);
    count += spline != nullptr ? spline->KnotCount() : field != nullptr ? field->vectors.region.Count() : 0;
  }
  return count;
}

AffineMap
LinearPartOf(const Chain & chain)
{
  AffineMap product;
  for (const auto & step : chain)
  {
    const auto * map = std::get_if<AffineMap>(&step);
    product = map != nullptr ? *map * product : product;
  }
  return product;
}

PackedChain
LayOut(const Chain & chain)
{
  CheckControlPointCount(KnotCountOf(chain));
  PackedChain packed;
  int         firstControlPoint = 0;
  for (const auto & step : chain)
  {
    if (const auto * map = std::get_if<AffineMap>(&step))
    {
      packed.steps.emplace_back(*map);
      continue;
    }
    SplineLayout layout;
    if (const auto * spline = std::get_if<Spline>(&step))
    {
      layout = { spline->knotToWorld, ExtentOf(spline->size), firstControlPoint, spline->order };
    }
    else
    {
      const ImageView & field = std::get<DisplacementField>(step).vectors;
      layout = { field.BufferToWorld(), ExtentOf(field.region.size), firstControlPoint, FieldOrder };
    }
    packed.steps.emplace_back(layout);
    firstControlPoint += static_cast<int>(CountOf(layout.size));
  }
  return packed;
}

template <typename Real>
PackedChain
Pack(const Executor & executor, const Chain & chain)
{
  const std::size_t controlPointCount = KnotCountOf(chain);
  PackedChain       packed = LayOut(chain);
  if (controlPointCount > 0)
  {
    packed.controlPoints = executor.Allocate<Real>(4 * controlPointCount);
  }
  const Buffer onHost =
    executor.OnDevice() ? HostPool().Take(4 * controlPointCount * sizeof(Real)) : packed.controlPoints;
  for (std::size_t n = 0; n < chain.size(); ++n)
  {
    if (const auto * layout = std::get_if<SplineLayout>(&packed.steps[n]))
    {
      PackControlPoints(executor, *layout, chain[n], HostData<Real>(onHost));
    }
  }
  if (executor.OnDevice() && controlPointCount > 0)
  {
    executor.Write(packed.controlPoints, onHost.get(), 4 * controlPointCount * sizeof(Real));
  }
  return packed;
}

template PackedChain
Pack<float>(const Executor &, const Chain &);
template PackedChain
Pack<double>(const Executor &, const Chain &);

int
MakeRoom(const Executor & executor, PackedChain & chain, std::size_t controlPoints)
{
  std::size_t held = 0;
  for (const auto & step : chain.steps)
  {
    const auto * layout = std::get_if<SplineLayout>(&step);
    held += layout != nullptr ? CountOf(layout->size) : 0;
  }
  CheckControlPointCount(held + controlPoints);
  const Buffer larger = executor.Allocate(4 * (held + controlPoints));
  if (held > 0)
  {
    executor.Copy(larger, 0, chain.controlPoints, 4 * held * sizeof(float));
  }
  chain.controlPoints = larger;
  return static_cast<int>(held);
}

namespace
{
Spline
UnpackSpline(const Executor & executor, const SplineLayout & layout, const float * packed)
{
  const std::ptrdiff_t count = CountOf(layout.size);
  Spline               spline{ layout.knotToWorld, IndexOf(layout.size), {} };
  const auto planes = std::static_pointer_cast<double>(HostPool().Take(spline.Dimension() * count * sizeof(double)));
  executor.ParallelFor(count, ControlPointGrain,
                       [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                       {
                         for (int axis = 0; axis < spline.Dimension(); ++axis)
                         {
                           const auto row = layout.knotToWorld.rows[axis];
                           for (std::ptrdiff_t n = begin; n < end; ++n)
                           {
                             const float * controlPoint = packed + 4 * n;
                             planes.get()[axis * count + n] =
                               row[0] * controlPoint[0] + row[1] * controlPoint[1] + row[2] * controlPoint[2];
                           }
                         }
                       });
  spline.coefficients = planes;
  return spline;
}
} // namespace

Chain
Unpack(const Executor & executor, const PackedChain & chain, std::size_t splines)
{
  std::ptrdiff_t first = std::numeric_limits<int>::max();
  std::ptrdiff_t end = 0;
  for (std::size_t n = 0; n < splines; ++n)
  {
    const auto & layout = std::get<SplineLayout>(chain.steps[n]);
    first = std::min<std::ptrdiff_t>(first, layout.firstControlPoint);
    end = std::max(end, layout.firstControlPoint + CountOf(layout.size));
  }
  Chain unpacked;
  if (splines > 0)
  {
    const Buffer packed = HostPool().Take((end - first) * sizeof(Quad));
    executor.Read(packed.get(), chain.controlPoints, first * sizeof(Quad), (end - first) * sizeof(Quad));
    for (std::size_t n = 0; n < splines; ++n)
    {
      const auto & layout = std::get<SplineLayout>(chain.steps[n]);
      unpacked.emplace_back(UnpackSpline(executor, layout, HostData(packed) + 4 * (layout.firstControlPoint - first)));
    }
  }
  return unpacked;
}
} // namespace clreg
