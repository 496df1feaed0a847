#pragma once

#include <string>
#include <vector>

// RFC 4180.
namespace clreg
{
struct CsvRow
{
  std::vector<std::string> cells; ///< Without the spaces around each, or empty ones at the end.
  int                      line = 0;
  bool                     isClosed = true; ///< Or else a quote runs to the end of the text.
};

/** Leaves out empty rows, and those that are one cell that starts with #. */
std::vector<CsvRow>
ParseCsv(const std::string & text, char separator);

/** Quoted, and with an apostrophe before what a spreadsheet would run as a formula. */
std::string
CsvText(const std::string & text);
} // namespace clreg
