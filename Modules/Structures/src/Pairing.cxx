#include "Structures/Pairing.h"

#include "Compute/Text.h"

#include <map>

namespace clreg
{
namespace
{
bool
HasNames(const Structures & structures)
{
  return std::any_of(structures.all.begin(), structures.all.end(),
                     [](const Structure & one) { return !one.name.empty(); });
}

std::string
KeyOf(const Structure & structure, bool isByName)
{
  std::string key = Lowercase(isByName ? structure.Title() : Structure{ structure.label }.Title());
  std::replace(key.begin(), key.end(), '_', ' ');
  return Trimmed(key);
}
} // namespace

Pairing::Pairing(const Structures & fixed, const Structures & moving)
{
  const bool                                                     isByName = HasNames(fixed) && HasNames(moving);
  const std::array                                               sides{ &fixed, &moving };
  std::map<std::string, std::array<std::vector<std::size_t>, 2>> byKey;
  for (const int side : { 0, 1 })
  {
    for (std::size_t place = 0; place < sides[side]->all.size(); ++place)
    {
      if (const Structure & one = sides[side]->all[place]; !one.runs.empty())
      {
        byKey[KeyOf(one, isByName)][side].push_back(place);
      }
    }
  }
  for (const auto & [key, found] : byKey)
  {
    const int         side = found[0].size() >= found[1].size() ? 0 : 1;
    const std::string title = sides[side]->all[found[side].front()].Title();
    if (found[1 - side].empty())
    {
      m_Unpaired.push_back(title);
    }
    else if (found[side].size() > 1)
    {
      throw InputError(sides[side]->name + ": has several structures called " + title + ", so they cannot be paired");
    }
    else
    {
      places.push_back({ found[0].front(), found[1].front() });
    }
  }
  std::sort(places.begin(), places.end());
}

std::string
Pairing::Unpaired() const
{
  constexpr std::ptrdiff_t mostNamed = 12;
  const auto               count = static_cast<std::ptrdiff_t>(m_Unpaired.size());
  return Joined({ m_Unpaired.begin(), m_Unpaired.begin() + std::min(count, mostNamed) }, ", ") +
         (count > mostNamed ? " and more" : "");
}
} // namespace clreg
