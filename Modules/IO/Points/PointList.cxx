#include "IO/PointList.h"

#include "IO/NumberTable.h"

#include <algorithm>
#include <ostream>

namespace clreg
{
namespace
{
RowFormat
FormatOf(int                              dimension,
         const std::vector<std::string> & suffixes,
         const std::string &              singular,
         const std::string &              plural)
{
  RowFormat format{ {}, {}, std::to_string(dimension) + "-D " + singular, plural, {} };
  for (const std::string & suffix : suffixes)
  {
    for (int axis = 0; axis < 3; ++axis)
    {
      (axis < dimension ? format.columns : format.foreignColumns).push_back("xyz"[axis] + suffix);
    }
  }
  return format;
}
} // namespace

std::vector<Vector>
ReadPoints(std::istream & text, int dimension, const std::string & name)
{
  std::vector<Vector> points;
  for (const std::vector<double> & row : ReadRows(text, FormatOf(dimension, { "" }, "point", "points"), name))
  {
    std::copy(row.begin(), row.end(), points.emplace_back().begin());
  }
  return points;
}

std::vector<std::array<Vector, 2>>
ReadBoxes(std::istream & text, int dimension, const std::string & name)
{
  RowFormat format = FormatOf(dimension, { "0", "1" }, "box", "boxes");
  format.headerAdvice =
    std::string("does not name the columns ") + (dimension == 2 ? "x0, y0, x1 and y1" : "x0, y0, z0, x1, y1 and z1");
  std::vector<std::array<Vector, 2>> boxes;
  for (const std::vector<double> & row : ReadRows(text, format, name))
  {
    auto & [first, second] = boxes.emplace_back();
    std::copy_n(row.begin(), dimension, first.begin());
    std::copy_n(row.begin() + dimension, dimension, second.begin());
  }
  return boxes;
}

void
WritePoints(std::ostream & text, const std::vector<Vector> & points, int dimension)
{
  text.precision(12);
  for (const Vector & point : points)
  {
    for (int axis = 0; axis < dimension; ++axis)
    {
      text << point[axis] << (axis + 1 < dimension ? ' ' : '\n');
    }
  }
}
} // namespace clreg
