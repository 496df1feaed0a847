#include "IO/GradientTable.h"

#include "Compute/Text.h"
#include "IO/NumberTable.h"
#include "IO/Paths.h"
#include "IO/Reading.h"

#include <cmath>
#include <iterator>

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
    throw InputError(name + ": its rows differ in length; decimals must have points, not commas");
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
} // namespace

NumberRows
ReadNumberRows(const std::string & path)
{
  std::istringstream file(ContentsWithin(path, 16, "a table of gradients"));
  std::string        text = WithPlainLineEnds(file);
  // Beside semicolons, a comma is a decimal's.
  std::replace(text.begin(), text.end(), ',', text.find(';') != std::string::npos ? '.' : ' ');
  std::replace_if(
    text.begin(), text.end(), [](char c) { return c == ';' || c == '"'; }, ' ');
  std::istringstream lines(text);
  NumberRows         rows;
  for (std::string line; std::getline(lines, line);)
  {
    std::istringstream             stream(line.substr(0, line.find('#')));
    const std::vector<std::string> words{ std::istream_iterator<std::string>(stream), {} };
    const auto                     numberIn = [](const std::string & word)
    { return Lowercase(word) == "nan" ? 0 : NumberIn(word); }; // Some give b = 0 no direction.
    const auto numbers = static_cast<std::size_t>(std::count_if(words.begin(), words.end(), numberIn));
    if (words.empty() || (rows.empty() && !numberIn(words[0]) && 2 * numbers <= words.size()))
    {
      continue;
    }
    rows.emplace_back();
    for (const std::string & word : words)
    {
      const std::optional<double> number = numberIn(word);
      rows.back().push_back(number ? *number : throw InputError((path + ": '").append(word, 0, 40) + "' is no number"));
    }
  }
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
