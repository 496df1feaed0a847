#include "Appearance.h"

#include "Resample/Pyramid.h"

#include <cmath>

namespace clreg
{
namespace
{
// In the steps of a level of the pyramid. They overlap, so that a radius at the end of one lies well inside the next.
// The last serves every coarser level too.
constexpr std::array<std::array<double, 2>, 3> Bands{ { { 1.5, 5 }, { 3.5, 9 }, { 7, 17 } } };

constexpr int    LeastSide = 40;    // Of a level.
constexpr double SizeSpread = 0.25; // In the logarithm of the radius, among cells of one kind.

struct SizeVote
{
  double logRadius;
  double weight;
};

void
VoteInBand(const Executor &              executor,
           const Volume &                level,
           const std::array<double, 2> & band,
           Backdrop                      backdrop,
           Polarity                      polarity,
           std::vector<SizeVote> &       votes)
{
  const ImageView grid{ nullptr, PixelType::Float32, { {}, IndexOf(level.size) }, level.indexToWorld };
  const double    step = ShortestStepOf(grid);
  const Rings     rings = RingsFor(grid, { std::array{ band[0] * step, band[1] * step } }, backdrop);
  const double    threshold = UsualThreshold(backdrop);
  // A cell votes with its outline. Texture has as much area of chance cells at every size, so there it is its area.
  const double power = rings.dimension - (backdrop == Backdrop::Plain ? 1 : 0);
  for (const Cell & cell :
       FindCells(executor, { level.values, grid.type, grid.region }, grid, rings, polarity, threshold))
  {
    // One that peaks on the first or last ring is of a size beyond the band.
    if (cell.radius > (band[0] + 0.1) * step && cell.radius < (band[1] - 0.1) * step)
    {
      votes.push_back({ std::log(cell.radius), (std::abs(cell.score) - threshold) * std::pow(cell.radius, power) });
    }
  }
}

// The mode, by a Gaussian kernel.
double
CommonRadius(const std::vector<SizeVote> & votes)
{
  const auto [least, most] = std::minmax_element(
    votes.begin(), votes.end(), [](const SizeVote & a, const SizeVote & b) { return a.logRadius < b.logRadius; });
  constexpr int steps = 200;
  SizeVote      best{ least->logRadius, 0 };
  for (int n = 0; n <= steps; ++n)
  {
    SizeVote at{ least->logRadius + (most->logRadius - least->logRadius) * n / steps, 0 };
    for (const SizeVote & vote : votes)
    {
      at.weight += vote.weight * std::exp(-0.5 * std::pow((vote.logRadius - at.logRadius) / SizeSpread, 2));
    }
    best = at.weight > best.weight ? at : best;
  }
  return std::exp(best.logRadius);
}
} // namespace

// Smoothing takes most of the gradient from noise, and little from texture. Texture that is far fainter than the
// strongest edges hides no cell.
Backdrop
BackdropOf(const Executor & executor, const std::vector<ImageView> & frames)
{
  const auto isTextured = [&](const ImageView & frame)
  {
    const PixelBuffer    pixels = Fetch(executor, frame);
    const GradientSpread smooth = SpreadOfGradients(executor, pixels, RingsFor(frame, {}, Backdrop::Plain));
    const GradientSpread sharp = SpreadOfGradients(executor, pixels, RingsFor(frame, {}, Backdrop::Textured));
    return sharp.lowerQuartile < 2 * smooth.lowerQuartile && smooth.strongest < 30 * smooth.lowerQuartile;
  };
  const auto count = static_cast<std::size_t>(std::count_if(frames.begin(), frames.end(), isTextured));
  return 2 * count > frames.size() ? Backdrop::Textured : Backdrop::Plain;
}

std::optional<std::array<double, 2>>
RadiiOfCells(const Executor & executor, const std::vector<ImageView> & frames, Backdrop backdrop, Polarity polarity)
{
  const double          step = ShortestStepOf(frames.front());
  std::vector<SizeVote> votes;
  for (const ImageView & frame : frames)
  {
    Volume level{ ComponentOf(executor, Fetch(executor, frame), 0, PixelType::Float32, frame.region).pixels,
                  ExtentOf(frame.region.size), frame.BufferToWorld() };
    for (const auto & band : Bands)
    {
      VoteInBand(executor, level, band, backdrop, polarity, votes);
    }
    for (int shrink = 2; shrink * Bands.back()[1] < WidestRing; shrink *= 2)
    {
      const Volume grid = CoarserGrid(level, shrink * step);
      if (std::min(grid.size.x, grid.size.y) < LeastSide)
      {
        break;
      }
      level = Shrink(executor, level, grid);
      VoteInBand(executor, level, Bands.back(), backdrop, polarity, votes);
    }
  }
  if (votes.empty())
  {
    return {};
  }
  // In texture, small rings are round by chance so often that the range starts near the mode.
  const double share = backdrop == Backdrop::Plain ? 0.55 : 0.85;
  const double smallest = std::max(std::round(share * CommonRadius(votes) / step), 2.0);
  return std::array{ smallest * step, std::min(std::round(2.6 * smallest), WidestRing - 1) * step };
}
} // namespace clreg
