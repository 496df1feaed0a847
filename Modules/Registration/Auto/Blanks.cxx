#include "Auto/Blanks.h"

#include "Auto/Tuning.h"
#include "Quality/Relation.h"

#include <algorithm>

namespace clreg
{
namespace
{
std::optional<double>
BlankOf(const std::vector<Probe> & probes, const PreparedImage & image, bool isFixed)
{
  std::map<std::int64_t, std::array<double, 3>> byValue; // The other image's edges, the values' sum and their count.
  double                                        edges = 0;
  double                                        counted = 0;
  double                                        flatInOther = 0;
  for (const Probe & probe : probes)
  {
    const double other = std::sqrt(SquareOf(isFixed ? probe.ofWarped : probe.ofFixed));
    edges += other;
    counted += Counts(probe) ? 1 : 0;
    flatInOther += Counts(probe) && other == 0 ? 1 : 0;
    if (Counts(probe) && SquareOf(isFixed ? probe.ofFixed : probe.ofWarped) == 0)
    {
      const double value = isFixed ? probe.fixed : probe.warped;
      auto & [hidden, sum, count] = byValue[std::llround(value / (50 * CLREG_FLAT_WITHIN))];
      hidden += other;
      sum += value;
      ++count;
    }
  }
  const auto most = std::max_element(byValue.begin(), byValue.end(),
                                     [](const auto & a, const auto & b) { return a.second < b.second; });
  // Where both have a blank background, their outlines alone hide that share.
  const double least = Tuned.ignoring.blankShare * (flatInOther > Tuned.ignoring.blankShare * counted ? 2 : 1);
  if (most == byValue.end() || most->second[0] <= least * edges)
  {
    return {};
  }
  return image.range.low + most->second[1] / most->second[2] * (image.range.high - image.range.low);
}
} // namespace

std::array<std::optional<double>, 2>
BlanksUnder(const Pair & pair, const PackedChain & chain)
{
  // On a coarser level, blur would fill the blanks in.
  const std::vector<Probe> probes = Overlay(pair, chain, std::max(JudgingShrink(pair) / 2, 1)).Probes();
  return { BlankOf(probes, pair.fixed, true), BlankOf(probes, pair.moving, false) };
}
} // namespace clreg
