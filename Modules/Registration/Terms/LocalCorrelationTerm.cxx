#include "Metric/LocalCorrelation.h"
#include "Terms/Terms.h"

namespace clreg
{
TermKind
LocalCorrelationTerm()
{
  const auto forLink = [](const Term & term, const LinkState & link)
  {
    const CorrelationRule rule{ static_cast<float>(term.settings.at("variance_floor")),
                                static_cast<float>(term.settings.at("covariance_floor")) };
    return Similarity(term, std::make_shared<LocalCorrelation>(link.pair.executor, link.fixed, link.grid.voxels, rule,
                                                               link.statistics, link.scratch));
  };
  return {
    "lncc", Metric::LocalCorrelation, { { "variance_floor", 1e-4, 1e-8, 1 }, { "covariance_floor", 0, 0, 1 } }, forLink
  };
}
} // namespace clreg
