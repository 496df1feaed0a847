#pragma once

#include "clregTracking.h"

namespace clreg
{
inline constexpr int LongestGap = 3; // In frames from one sighting to the next.

/** A cell in a frame, with the stage's drift taken from its place. */
struct Spot
{
  Cell   cell;
  Vector place;
  int    frame;
  int    previous = -1;
  int    next = -1;
  int    mother = -1;
};

/** All spots, frame after frame. */
struct Film
{
  Film(const std::vector<std::vector<Cell>> & ofFrames, const std::vector<Vector> & drifts);

  int
  Frames() const
  {
    return static_cast<int>(starts.size()) - 1;
  }

  std::vector<Vector>
  PlacesIn(int frame) const;

  std::vector<Spot> spots;
  std::vector<int>  starts{ 0 }; ///< Of each frame, and then the end.

  // Medians.
  double radius = 1;
  double spacing = 0; ///< From a cell to the nearest in its frame.
  double step = 0;    ///< To the nearest in the next frame.
};

/** 0 of none. */
double
MedianOf(std::vector<double> values);
} // namespace clreg
