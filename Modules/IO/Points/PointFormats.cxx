#include "Points/PointFormats.h"

#include "Compute/Text.h"
#include "IO/NumberTable.h"
#include "IO/Paths.h"
#include "IO/PointFile.h"
#include "IO/PointList.h"
#include "clregErrors.h"

#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>

// Other programs' point lists, from text with plain line ends. An empty optional means another format.
namespace clreg
{
namespace
{
std::vector<Vector>
PointsIn(const std::string & rows, int dimension, const std::string & name)
{
  std::istringstream text(rows);
  return ReadPoints(text, dimension, name);
}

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

std::string
WithoutPadding(std::string line)
{
  line.erase(std::remove_if(line.begin(), line.end(),
                            [](char c) { return std::string_view(" \t,;\"").find(c) != std::string::npos; }),
             line.end());
  return Lowercase(line);
}

// To LPS from the coordinate system that a file of 3D Slicer's names.
AffineMap
ToLPSFrom(const std::string & system, const std::string & name)
{
  const std::string word = WithoutPadding(system);
  if (word != "ras" && word != "0" && word != "lps" && word != "1")
  {
    throw InputError(name + ": its coordinate system is not given as RAS or LPS");
  }
  return word == "ras" || word == "0" ? AffineMap::Scaling({ -1, -1, 1 }) : AffineMap();
}

std::vector<Vector>
ReadMarkups(const std::string & text, const std::string & path)
{
  std::vector<Vector> points;
  try
  {
    const nlohmann::json document = nlohmann::json::parse(text);
    for (const nlohmann::json & markup : document.at("markups"))
    {
      const AffineMap toLPS = ToLPSFrom(markup.value("coordinateSystem", "LPS"), path);
      if (markup.value("coordinateUnits", nlohmann::json("mm")).front() != "mm")
      {
        throw InputError(path + ": its units are not millimetres");
      }
      for (const nlohmann::json & point : markup.at("controlPoints"))
      {
        // Leaving one out would pair the rest with the wrong partners.
        if (point.value("positionStatus", "defined") != "defined")
        {
          throw InputError(path + ": point " + std::to_string(points.size() + 1) + " has not been placed");
        }
        points.push_back(toLPS(point.at("position").get<Vector>()));
      }
    }
  }
  catch (const nlohmann::json::exception & error)
  {
    throw InputError(path + ": is not a markups file of 3D Slicer's: " + error.what());
  }
  return points.empty() ? throw InputError(path + ": has no points") : points;
}

// 3D Slicer's .fcsv.
std::optional<std::vector<Vector>>
ReadFiducials(const std::string & text, const std::string & name)
{
  const std::string lower = Lowercase(text);
  if (lower.find("markups fiducial file") == std::string::npos && lower.find("coordinatesystem") == std::string::npos)
  {
    return {};
  }
  const std::string system = Between(lower, "coordinatesystem", '\n');
  const AffineMap   toLPS = ToLPSFrom(system.substr(system.find('=') + 1), name);

  // The identifier is followed by x, y and z, and those by labels that may hold anything.
  const auto coordinates = [&name](const std::string & line)
  {
    // Slicer 5 adds two columns, the first of which is 0 for a point that has not been placed.
    if (std::count(line.begin(), line.end(), ',') >= 15 && line.compare(line.rfind(',') - 2, 2, ",0") == 0)
    {
      throw InputError(name + ": point " + line.substr(0, line.find(',')).substr(0, 40) + " has not been placed");
    }
    const std::size_t first = line.find_first_of(",;\t");
    std::size_t       end = first;
    for (int field = 0; field < 3 && end != std::string::npos; ++field)
    {
      end = line.find(line[first], end + 1);
    }
    const bool isComment = WithoutPadding(line).rfind('#', 0) == 0;
    return isComment ? "" : first == std::string::npos ? line : line.substr(first + 1, end - first - 1);
  };
  std::vector<Vector> points = PointsIn(Picked(text, coordinates), 3, name);
  std::transform(points.begin(), points.end(), points.begin(), toLPS);
  return points;
}

// A table whose header names the columns r, a and s, or l, p and s, as 3D Slicer exports one.
std::optional<std::vector<Vector>>
ReadAnatomicalTable(const std::string & text, const std::string & name)
{
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
  {
    std::replace_if(
      line.begin(), line.end(), [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
    std::istringstream             stream(Lowercase(line));
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    for (const std::vector<std::string> & axes : { std::vector<std::string>{ "r", "a", "s" }, { "l", "p", "s" } })
    {
      if (std::search(words.begin(), words.end(), axes.begin(), axes.end()) != words.end())
      {
        std::istringstream  rows(text);
        std::vector<Vector> points;
        for (const std::vector<double> & row : ReadRows(rows, { axes, {}, "point", "points", {} }, name))
        {
          points.push_back(ToLPSFrom(axes[0] + axes[1] + axes[2], name)({ row[0], row[1], row[2] }));
        }
        return points;
      }
    }
  }
  return {};
}
} // namespace

std::optional<std::vector<Vector>>
ReadElastixPoints(const std::string &              text,
                  int                              dimension,
                  const std::optional<AffineMap> & grid,
                  const std::string &              name)
{
  if (text.find("; OutputPoint = [") != std::string::npos)
  {
    return PointsIn(Picked(text, [](const std::string & line) { return Between(line, "; OutputPoint = [", ']'); }),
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
  std::vector<Vector> points = PointsIn(rows, dimension, name);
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
    std::transform(points.begin(), points.end(), points.begin(), *grid);
  }
  return points;
}

std::vector<Vector>
ReadPointFile(const std::string & path, int dimension, const std::optional<AffineMap> & grid)
{
  CheckReadable(path);
  std::ifstream     file(path, std::ios::binary);
  const std::string text = WithPlainLineEnds(file);
  char              first = 0;
  std::istringstream(text) >> first;
  std::optional<std::vector<Vector>> points = first == '{' ? ReadMarkups(text, path) : ReadFiducials(text, path);
  points = points ? points : ReadAnatomicalTable(text, path);
  if (points && dimension == 2)
  {
    std::for_each(points->begin(), points->end(), [](Vector & point) { point[2] = 0; });
  }
  points = points ? points : ReadElastixPoints(text, dimension, grid, path);
  return points ? *points : PointsIn(text, dimension, path);
}
} // namespace clreg
