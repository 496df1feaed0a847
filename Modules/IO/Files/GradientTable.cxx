#include "IO/GradientTable.h"

#include "Compute/Text.h"
#include "IO/NumberTable.h"
#include "IO/Paths.h"

#include <cmath>

namespace clreg
{
namespace
{
// As `count` rows with a column for each volume.
NumberRows
ByVolume(const NumberRows & rows, std::size_t count, std::size_t volumes, const std::string & name, const char * things)
{
  const std::size_t width = rows.empty() ? 0 : rows[0].size();
  if (std::any_of(rows.begin(), rows.end(), [width](const auto & row) { return row.size() != width; }))
  {
    throw InputError(name + ": its rows differ in length");
  }
  if (rows.size() != count && width != count)
  {
    throw InputError(name + ": " + things + " need " + std::to_string(count) + " rows or columns, but it has " +
                     std::to_string(rows.size()) + " by " + std::to_string(width));
  }
  const bool        isByRow = rows.size() != count;
  const std::size_t found = isByRow ? rows.size() : width;
  if (found != volumes)
  {
    throw InputError(name + ": has " + std::to_string(found) + ' ' + things + ", but the series has " +
                     std::to_string(volumes) + " volumes");
  }
  NumberRows table(count, std::vector<double>(volumes));
  for (std::size_t n = 0; n < count * volumes; ++n)
  {
    const double value = isByRow ? rows[n % volumes][n / volumes] : rows[n / volumes][n % volumes];
    table[n / volumes][n % volumes] =
      std::isfinite(value) ? value : throw InputError(name + ": has a number that is not finite");
  }
  return table;
}

// The columns of x, y and z under a header such as "gz,gy,gx". Empty for any other line.
std::vector<std::size_t>
AxisColumnsIn(const std::vector<std::string> & cells)
{
  std::string axes;
  for (const std::string & cell : cells)
  {
    const std::size_t letter = cell.find_last_of("xyzXYZ");
    axes += letter == std::string::npos ? " " : Lowercase(cell.substr(letter, 1));
  }
  const std::vector columns{ axes.find('x'), axes.find('y'), axes.find('z') };
  return axes.size() == 3 && *std::max_element(columns.begin(), columns.end()) < 3 ? columns
                                                                                   : std::vector<std::size_t>();
}
} // namespace

NumberRows
ReadNumberRows(const std::string & path)
{
  std::istringstream       file(ContentsWithin(path, 16, "a table of gradients"));
  NumberRows               rows;
  std::vector<std::string> numbers;
  std::vector<std::size_t> columns;
  bool                     hasSemicolons = false;
  for (const auto & [line, number] : LinesOf(WithPlainLineEnds(file), path))
  {
    const std::vector<std::string> cells = CellsOf(line.substr(0, line.find('#')));
    const auto                     isNumber = [](const std::string & cell)
    { return cell.find_first_not_of("0123456789+-.,eE") == std::string::npos && !cell.empty(); };
    const auto isMissing = [](const std::string & cell)
    { return Lowercase(cell) == "nan"; }; // Some give b = 0 no direction.
    if (cells.empty() ||
        (rows.empty() && !isNumber(cells[0]) && !isMissing(cells[0]) &&
         2 * static_cast<std::size_t>(std::count_if(cells.begin(), cells.end(), isNumber)) <= cells.size()))
    {
      columns = cells.empty() ? columns : AxisColumnsIn(cells);
      continue;
    }
    hasSemicolons = hasSemicolons || line.find(';') != std::string::npos;
    numbers.insert(numbers.end(), cells.begin(), cells.end());
    rows.emplace_back();
    for (std::size_t n = 0; n < cells.size(); ++n)
    {
      const std::string & cell = cells[columns.size() == cells.size() ? columns[n] : n];
      rows.back().push_back(isMissing(cell) ? 0 : NumberInCell(cell, path + ": line " + std::to_string(number)));
    }
  }
  CheckDecimalMark(numbers, hasSemicolons ? ';' : ' ', path);
  return rows;
}

std::vector<double>
BValuesIn(const NumberRows & rows, std::size_t volumes, const std::string & name)
{
  return ByVolume(rows, 1, volumes, name, "b-values").front();
}

std::vector<Vector>
BVectorsIn(const NumberRows & rows, std::size_t volumes, const std::string & name)
{
  const NumberRows    table = ByVolume(rows, 3, volumes, name, "b-vectors");
  std::vector<Vector> vectors(volumes);
  for (std::size_t n = 0; n < volumes; ++n)
  {
    vectors[n] = { table[0][n], table[1][n], table[2][n] };
  }
  return vectors;
}
} // namespace clreg
