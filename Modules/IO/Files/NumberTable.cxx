#include "IO/NumberTable.h"

#include "Compute/Text.h"
#include "clregErrors.h"

#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>
#include <regex>
#include <set>
#include <sstream>

namespace clreg
{
namespace
{
using Fields = std::vector<std::string>;

std::string
Unquoted(const std::string & text)
{
  return Trimmed(text, " \t\"'");
}

// As in "1,5 -2 3", whose comma cannot be the separator.
bool
HasOnlySpacedNumbers(const std::string & line)
{
  return line.find_first_not_of("0123456789+-eE, ") == std::string::npos && line.find(' ') != std::string::npos &&
         line.find(", ") == std::string::npos && line.find(" ,") == std::string::npos;
}

// Where the separator is not a comma, a comma is a decimal point.
Fields
FieldsOf(const std::string & line)
{
  const std::string_view separators = ";\t|,";
  const auto * const     found = std::find_if(separators.begin(), separators.end(),
                                              [&](char mark) { return Unquoted(line).find(mark) != std::string::npos; });
  char                   separator = found != separators.end() ? *found : ' ';
  if (separator == ',' && HasOnlySpacedNumbers(Unquoted(line)))
  {
    separator = ' ';
  }
  Fields             fields;
  std::istringstream stream(line);
  for (std::string field; std::getline(stream, field, separator);)
  {
    field = Lowercase(Unquoted(field));
    std::replace(field.begin(), field.end(), ',', '.');
    if (!field.empty() || separator != ' ')
    {
      fields.push_back(field);
    }
  }
  while (!fields.empty() && fields.back().empty())
  {
    fields.pop_back();
  }
  return fields;
}

// A first row with a slip or a missing value in it must not pass for a title.
bool
IsTitle(const Fields & fields, int columns)
{
  static const std::set<std::string> missing{ "na", "n/a", "#n/a", "nan", "inf", "null", "none", "-", "?" };
  const auto                         hasDigit = [](const std::string & field)
  { return field.find_first_of("0123456789") != std::string::npos; };
  const auto numbers = std::count_if(fields.begin(), fields.end(), NumberIn);
  const bool looksLikeRow =
    static_cast<int>(fields.size()) == columns && std::count_if(fields.begin(), fields.end(), hasDigit) + 1 >= columns;
  return missing.count(fields.front()) == 0 && !looksLikeRow && numbers < columns && !NumberIn(fields.front());
}

// A spreadsheet's error and a numbered row start with # too.
std::string
WithoutComment(const std::string & line)
{
  static const std::regex cell("#([0-9]|N/A|[A-Z/0]+[!?])");
  const std::size_t       mark = line.find('#');
  return mark == std::string::npos || std::regex_search(line.substr(mark, 8), cell) ? line : line.substr(0, mark);
}

struct TableColumns
{
  std::vector<std::size_t> wanted;
  std::size_t              count = 0;
};

std::optional<TableColumns>
NamedColumns(const Fields & fields, const RowFormat & format)
{
  const auto columnOf = [&](const std::string & name) -> std::size_t
  {
    return std::find_if(fields.begin(), fields.end(),
                        [&](const std::string & field)
                        { return field.substr(0, field.find_first_of(" _([")) == name; }) -
           fields.begin();
  };
  const auto isNamed = [&](const std::string & name) { return columnOf(name) < fields.size(); };
  if (!std::all_of(format.columns.begin(), format.columns.end(), isNamed) ||
      std::any_of(format.foreignColumns.begin(), format.foreignColumns.end(), isNamed))
  {
    return {};
  }
  TableColumns columns{ {}, fields.size() };
  std::transform(format.columns.begin(), format.columns.end(), std::back_inserter(columns.wanted), columnOf);
  return columns;
}

std::vector<double>
RowIn(const Fields & fields, const TableColumns & columns, const RowFormat & format, const std::string & place)
{
  if (fields.size() > columns.count || fields.size() <= *std::max_element(columns.wanted.begin(), columns.wanted.end()))
  {
    throw InputError(place + " has " + std::to_string(fields.size()) + " values, where a " + format.singular +
                     " needs " + std::to_string(columns.count));
  }
  std::vector<double> row;
  for (const std::size_t column : columns.wanted)
  {
    const std::optional<double> number = NumberIn(fields[column]);
    if (!number)
    {
      throw InputError(place + ": '" + fields[column].substr(0, 40) + "' is not a finite number");
    }
    row.push_back(*number);
  }
  return row;
}
} // namespace

std::optional<double>
NumberIn(const std::string & field)
{
  double       number = 0;
  const char * end = field.data() + field.size();
  const auto [stop, error] = std::from_chars(field.data() + (field[0] == '+' && field[1] != '-' ? 1 : 0), end, number);
  return error == std::errc() && stop == end && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::string
WithPlainLineEnds(std::istream & text)
{
  std::string all(std::istreambuf_iterator<char>(text), {});
  all.erase(0, all.rfind("\xEF\xBB\xBF", 0) == 0 ? 3 : 0);
  std::replace(all.begin(), all.end(), '\r', all.find('\n') == std::string::npos ? '\n' : ' ');
  return all;
}

std::vector<std::vector<double>>
ReadRows(std::istream & text, const RowFormat & format, const std::string & name)
{
  std::istringstream               lines(WithPlainLineEnds(text));
  std::vector<std::vector<double>> rows;
  TableColumns                     plain{ std::vector<std::size_t>(format.columns.size()), format.columns.size() };
  std::iota(plain.wanted.begin(), plain.wanted.end(), 0);
  std::optional<TableColumns> named;
  std::string                 unknownHeader;
  int                         lineNumber = 0;
  for (std::string line; std::getline(lines, line);)
  {
    const std::string place = name + ": line " + std::to_string(++lineNumber);
    if (line.find('\0') != std::string::npos)
    {
      throw InputError(name + ": is UTF-16 or not text; save it as UTF-8");
    }
    const Fields fields = FieldsOf(WithoutComment(line));
    if (fields.empty())
    {
      continue;
    }
    if (rows.empty() && !named && (NamedColumns(fields, format) || IsTitle(fields, static_cast<int>(plain.count))))
    {
      named = NamedColumns(fields, format);
      unknownHeader = !named && fields.size() == plain.count ? place : "";
      continue;
    }
    if (!format.headerAdvice.empty() && !unknownHeader.empty())
    {
      throw InputError(unknownHeader + " looks like a header, but " + format.headerAdvice);
    }
    rows.push_back(RowIn(fields, named.value_or(plain), format, place));
  }
  if (rows.empty())
  {
    throw InputError(name + ": has no " + format.plural);
  }
  return rows;
}
} // namespace clreg
