#include "Compute/Text.h"
#include "FilmHtml.h"
#include "HeadHtml.h"
#include "Report/Json.h"
#include "StructuresHtml.h"

#include <kainjow/mustache.hpp>

namespace clreg
{
namespace
{
using kainjow::mustache::data;

data
DataOf(const Json & json)
{
  if (!json.is_structured())
  {
    return json.is_string()   ? data(json.get<std::string>())
           : json.is_number() ? data(json.is_number_float() ? Figure(json, 3) : json.dump())
                              : data(json == true);
  }
  data whole(json.is_array() ? data::type::list : data::type::object);
  for (const auto & [key, value] : json.items())
  {
    json.is_array() ? whole.push_back(DataOf(value)) : whole.set(key, DataOf(value));
  }
  return whole;
}
} // namespace

std::string
RenderPage(const std::string & page, const Json & fields)
{
  data all = DataOf(fields);
  all.set("Film", kainjow::mustache::partial([] { return FilmSource; }));
  all.set("Head", kainjow::mustache::partial([] { return HeadSource; }));
  all.set("Structures", kainjow::mustache::partial([] { return StructuresSource; }));
  return kainjow::mustache::mustache(page).render(all);
}
} // namespace clreg
