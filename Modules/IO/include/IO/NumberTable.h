#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace clreg
{
/** Nothing unless the whole field is a finite number. */
std::optional<double>
NumberIn(const std::string & field);

/** All the text, without a byte-order mark, and with "\n" alone between its lines. */
std::string
WithPlainLineEnds(std::istream & text);

struct RowFormat
{
  std::vector<std::string> columns;
  std::vector<std::string> foreignColumns; ///< A header that names one of these is for another kind of row.
  std::string              singular;
  std::string              plural;
  std::string headerAdvice; ///< If given, a header with other names is an error, since its order is unknown.
};

/** One row a line, separated by spaces, tabs, commas or semicolons. Blank lines, # comments and titles above the rows
 * are skipped. A header that names the columns picks them. `name` is for InputErrors. */
std::vector<std::vector<double>>
ReadRows(std::istream & text, const RowFormat & format, const std::string & name);
} // namespace clreg
