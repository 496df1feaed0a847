#pragma once

#include <nlohmann/json.hpp>

namespace clreg
{
using Json = nlohmann::ordered_json;

/** As report.json has it. Bytes that are not UTF-8 are replaced. */
inline std::string
JsonText(const Json & json)
{
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

/** Fills a Mustache template, which escapes text. Numbers get three decimals, and {{>Head}}, {{>Film}} and
 * {{>Structures}} are those files. */
std::string
RenderPage(const std::string & page, const Json & fields);
} // namespace clreg
