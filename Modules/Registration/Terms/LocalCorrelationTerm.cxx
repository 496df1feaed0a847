#include "Metric/LocalCorrelation.h"
#include "Terms/Terms.h"

namespace clreg
{
TermKind
LocalCorrelationTerm()
{
  const auto forLink = [](const Term & term, const LinkState & link)
  {
    const auto &          given = term.settings;
    const CorrelationRule rule =
      CorrelationRuleFor(given.at("variance_floor"), given.at("covariance_floor"), given.at("emphasis"),
                         given.at(link.shrink > 1 ? "coarse_radius" : "radius") < CLREG_WINDOW_RADIUS);
    return Similarity(term, link,
                      std::make_shared<LocalCorrelation>(link.pair.executor, link.fixed, link.grid.voxels, rule,
                                                         link.gradient.warp.scratch));
  };
  return { "lncc",
           Metric::LocalCorrelation,
           { { "variance_floor", 1e-4, 1e-8, 1 },
             { "covariance_floor", 0, -1, 1 },
             { "emphasis", 0, 0, 0.99 },
             { "radius", 2, 1, 2, true },
             { "coarse_radius", 2, 1, 2, true } },
           forLink };
}
} // namespace clreg
