#include "Points/PointFormats.h"

#include "Compute/Text.h"
#include "IO/NumberTable.h"
#include "IO/Paths.h"
#include "IO/PointFile.h"
#include "IO/PointList.h"
#include "clregErrors.h"

#include <cmath>

namespace clreg
{
namespace
{
// What `pick` takes from each line, on the same line so that errors name the right one.
template <typename TPick>
std::string
Picked(const std::string & text, TPick && pick)
{
  std::istringstream lines(text);
  std::string        picked;
  for (std::string line; std::getline(lines, line);)
  {
    picked += pick(line) + '\n';
  }
  return picked;
}

std::string
Between(const std::string & line, const std::string & opening, char closing)
{
  const std::size_t found = line.find(opening);
  const std::size_t first = found + opening.size();
  return found == std::string::npos ? "" : line.substr(first, line.find(closing, first) - first);
}

} // namespace

std::string
WithoutPadding(std::string line)
{
  line.erase(std::remove_if(line.begin(), line.end(),
                            [](char c) { return std::string_view(" \t,;\"").find(c) != std::string::npos; }),
             line.end());
  return Lowercase(line);
}

std::optional<PointSet>
ReadElastixPoints(const std::string &              text,
                  int                              dimension,
                  const std::optional<AffineMap> & grid,
                  const std::string &              name)
{
  if (text.find("; OutputPoint = [") != std::string::npos)
  {
    return ReadPoints(Picked(text, [](const std::string & line) { return Between(line, "; OutputPoint = [", ']'); }),
                      dimension, name);
  }
  // The kind, which may be left out, and then the count each have a line.
  std::string           kind;
  std::optional<double> count;
  bool                  hasRows = false;
  const auto            pickRow = [&](const std::string & line)
  {
    const std::string word = WithoutPadding(line);
    std::string       first;
    std::istringstream(line) >> first;
    first = first.substr(0, first.find_first_of(",;"));
    if (!hasRows && !count && (word == "point" || word == "index"))
    {
      kind = word;
      return std::string();
    }
    if (!hasRows && !count && !word.empty() && first == word &&
        word.find_first_not_of("0123456789") == std::string::npos)
    {
      count = NumberIn(word);
      return std::string();
    }
    hasRows = hasRows || NumberIn(first);
    return line;
  };
  const std::string rows = Picked(text, pickRow);
  if (kind != "index" && !(count && hasRows))
  {
    return {};
  }
  PointSet set = ReadPoints(rows, dimension, name);
  auto &   points = set.points;
  if (count && *count != static_cast<double>(points.size()))
  {
    throw InputError(name + ": starts with a count of points, as elastix's files do, but has " +
                     std::to_string(points.size()) + " instead");
  }
  if (kind != "point")
  {
    if (kind.empty() || !grid)
    {
      throw InputError(
        name + (kind.empty()
                  ? ": starts with a count, so needs 'point' or 'index' on the line above"
                  : ": holds voxel indices, whose grid is known only when an elastix transform maps them forwards"));
    }
    for (PointSet::Point & point : points) // transformix takes the nearest voxel.
    {
      point.place = (*grid)(
        { std::floor(point.place[0] + 0.5), std::floor(point.place[1] + 0.5), std::floor(point.place[2] + 0.5) });
    }
  }
  return set;
}

PointSet
ReadPointFile(const std::string & path, int dimension, const std::optional<AffineMap> & grid)
{
  std::istringstream      file(ContentsWithin(path, 256, "a list of points"));
  const std::string       text = WithPlainLineEnds(file);
  std::optional<PointSet> set = ReadSlicerPoints(text, path);
  set = set ? set : ReadElastixPoints(text, dimension, grid, path);
  set = set ? set : ReadPoints(text, dimension, path, "xyz", grid && grid->rows == AffineMap().rows);
  for (PointSet::Point & point : set->points)
  {
    point.place[2] = dimension == 2 ? 0 : point.place[2];
    if (!std::isfinite(point.place[0] + point.place[1] + point.place[2]))
    {
      throw InputError(path + ": has a point that is not finite");
    }
  }
  return set->points.empty() ? throw InputError(path + ": has no points") : *set;
}
} // namespace clreg
