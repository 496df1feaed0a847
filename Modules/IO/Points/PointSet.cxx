#include "Compute/Text.h"
#include "IO/Csv.h"
#include "IO/NumberTable.h"
#include "IO/Paths.h"
#include "IO/PointFile.h"
#include "Points/PointFormats.h"

namespace clreg
{
namespace
{
std::string
TableOf(const PointSet & set, int dimension, bool isCsv)
{
  const auto cellOf = [](const std::string & text)
  {
    const bool isPlain = text.find_first_of("\",;|#\t\n\r") == std::string::npos && text.find_first_of("=+-@") != 0;
    return isPlain || NumberIn(text) ? text : CsvText(text);
  };
  std::ostringstream text;
  const auto         endRow = [&](const std::vector<std::string> & cells)
  {
    for (std::size_t n = 0; isCsv && n < cells.size(); ++n)
    {
      text << ',' << cellOf(cells[n]);
    }
    text << '\n';
  };
  text.precision(12);
  if (isCsv)
  {
    text << (dimension == 2 ? "x,y" : "x,y,z");
    endRow(set.otherColumns);
  }
  for (const PointSet::Point & point : set.points)
  {
    for (int axis = 0; axis < dimension; ++axis)
    {
      text << (axis == 0 ? "" : isCsv ? "," : " ") << point.place[axis];
    }
    endRow(point.cells);
  }
  return text.str();
}
} // namespace

std::string
PointSet::NameOf(const Point & point) const
{
  for (const char * key : { "name", "label", "landmark", "id" })
  {
    const auto column = std::find_if(otherColumns.begin(), otherColumns.end(),
                                     [key](const std::string & one) { return Lowercase(one) == key; });
    if (column != otherColumns.end())
    {
      return point.cells[column - otherColumns.begin()];
    }
  }
  const auto text = std::find_if_not(point.cells.begin(), point.cells.end(), NumberIn);
  return text != point.cells.end() ? *text : "";
}

std::vector<Vector>
PointSet::Places() const
{
  std::vector<Vector> places(points.size());
  std::transform(points.begin(), points.end(), places.begin(), [](const Point & point) { return point.place; });
  return places;
}

std::string
PointSet::DropUnplaced(const std::string & name)
{
  std::vector<std::string> dropped;
  for (std::size_t n = 0; n < points.size(); ++n)
  {
    if (const std::string label = points[n].isPlaced ? "" : NameOf(points[n]).substr(0, 40); !points[n].isPlaced)
    {
      dropped.push_back("point " + std::to_string(n + 1) + (label.empty() ? "" : " (" + label + ")"));
    }
  }
  points.erase(std::remove_if(points.begin(), points.end(), [](const Point & point) { return !point.isPlaced; }),
               points.end());
  if (points.empty())
  {
    throw InputError(name + ": has no points" +
                     (dropped.empty() ? "" : ", since " + dropped.front() + " has not been placed"));
  }
  return dropped.empty() ? "" : name + ": not placed, and so left out: " + Joined(dropped, ", ");
}

std::string
EncodePoints(const PointSet & set, int dimension, const std::string & path)
{
  const std::string extension = ExtensionOf(path);
  return extension == ".fcsv"   ? FiducialsOf(set)
         : extension == ".json" ? MarkupsOf(set)
                                : TableOf(set, dimension, extension == ".csv");
}
} // namespace clreg
