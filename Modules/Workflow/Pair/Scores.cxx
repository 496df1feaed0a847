#include "Pair/Scores.h"

#include "clregMapPoints.h"
#include "clregResample.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace clreg
{
namespace
{
std::vector<double>
ValuesOf(const Image & image)
{
  return VisitPixelType(image.view.type,
                        [&](auto pixel)
                        {
                          const auto * first = HostData<decltype(pixel)>(image.pixels);
                          return std::vector<double>(first, first + image.view.region.Count());
                        });
}

// `labelAt` gives 0 for a voxel that is not to be counted.
template <typename TLabelAt>
std::map<double, double>
Tally(std::size_t count, TLabelAt && labelAt)
{
  std::map<double, double> voxels;
  for (std::size_t n = 0; n < count; ++n)
  {
    if (const double label = labelAt(n); std::abs(label) > 0)
    {
      ++voxels[label];
    }
  }
  return voxels;
}

std::map<double, double>
Tally(const std::vector<double> & labels)
{
  return Tally(labels.size(), [&](std::size_t n) { return labels[n]; });
}
} // namespace

LandmarkErrors
ErrorsUnder(const Execution &           execution,
            const Chain &               chain,
            std::vector<Vector>         fixed,
            const std::vector<Vector> & moving)
{
  MapPoints(execution, chain, fixed);
  std::vector<double> errors(fixed.size());
  std::transform(fixed.begin(), fixed.end(), moving.begin(), errors.begin(),
                 [](const Vector & a, const Vector & b) { return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]); });
  std::sort(errors.begin(), errors.end());
  return { std::accumulate(errors.begin(), errors.end(), 0.0) / static_cast<double>(errors.size()),
           (errors[errors.size() / 2] + errors[(errors.size() - 1) / 2]) / 2, errors.back() };
}

std::map<double, double>
DiceUnder(const Execution & execution, const Chain & chain, const Image & fixed, const Image & moving)
{
  const Image warped = fixed.Blank(moving.view.type);
  Resample(execution, moving.View(), chain, warped.view, { Interpolation::Nearest, true, {} });
  const std::vector<double>      a = ValuesOf(fixed);
  const std::vector<double>      b = ValuesOf(warped);
  const std::map<double, double> inMoving = Tally(ValuesOf(moving));
  std::map<double, double>       inWarped = Tally(b);
  std::map<double, double>       inBoth = Tally(a.size(), [&](std::size_t n) { return a[n] == b[n] ? a[n] : 0; });
  std::map<double, double>       dice;
  for (const auto & [label, voxels] : Tally(a))
  {
    if (inMoving.count(label) > 0)
    {
      dice[label] = 2 * inBoth[label] / (voxels + inWarped[label]);
    }
  }
  return dice;
}

double
MeanOver(const std::map<double, double> & byLabel)
{
  return std::accumulate(byLabel.begin(), byLabel.end(), 0.0,
                         [](double sum, const auto & one) { return sum + one.second; }) /
         static_cast<double>(byLabel.size());
}
} // namespace clreg
