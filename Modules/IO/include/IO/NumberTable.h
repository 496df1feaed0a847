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

std::string
ShortestText(const std::vector<double> & numbers, const std::string & separator = " ");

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

/** Without quotes, and without the empty ones at the end. Unless it is given, the line shows its separator. */
std::vector<std::string>
CellsOf(const std::string & line, char separator = 0);

/** As NumberIn, where a comma is a decimal point too. An InputError starts with `place`. */
double
NumberInCell(std::string cell, const std::string & place);

/** Throws an InputError unless it is clear what any commas in these numbers mean. */
void
CheckDecimalMark(const std::vector<std::string> & cells, char separator, const std::string & name);

struct RowFormat
{
  std::vector<std::string> columns;
  std::vector<std::string> zeroColumns; ///< May follow if they hold 0. An empty name is for tables without a header.
  std::string              singular;
  std::string              plural;
  bool pixelsAreMillimetres = false; ///< As on a picture with no scale, so a column may be in either.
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
