#include "Terms/Terms.h"

#include "clregErrors.h"

#include <algorithm>

namespace clreg
{
const std::vector<TermKind> &
TermKinds()
{
#define CLREG_LIST_TERM(Name) Name(),
  static const std::vector<TermKind> kinds{ CLREG_TERMS(CLREG_LIST_TERM) };
  return kinds;
}

const TermKind &
KindOf(const Term & term)
{
  std::string names;
  for (const TermKind & kind : TermKinds())
  {
    if (kind.name == term.name)
    {
      return kind;
    }
    names += (names.empty() ? "" : ", ") + kind.name;
  }
  throw InputError("'" + term.name.substr(0, 40) + "' is not one of " + names);
}

void
FillSettings(Term & term)
{
  for (const TermSetting & setting : KindOf(term).settings)
  {
    term.settings.emplace(setting.name, setting.usual);
  }
}

std::vector<Term>
TermsOn(const Stage & stage, const Level & level)
{
  std::vector<Term> terms;
  for (Term term : stage.terms)
  {
    term.weight = level.weights.count(term.name) > 0 ? level.weights.at(term.name) : term.weight;
    if (term.weight > 0)
    {
      terms.push_back(term);
    }
  }
  std::stable_partition(terms.begin(), terms.end(), [](const Term & term) { return KindOf(term).metric.has_value(); });
  return terms;
}

std::vector<TermGroup>
ByImages(const Pair & pair, const std::vector<Term> & terms)
{
  const Guides &             guides = *pair.guides;
  std::vector<TermGroup>     groups;
  std::map<int, std::size_t> ofChannel;
  for (const Term & term : terms)
  {
    if (term.channel > static_cast<int>(guides.channels.size()))
    {
      throw InputError("the plan has a term for channel " + std::to_string(term.channel) + ", which is not given");
    }
    const TermInput input = KindOf(term).input;
    if ((input == TermInput::Labels && guides.labelPlanes.empty()) ||
        (input == TermInput::Landmarks && guides.landmarks[0].empty()))
    {
      throw InputError("the plan has the term " + term.name + ", but none are given as guides");
    }
    if (input == TermInput::Labels)
    {
      for (const Sides<PreparedImage> & plane : guides.labelPlanes)
      {
        groups.push_back({ pair.Showing(plane), { term } });
      }
      continue;
    }
    const bool isSimilarity = KindOf(term).metric.has_value();
    if (isSimilarity && ofChannel.emplace(term.channel, groups.size()).second)
    {
      groups.push_back({ term.channel > 0 ? pair.Showing(guides.channels[term.channel - 1]) : pair, {} });
    }
    groups.at(isSimilarity ? ofChannel.at(term.channel) : 0).terms.push_back(term);
  }
  return groups;
}

bool
IsSymmetric(const Stage & stage, const Level & level)
{
  const std::vector<Term> terms = TermsOn(stage, level);
  return std::any_of(terms.begin(), terms.end(),
                     [](const Term & term) { return KindOf(term).input == TermInput::ReverseFit; });
}

std::vector<Term>
Reversed(std::vector<Term> terms)
{
  for (Term & term : terms)
  {
    const auto reversed = KindOf(term).reversed;
    term = reversed != nullptr ? reversed(term) : term;
  }
  return terms;
}

Metric
MetricOf(const std::vector<Term> & terms)
{
  const auto first =
    std::find_if(terms.begin(), terms.end(), [](const Term & term) { return KindOf(term).metric.has_value(); });
  return first == terms.end() ? Metric::Auto : KindOf(*first).metric.value();
}

BoundTerm
Similarity(const Term & term, const LinkState & link, const std::shared_ptr<VoxelMetric> & metric)
{
  return { term.weight, [metric, &link] { return metric->Value(link.gradient.warp.warped); },
           [metric, &link, weight = term.weight] { link.gradient.AddSimilarity(*metric, weight); } };
}

BoundTerm
Similarity(const Term & term, const SampleState & state, const std::shared_ptr<SampledMetric> & metric)
{
  MapGradient & gradient = state.gradient;
  const auto    best = [metric, &gradient]
  {
    metric->Evaluate(gradient.maps);
    const std::vector<SampledFit> fits = metric->Fits();
    return std::max_element(fits.begin(), fits.end(), [](SampledFit a, SampledFit b) { return a.value < b.value; })
      ->value;
  };
  return { term.weight, best, [metric, &gradient, weight = term.weight] { gradient.Add(*metric, weight); } };
}

BoundTerm
Penalty(const Term & term, const LinkState & link, std::function<double()> total, std::function<void()> addGradient)
{
  const double unit = term.weight * static_cast<double>(CountOf(link.grid.voxels));
  return { term.weight, [total = std::move(total), unit] { return total() / unit; }, std::move(addGradient) };
}
} // namespace clreg
