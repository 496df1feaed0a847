#include "Cohort/Csv.h"

#include "Compute/Text.h"

#include <utility>

namespace clreg
{
std::vector<CsvRow>
ParseCsv(const std::string & text, char separator)
{
  std::vector<CsvRow> rows;
  CsvRow              row{ {}, 1 };
  std::string         cell;
  int                 line = 1;
  for (std::size_t at = 0; at <= text.size(); ++at)
  {
    const char letter = at < text.size() ? text[at] : '\n';
    line += letter == '\n' ? 1 : 0;
    if (letter == '"' && !row.isClosed && text[at + 1] == '"')
    {
      cell += text[++at];
    }
    else if (letter == '"' && (!row.isClosed || Trimmed(cell).empty()))
    {
      row.isClosed = !row.isClosed;
    }
    else if ((!row.isClosed && at < text.size()) || (letter != separator && letter != '\n'))
    {
      cell += letter;
    }
    else
    {
      row.cells.push_back(Trimmed(std::exchange(cell, {})));
      while (letter == '\n' && !row.cells.empty() && row.cells.back().empty())
      {
        row.cells.pop_back();
      }
      if (letter == '\n')
      {
        rows.push_back(std::exchange(row, { {}, line }));
      }
    }
  }
  const auto isBlank = [](const CsvRow & one)
  { return one.cells.empty() || (one.cells.size() == 1 && one.cells[0][0] == '#'); };
  rows.erase(std::remove_if(rows.begin(), rows.end(), isBlank), rows.end());
  return rows;
}

std::string
CsvText(const std::string & text)
{
  std::ostringstream quoted;
  quoted << std::quoted((text.find_first_of("=+-@\t\r") == 0 ? "'" : "") + text, '"', '"');
  return quoted.str();
}
} // namespace clreg
