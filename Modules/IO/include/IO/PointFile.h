#pragma once

#include "clregGeometry.h"

#include <optional>
#include <string>
#include <vector>

namespace clreg
{
struct PointSet
{
  struct Point
  {
    Vector                   place{}; ///< In LPS.
    bool                     isPlaced = true;
    std::vector<std::string> cells{}; ///< One for each of the other columns.
  };

  std::vector<Point>       points;
  std::vector<std::string> otherColumns{};
  std::string              markupType = "Fiducial";
  std::string              warning{};

  /** Empty if it has none. */
  std::string
  NameOf(const Point & point) const;

  std::vector<Vector>
  Places() const;

  /** Leaves out the points that have not been placed, and returns a warning that names them, which starts with `name`.
   */
  std::string
  DropUnplaced(const std::string & name);
};

/** From a table, or a file of elastix's or 3D Slicer's. `grid` is for voxel indices. */
PointSet
ReadPointFile(const std::string & path, int dimension, const std::optional<AffineMap> & grid);

/** As CSV or 3D Slicer's markups if the path's suffix says so, and otherwise as bare numbers. */
std::string
EncodePoints(const PointSet & set, int dimension, const std::string & path);
} // namespace clreg
