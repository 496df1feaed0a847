#include "Resample/TapKernel.h"

#include "Resample/Convolve.h"

#include <Eigen/LU>
#include <numeric>

namespace clreg
{
namespace
{
constexpr double Pi = 3.14159265358979323846;

// Cox and de Boor's recurrence for the centred B-spline.
double
SplineAt(int order, double x)
{
  if (order == 0)
  {
    return x >= -0.5 && x < 0.5 ? 1 : 0;
  }
  const double reach = (order + 1) / 2.0;
  return ((reach + x) * SplineAt(order - 1, x + 0.5) + (reach - x) * SplineAt(order - 1, x - 0.5)) / order;
}

double
SincAt(double x)
{
  return x == 0 ? 1 : std::sin(Pi * x) / (Pi * x);
}

// `x` is in radii.
double
WindowAt(SincWindow window, double x)
{
  switch (window)
  {
    case SincWindow::Cosine:
      return std::cos(Pi * x / 2);
    case SincWindow::Hamming:
      return 0.54 + 0.46 * std::cos(Pi * x);
    case SincWindow::Welch:
      return 1 - x * x;
    case SincWindow::Lanczos:
      return SincAt(x);
    default:
      return 0.42 + 0.5 * std::cos(Pi * x) + 0.08 * std::cos(2 * Pi * x);
  }
}

bool
HasPrefilter(const ResampleSettings & settings)
{
  return settings.interpolation == Interpolation::BSpline && settings.splineOrder > 1;
}

/** The inverse of sampling a B-spline at whole numbers. It dies away so fast that, cut where it passes below the
 * precision, it is as quick as the usual recursion, and a NaN spoils only its neighbourhood. */
std::vector<double>
PrefilterTaps(int order, PixelType real)
{
  // The impulse response on a ring too long to matter.
  constexpr int       ring = 128;
  const double        negligible = real == PixelType::Float32 ? 1e-7 : 1e-13;
  const std::array    samples{ SplineAt(order, 0), SplineAt(order, 1), SplineAt(order, 2) };
  std::vector<double> cosines(ring);
  for (int n = 0; n < ring; ++n)
  {
    cosines[n] = std::cos(2 * Pi * n / ring);
  }
  std::vector<double> half;
  for (int n = 0; n == 0 || std::abs(half.back()) > negligible; ++n)
  {
    double sum = 0;
    for (int k = 0; k < ring; ++k)
    {
      sum +=
        cosines[k * n % ring] / (samples[0] + 2 * samples[1] * cosines[k] + 2 * samples[2] * cosines[2 * k % ring]);
    }
    half.push_back(sum / ring);
  }
  half.pop_back();
  std::vector<double> taps(half.rbegin(), half.rend() - 1);
  taps.insert(taps.end(), half.begin(), half.end());
  taps[half.size() - 1] += 1 - std::accumulate(taps.begin(), taps.end(), 0.0);
  return taps;
}
} // namespace

// The polynomials pass through the weights at Chebyshev's nodes.
TapKernel
TapKernelOf(const ResampleSettings & settings, PixelType real)
{
  const bool           isSpline = settings.interpolation == Interpolation::BSpline;
  const SincSettings & sinc = settings.sinc;
  const int            sincDegree = real == PixelType::Float32 ? 11 : 21;
  const int            sincEdges = sinc.isZeroBeyond ? ZeroEdges : RepeatedEdges;
  TapKernel       kernel = isSpline ? TapKernel{ settings.splineOrder + 1, settings.splineOrder, MirroredEdges, {} }
                                    : TapKernel{ 2 * sinc.radius, sincDegree, sincEdges, {} };
  const int       nodes = kernel.degree + 1;
  Eigen::MatrixXd powers(nodes, nodes);
  Eigen::MatrixXd weights(nodes, kernel.taps);
  for (int node = 0; node < nodes; ++node)
  {
    const double place = std::cos(Pi * (node + 0.5) / nodes);
    for (int power = 0; power < nodes; ++power)
    {
      powers(node, kernel.degree - power) = std::pow(place, power);
    }
    for (int tap = 0; tap < kernel.taps; ++tap)
    {
      const double x = (place + kernel.taps - 1) / 2 - tap;
      weights(node, tap) =
        isSpline ? SplineAt(settings.splineOrder, x) : SincAt(x) * WindowAt(sinc.window, x / sinc.radius);
    }
    weights.row(node) /= !isSpline && sinc.sumsToOne ? weights.row(node).sum() : 1;
  }
  const Eigen::MatrixXd coefficients = powers.partialPivLu().solve(weights);
  kernel.polynomials.assign(coefficients.data(), coefficients.data() + coefficients.size());
  return kernel;
}

int
PrefilterRadius(const ResampleSettings & settings, PixelType real)
{
  return HasPrefilter(settings) ? static_cast<int>(PrefilterTaps(settings.splineOrder, real).size() / 2) : 0;
}

PixelBuffer
Prefiltered(const Executor & executor, PixelBuffer scalars, const ResampleSettings & settings)
{
  if (!HasPrefilter(settings))
  {
    return scalars;
  }
  const std::vector<double> taps = PrefilterTaps(settings.splineOrder, scalars.type);
  for (int axis = 0; axis < 3; ++axis)
  {
    scalars = scalars.region.size[axis] > 1 ? Convolve(executor, scalars, axis, taps, MirroredEdges) : scalars;
  }
  return scalars;
}
} // namespace clreg
