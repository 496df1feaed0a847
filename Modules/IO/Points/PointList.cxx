#include "IO/PointList.h"

#include "Compute/Text.h"
#include "IO/NumberTable.h"

#include <set>

namespace clreg
{
namespace
{
RowFormat
FormatOf(int                              dimension,
         const std::string &              axes,
         const std::vector<std::string> & suffixes,
         const std::string &              singular,
         const std::string &              plural)
{
  RowFormat format{ {}, {}, std::to_string(dimension) + "-D " + singular, plural, {} };
  for (const std::string & suffix : suffixes)
  {
    for (int axis = 0; axis < 3; ++axis)
    {
      (axis < dimension ? format.columns : format.zeroColumns).push_back(axes[axis] + suffix);
    }
  }
  return format;
}

bool
NamesASummary(const std::string & cell)
{
  static const std::set<std::string> words{ "total",   "totals", "grand total", "subtotal", "sum",  "mean",
                                            "average", "median", "sd",          "std",      "stdev" };
  return words.count(Trimmed(Lowercase(cell.substr(0, cell.find('('))), " :")) > 0;
}
} // namespace

PointSet
ReadPoints(const std::string & text, int dimension, const std::string & name, const std::string & axes)
{
  RowFormat format = FormatOf(dimension, axes, { "" }, "point", "points");
  format.zeroColumns.emplace_back(); // ANTs' time.
  const NumberTable table = ReadTable(text, format, name);
  PointSet          set{ {}, table.otherColumns };
  set.warning = table.warning;
  for (std::size_t n = 0; n < table.rows.size(); ++n)
  {
    PointSet::Point & point =
      set.points.emplace_back(PointSet::Point{ {}, !table.rows[n].empty(), table.otherCells[n] });
    std::copy(table.rows[n].begin(), table.rows[n].end(), point.place.begin());
  }
  while (set.points.size() > 1)
  {
    const std::vector<std::string> & cells = set.points.back().cells;
    const auto                       summary = std::find_if(cells.begin(), cells.end(), NamesASummary);
    if (summary == cells.end())
    {
      break;
    }
    set.warning +=
      (set.warning.empty() ? name + ": " : "; ") + "the row named '" + *summary + "' is no point, and was left out";
    set.points.pop_back();
  }
  return set;
}

std::vector<std::array<Vector, 2>>
ReadBoxes(std::istream & text, int dimension, const std::string & name)
{
  RowFormat format = FormatOf(dimension, "xyz", { "0", "1" }, "box", "boxes");
  format.needsNames = true;
  std::vector<std::array<Vector, 2>> boxes;
  for (const std::vector<double> & row : ReadTable(WithPlainLineEnds(text), format, name).rows)
  {
    if (!row.empty())
    {
      auto & [first, second] = boxes.emplace_back();
      std::copy_n(row.begin(), dimension, first.begin());
      std::copy_n(row.begin() + dimension, dimension, second.begin());
    }
  }
  return boxes;
}
} // namespace clreg
