#include "PointList.h"

#include "Text.h"
#include "clregErrors.h"

#include <charconv>
#include <cmath>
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
Trimmed(const std::string & text)
{
  const char * const padding = " \t\"'";
  const std::size_t  first = text.find_first_not_of(padding);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(padding) + 1 - first);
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
                                              [&](char mark) { return Trimmed(line).find(mark) != std::string::npos; });
  char                   separator = found != separators.end() ? *found : ' ';
  if (separator == ',' && HasOnlySpacedNumbers(Trimmed(line)))
  {
    separator = ' ';
  }
  Fields             fields;
  std::istringstream stream(line);
  for (std::string field; std::getline(stream, field, separator);)
  {
    field = Lowercase(Trimmed(field));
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

std::optional<double>
NumberIn(const std::string & field)
{
  double       number = 0;
  const char * end = field.data() + field.size();
  const auto [stop, error] = std::from_chars(field.data() + (field[0] == '+' ? 1 : 0), end, number);
  return error == std::errc() && stop == end && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

// A first point with a slip or a missing value in it must not pass for a title.
bool
IsTitle(const Fields & fields, int dimension)
{
  static const std::set<std::string> missing{ "na", "n/a", "#n/a", "nan", "inf", "null", "none", "-", "?" };
  const auto                         hasDigit = [](const std::string & field)
  { return field.find_first_of("0123456789") != std::string::npos; };
  const auto numbers = std::count_if(fields.begin(), fields.end(), NumberIn);
  const bool looksLikePoint = static_cast<int>(fields.size()) == dimension &&
                              std::count_if(fields.begin(), fields.end(), hasDigit) + 1 >= dimension;
  return missing.count(fields.front()) == 0 && !looksLikePoint && numbers < dimension && !NumberIn(fields.front());
}

// A spreadsheet's error and a numbered row start with # too.
std::string
WithoutComment(const std::string & line)
{
  static const std::regex cell("#([0-9]|N/A|[A-Z/0]+[!?])");
  const std::size_t       mark = line.find('#');
  return mark == std::string::npos || std::regex_search(line.substr(mark, 8), cell) ? line : line.substr(0, mark);
}

struct Columns
{
  std::array<std::size_t, 3> ofAxis{ 0, 1, 2 };
  std::size_t                count = 0;
};

std::optional<Columns>
NamedColumns(const Fields & fields, int dimension)
{
  Columns columns{ {}, fields.size() };
  for (int axis = 0; axis < 3; ++axis)
  {
    const auto named =
      std::find_if(fields.begin(), fields.end(),
                   [axis](const std::string & field)
                   { return field.substr(0, field.find_first_of(" _([")) == std::string(1, "xyz"[axis]); });
    if ((named != fields.end()) != (axis < dimension))
    {
      return {};
    }
    columns.ofAxis[axis] = named - fields.begin();
  }
  return columns;
}

Vector
PointIn(const Fields & fields, const Columns & columns, int dimension, const std::string & place)
{
  if (fields.size() > columns.count ||
      fields.size() <= *std::max_element(columns.ofAxis.begin(), columns.ofAxis.begin() + dimension))
  {
    throw InputError(place + " has " + std::to_string(fields.size()) + " values, where a " + std::to_string(dimension) +
                     "-D point needs " + std::to_string(columns.count));
  }
  Vector point{};
  for (int axis = 0; axis < dimension; ++axis)
  {
    const std::optional<double> number = NumberIn(fields[columns.ofAxis[axis]]);
    if (!number)
    {
      throw InputError(place + ": '" + fields[columns.ofAxis[axis]].substr(0, 40) + "' is not a finite number");
    }
    point[axis] = *number;
  }
  return point;
}

std::string
WithPlainLineEnds(std::istream & text)
{
  std::string all(std::istreambuf_iterator<char>(text), {});
  all.erase(0, all.rfind("\xEF\xBB\xBF", 0) == 0 ? 3 : 0);
  std::replace(all.begin(), all.end(), '\r', all.find('\n') == std::string::npos ? '\n' : ' ');
  return all;
}
} // namespace

std::vector<Vector>
ReadPoints(std::istream & text, int dimension, const std::string & name)
{
  std::istringstream     lines(WithPlainLineEnds(text));
  std::vector<Vector>    points;
  const Columns          plain{ { 0, 1, 2 }, static_cast<std::size_t>(dimension) };
  std::optional<Columns> named;
  int                    lineNumber = 0;
  for (std::string line; std::getline(lines, line);)
  {
    ++lineNumber;
    if (line.find('\0') != std::string::npos)
    {
      throw InputError(name + ": is UTF-16 or not text; save it as UTF-8");
    }
    const Fields fields = FieldsOf(WithoutComment(line));
    if (fields.empty())
    {
      continue;
    }
    if (points.empty() && !named && IsTitle(fields, dimension))
    {
      named = NamedColumns(fields, dimension);
      continue;
    }
    points.push_back(PointIn(fields, named.value_or(plain), dimension, name + ": line " + std::to_string(lineNumber)));
  }
  if (points.empty())
  {
    throw InputError(name + ": has no points");
  }
  return points;
}

void
WritePoints(std::ostream & text, const std::vector<Vector> & points, int dimension)
{
  text.precision(12);
  for (const Vector & point : points)
  {
    for (int axis = 0; axis < dimension; ++axis)
    {
      text << point[axis] << (axis + 1 < dimension ? ' ' : '\n');
    }
  }
}
} // namespace clreg
