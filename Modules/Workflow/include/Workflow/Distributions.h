#ifndef clregDistributions_h
#define clregDistributions_h

#include "clregEqualize.h"
#include "clregRegistration.h"

namespace clreg
{
/** Throws an InputError if there is a mask, and it marks nothing. */
void
CheckMarksAnything(const Mask & mask, const std::string & name);

struct Counts
{
  std::vector<double>        edges; ///< One more than the counts. The last bin includes its upper edge.
  std::vector<std::uint32_t> counts;
};

/** As `clreg histogram` does. */
Counts
CountValues(Execution                                    execution,
            const RegistrationImage &                    input,
            std::optional<std::size_t>                   bins,
            const std::optional<std::array<double, 2>> & range);

/** From no number, one for every axis, or one for each. */
void
SetTiles(EqualizeSettings & settings, const std::vector<std::int64_t> & tiles, int dimension);

struct QuantileSettings
{
  std::size_t bins = 1024;
  std::size_t points = 99;
  bool        startsAtMean = false;
};

/** As `clreg match` does: with straight lines between evenly spaced quantiles, as stock ITK's matching finds them. */
void
MatchQuantiles(Execution                execution,
               const ImageView &        source,
               const ImageView &        reference,
               const OutputView &       output,
               const QuantileSettings & settings);
} // namespace clreg

#endif
