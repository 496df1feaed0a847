#include "Pair/Landmarks.h"

#include "Compute/Text.h"

#include <map>

namespace clreg
{
namespace
{
std::vector<std::string>
LandmarkNames(const PointSet & set)
{
  std::vector<std::string> names(set.points.size());
  std::transform(set.points.begin(), set.points.end(), names.begin(),
                 [&](const auto & point) { return Lowercase(set.NameOf(point)); });
  return names;
}

// Puts the moving points in the order of their namesakes.
void
OrderByName(const PointSet & fixed, PointSet & moving)
{
  const std::vector<std::string>          wanted = LandmarkNames(fixed);
  const std::vector<std::string>          names = LandmarkNames(moving);
  std::multimap<std::string, std::size_t> places;
  for (std::size_t n = 0; n < names.size(); ++n)
  {
    places.emplace(names[n], n);
  }
  // The order stands unless a name is at another place in the other list.
  const auto isElsewhere = [&](const std::string & name)
  {
    const std::size_t n = &name - wanted.data();
    return !name.empty() && places.count(name) > 0 && (n >= names.size() || names[n] != name);
  };
  if (std::none_of(wanted.begin(), wanted.end(), isElsewhere))
  {
    return;
  }
  std::vector<PointSet::Point> ordered;
  for (const std::string & name : wanted)
  {
    if (places.count(name) != 1)
    {
      throw InputError("its points are named, but it has " + std::to_string(places.count(name)) + " left for '" +
                       name.substr(0, 40) + "'; give each name once in both lists");
    }
    ordered.push_back(moving.points[places.extract(name).mapped()]);
  }
  moving.points =
    places.empty()
      ? ordered
      : throw InputError("has the point '" + places.begin()->first.substr(0, 40) + "', which the other list lacks");
}
} // namespace

std::pair<std::vector<Vector>, std::vector<Vector>>
PairedLandmarks(const std::string &        fixedName,
                PointSet                   fixed,
                const std::string &        movingName,
                PointSet                   moving,
                std::vector<std::string> & warnings)
{
  Naming(movingName, [&] { OrderByName(fixed, moving); });
  // A point that was not placed takes its partner with it, or else the rest would get the wrong ones.
  for (std::size_t n = 0; fixed.points.size() == moving.points.size() && n < fixed.points.size(); ++n)
  {
    fixed.points[n].isPlaced = moving.points[n].isPlaced = fixed.points[n].isPlaced && moving.points[n].isPlaced;
  }
  for (const std::string & warning :
       { fixed.warning, moving.warning, fixed.DropUnplaced(fixedName), moving.DropUnplaced(movingName) })
  {
    warnings.insert(warnings.end(), warning.empty() ? 0 : 1, warning);
  }
  if (fixed.points.size() != moving.points.size())
  {
    throw InputError(movingName + ": has " + std::to_string(moving.points.size()) + " points, but " + fixedName +
                     " has " + std::to_string(fixed.points.size()));
  }
  return { fixed.Places(), moving.Places() };
}
} // namespace clreg
