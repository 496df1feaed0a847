#include "PackedChain.h"

#include "HostMemory.h"
#include "Volume.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
constexpr std::ptrdiff_t KnotGrain = 4096;

template <typename Real>
void
PackKnots(const Executor & executor, const Spline & spline, Real * packed)
{
  const auto     toKnots = spline.knotToWorld.Inverse().rows;
  const auto     count = static_cast<std::ptrdiff_t>(spline.KnotCount());
  const double * planes = spline.coefficients.get();
  executor.ParallelFor(
    count, KnotGrain,
    [&](std::ptrdiff_t begin, std::ptrdiff_t end)
    {
      for (std::ptrdiff_t n = begin; n < end; ++n)
      {
        const Vector move{ planes[n], planes[n + count], spline.Dimension() == 3 ? planes[n + 2 * count] : 0 };
        for (int axis = 0; axis < 3; ++axis)
        {
          packed[4 * n + axis] =
            static_cast<Real>(toKnots[axis][0] * move[0] + toKnots[axis][1] * move[1] + toKnots[axis][2] * move[2]);
        }
        packed[4 * n + 3] = 0;
      }
    });
}
} // namespace

std::size_t
KnotCountOf(const Chain & chain)
{
  std::size_t count = 0;
  for (const auto & step : chain)
  {
    const auto * spline = std::get_if<Spline>(&step);
    count += spline != nullptr ? spline->KnotCount() : 0;
  }
  return count;
}

template <typename Real>
PackedChain
Pack(const Executor & executor, const Chain & chain, std::size_t spareKnots)
{
  const std::size_t knotCount = KnotCountOf(chain);
  if (knotCount + spareKnots > MostChainKnots)
  {
    throw InputError("the transform has more than " + std::to_string(MostChainKnots) + " B-spline knots");
  }
  PackedChain packed;
  if (knotCount + spareKnots > 0)
  {
    packed.knots = executor.Allocate<Real>(4 * (knotCount + spareKnots));
  }
  const Buffer onHost = executor.OnDevice() ? HostPool().Take(4 * knotCount * sizeof(Real)) : packed.knots;
  std::size_t  firstKnot = 0;
  for (const auto & step : chain)
  {
    if (const auto * spline = std::get_if<Spline>(&step))
    {
      PackKnots(executor, *spline, HostData<Real>(onHost) + 4 * firstKnot);
      packed.steps.emplace_back(
        SplineLayout{ spline->knotToWorld, ExtentOf(spline->size), static_cast<int>(firstKnot) });
      firstKnot += spline->KnotCount();
    }
    else
    {
      packed.steps.emplace_back(std::get<AffineMap>(step));
    }
  }
  if (executor.OnDevice() && knotCount > 0)
  {
    executor.Write(packed.knots, onHost.get(), 4 * knotCount * sizeof(Real));
  }
  return packed;
}

template PackedChain
Pack<float>(const Executor &, const Chain &, std::size_t);
template PackedChain
Pack<double>(const Executor &, const Chain &, std::size_t);

Spline
Unpack(const Executor & executor, const SplineLayout & layout, const Buffer & knots)
{
  constexpr std::size_t knotBytes = 4 * sizeof(float);
  const std::ptrdiff_t  count = CountOf(layout.size);
  const Buffer          packed = HostPool().Take(count * knotBytes);
  executor.Read(packed.get(), knots, layout.firstKnot * knotBytes, count * knotBytes);

  Spline     spline{ layout.knotToWorld, IndexOf(layout.size), {} };
  const auto planes = std::static_pointer_cast<double>(HostPool().Take(spline.Dimension() * count * sizeof(double)));
  executor.ParallelFor(count, KnotGrain,
                       [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                       {
                         for (int axis = 0; axis < spline.Dimension(); ++axis)
                         {
                           const auto row = layout.knotToWorld.rows[axis];
                           for (std::ptrdiff_t n = begin; n < end; ++n)
                           {
                             const float * knot = HostData(packed) + 4 * n;
                             planes.get()[axis * count + n] = row[0] * knot[0] + row[1] * knot[1] + row[2] * knot[2];
                           }
                         }
                       });
  spline.coefficients = planes;
  return spline;
}
} // namespace clreg
