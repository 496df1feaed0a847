#include "Metric/DenseInformation.h"
#include "Metric/MutualInformation.h"
#include "Terms/Terms.h"

namespace clreg
{
TermKind
MutualInformationTerm()
{
  const auto forLink = [](const Term & term, const LinkState & link)
  {
    return Similarity(term, link,
                      std::make_shared<DenseInformation>(link.pair.executor, link.fixed, link.grid.voxels,
                                                         static_cast<int>(term.settings.at("bins"))));
  };
  const auto forSamples = [](const Term & term, const SampleState & state)
  {
    return Similarity(term, state,
                      std::make_shared<MutualInformation>(state.pair.executor, state.samples, state.moving.image,
                                                          state.moving.mask, state.gradient.count,
                                                          static_cast<int>(term.settings.at("bins"))));
  };
  return { "mi", Metric::MutualInformation, { { "bins", MostBins, FewestBins, MostBins, true } }, forLink, forSamples };
}
} // namespace clreg
