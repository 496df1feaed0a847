#include "Metric/SelfSimilarity.h"
#include "Terms/Terms.h"

namespace clreg
{
TermKind
SelfSimilarityTerm()
{
  const auto forLink = [](const Term & term, const LinkState & link) {
    return Similarity(term, link, std::make_shared<SelfSimilarity>(link.pair.executor, link.fixed, link.grid.voxels));
  };
  return { "mind", Metric::SelfSimilarity, {}, forLink };
}
} // namespace clreg
