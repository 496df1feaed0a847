#include "IO/PointFile.h"

#include "IO/NumberTable.h"
#include "IO/Paths.h"
#include "IO/PointList.h"
#include "Points/PointFormats.h"
#include "clregErrors.h"

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

namespace clreg
{
namespace
{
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
} // namespace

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
  std::istringstream plain(text);
  return points ? *points : ReadPoints(plain, dimension, path);
}
} // namespace clreg
