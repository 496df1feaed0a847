#include "Resample/Recursion.h"

#include "Compute/Volume.h"
#include "RecursionMath.h"
#include "RecursionProgram.h"

#include <complex>
#include <cstring>

namespace clreg
{
namespace
{
using Complex = std::complex<double>;

constexpr int Lanes = 16;

// The response at n voxels is the real part of the sum of amplitude * pole^n. The constants are ITK's.
template <typename Real>
Recursion<Real>
RecursionFor(double sigma, Response response)
{
  const bool       isDerivative = response == Response::Derivative;
  const std::array poles{ std::exp(Complex(-1.3932, 0.6681) / sigma), std::exp(Complex(-1.3732, 2.0787) / sigma) };
  const std::array amplitudes = isDerivative ? std::array{ Complex(-0.6724, 3.4327), Complex(0.6724, -0.6100) }
                                             : std::array{ Complex(1.3530, -1.8151), Complex(-0.3531, -0.0902) };
  double           toUnit = 0; // The response to a constant of 1, or to a derivative of 1.
  for (int n = 0; n < 2; ++n)
  {
    const Complex rest = 1.0 - poles[n];
    toUnit += (amplitudes[n] * (isDerivative ? -2.0 * poles[n] / rest : 1.0 + poles[n]) / rest).real();
  }
  const auto oscillation = [&](int n) -> Oscillation<Real>
  {
    const Complex gain = amplitudes[n] / (1.0 - poles[n]) / toUnit;
    return { static_cast<Real>(poles[n].real()), static_cast<Real>(poles[n].imag()), static_cast<Real>(gain.real()),
             static_cast<Real>(gain.imag()) };
  };
  return { oscillation(0), oscillation(1), static_cast<Real>(isDerivative ? 0 : 1),
           static_cast<Real>(isDerivative ? -1 : 1) };
}

// `lines` and `sums` hold Lanes lines side by side.
template <typename Real, bool IsDown>
CLREG_VECTORIZED void
Sweep(const Recursion<Real> recursion, const Real * lines, int length, Real * sums)
{
  Real state[4][Lanes] = {};
  for (int n = 0; n < length; ++n)
  {
    const std::ptrdiff_t at = IsDown ? length - 1 - n : n;
    const Real *         voxels = lines + at * Lanes;
    const Real *         left = n == 0 ? voxels : voxels + (IsDown ? Lanes : -Lanes);
    Real *               sum = sums + at * Lanes;
    CLREG_SIMD
    for (int lane = 0; lane < Lanes; ++lane)
    {
      const Real change = left[lane] - voxels[lane];
      const Real swept = Oscillate(recursion.slow, &state[0][lane], &state[1][lane], change) +
                         Oscillate(recursion.fast, &state[2][lane], &state[3][lane], change);
      sum[lane] = IsDown ? recursion.own * voxels[lane] + (sum[lane] + recursion.down * swept) : swept;
    }
  }
}

/** Up to Lanes lines that run along the middle axis of a shape. */
struct Bundle
{
  std::ptrdiff_t firsts[Lanes];
  int            count;
  bool           isSideBySide;

  Bundle(Extent shape, std::ptrdiff_t firstLine)
    : count(static_cast<int>(std::min<std::ptrdiff_t>(Lanes, std::ptrdiff_t{ shape.x } * shape.z - firstLine)))
  {
    for (int lane = 0; lane < Lanes; ++lane)
    {
      const std::ptrdiff_t line = firstLine + std::min(lane, count - 1);
      firsts[lane] = line / shape.x * shape.x * shape.y + line % shape.x;
    }
    isSideBySide = firsts[Lanes - 1] - firsts[0] == Lanes - 1 && count == Lanes;
  }

  /** Calls `copy(offset in the image, offset in the bundle, count)` to cover every voxel. */
  template <typename TCopy>
  void
  ForEachRun(Extent shape, TCopy && copy) const
  {
    for (std::ptrdiff_t n = 0; n < shape.y; ++n)
    {
      if (isSideBySide)
      {
        copy(firsts[0] + n * shape.x, n * Lanes, Lanes);
        continue;
      }
      for (int lane = 0; lane < count; ++lane)
      {
        copy(firsts[lane] + n * shape.x, n * Lanes + lane, 1);
      }
    }
  }
};

template <typename Real>
PixelBuffer
Recurse(const Executor & executor, const PixelBuffer & input, Extent shape, const Recursion<Real> & recursion)
{
  PixelBuffer output = AllocatePixels(executor, input.type, input.region);
  const int   lineCount = shape.x * shape.z;
  if (executor.OnDevice())
  {
    executor.Launch({ RecursionProgram, "RecurseLines", "-DREAL=" + OpenCLName(input.type) },
                    OverItems(lineCount).EachReading(std::size_t{ 3 } * shape.y), input.pixels, output.pixels, shape,
                    recursion);
    return output;
  }
  const Real * from = HostData<Real>(input.pixels);
  Real *       to = HostData<Real>(output.pixels);
  const auto   sweepBundles = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    std::vector<Real> lines(std::size_t{ Lanes } * shape.y);
    std::vector<Real> sums(lines.size());
    for (std::ptrdiff_t n = begin; n < end; ++n)
    {
      const Bundle bundle(shape, n * Lanes);
      bundle.ForEachRun(shape, [&](std::ptrdiff_t at, std::ptrdiff_t held, int count)
                        { std::memcpy(&lines[held], from + at, count * sizeof(Real)); });
      Sweep<Real, false>(recursion, lines.data(), shape.y, sums.data());
      Sweep<Real, true>(recursion, lines.data(), shape.y, sums.data());
      bundle.ForEachRun(shape, [&](std::ptrdiff_t at, std::ptrdiff_t held, int count)
                        { std::memcpy(to + at, &sums[held], count * sizeof(Real)); });
    }
  };
  executor.ParallelFor(DivideUp(lineCount, Lanes), 4, sweepBundles);
  return output;
}
} // namespace

PixelBuffer
RecursiveGaussian(const Executor & executor, const PixelBuffer & input, int axis, double sigma, Response response)
{
  const Extent size = ExtentOf(input.region.size);
  const Extent shape = axis == 0   ? Extent{ 1, size.x, size.y * size.z }
                       : axis == 1 ? size
                                   : Extent{ size.x * size.y, size.z, 1 };
  return input.type == PixelType::Float32 ? Recurse(executor, input, shape, RecursionFor<float>(sigma, response))
                                          : Recurse(executor, input, shape, RecursionFor<double>(sigma, response));
}
} // namespace clreg
