#include "IO/Csv.h"

#include "Compute/Text.h"

#include <csv.h>
#include <functional>
#include <memory>

namespace clreg
{
std::vector<CsvRow>
ParseCsv(const std::string & text, char separator)
{
  std::vector<CsvRow> rows(1);
  using Rows = decltype(rows);
  const auto addCell = [](void * cell, std::size_t bytes, void * all) {
    static_cast<Rows *>(all)->back().cells.push_back(bytes > 0 ? Trimmed({ static_cast<char *>(cell), bytes }) : "");
  };
  const auto endRow = [](int, void * all)
  {
    std::vector<std::string> & cells = static_cast<Rows *>(all)->back().cells;
    cells.erase(std::find_if_not(cells.rbegin(), cells.rend(), std::mem_fn(&std::string::empty)).base(), cells.end());
    static_cast<Rows *>(all)->emplace_back();
  };
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser *)> closer(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_space_func(&parser,
                     [](unsigned char letter) { return static_cast<int>(letter == ' '); }); // A tab may separate.

  std::istringstream lines(text);
  int                number = 0;
  for (std::string line; std::getline(lines, line);)
  {
    rows.back().line = rows.back().line > 0 ? rows.back().line : number + 1;
    ++number;
    line += '\n';
    csv_parse(&parser, line.data(), line.size(), addCell, endRow, &rows);
  }
  rows.back().isClosed = rows.back().line == 0; // Each line was ended, so only a quote can leave a row open.
  const auto isBlank = [](const CsvRow & one)
  { return one.isClosed && (one.cells.empty() || (one.cells.size() == 1 && one.cells[0][0] == '#')); };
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
