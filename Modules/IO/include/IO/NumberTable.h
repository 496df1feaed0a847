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

/** The fewest digits that read back as the number. */
std::string
ShortestText(double number);

/** All the text, without a byte-order mark, and with "\n" alone between its lines. */
std::string
WithPlainLineEnds(std::istream & text);

struct TextLine
{
  std::string text;
  int         number = 0;
};

/** A line runs on where a quoted cell holds a line break. Throws an InputError for what is no UTF-8 text. */
std::vector<TextLine>
LinesOf(const std::string & text, const std::string & name);

/** Without quotes, and without the empty ones at the end. The separator is `usual` if the line has that. */
std::vector<std::string>
CellsOf(const std::string & line, char usual = ' ');

/** As NumberIn, where a comma is a decimal point too. An InputError starts with `place`. */
double
NumberInCell(std::string cell, const std::string & place);

struct RowFormat
{
  std::vector<std::string> columns;
  std::vector<std::string> zeroColumns; ///< May follow if they hold 0. An empty name is for tables without a header.
  std::string              singular;
  std::string              plural;
  bool needsNames = false; ///< A header with other names is then an error, since its order is unknown.
};

struct NumberTable
{
  std::vector<std::vector<double>>      rows; ///< One is empty if its column `defined` is false.
  std::vector<std::string>              otherColumns;
  std::vector<std::vector<std::string>> otherCells; ///< Of each row.
  std::string                           warning;
};

/** One row a line, separated by spaces, tabs, commas or semicolons. Blank lines, # comments and titles above the rows
 * are skipped. A header that names the columns picks them. `name` is for InputErrors. */
NumberTable
ReadTable(const std::string & text, const RowFormat & format, const std::string & name);
} // namespace clreg
