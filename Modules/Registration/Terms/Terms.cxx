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

bool
IsSymmetric(const Stage & stage, const Level & level)
{
  const std::vector<Term> terms = TermsOn(stage, level);
  return std::any_of(terms.begin(), terms.end(), [](const Term & term) { return term.name == "consistency"; });
}

std::vector<Term>
Reversed(std::vector<Term> terms)
{
  for (Term & term : terms)
  {
    if (const double gain = term.name == "ssd" ? term.settings.at("gain") : 0; gain != 0)
    {
      term = { term.name,
               term.weight * gain * gain,
               { { "gain", 1 / gain }, { "offset", -term.settings.at("offset") / gain } } };
    }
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
} // namespace clreg
