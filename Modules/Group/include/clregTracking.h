// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregTracking_h
#define clregTracking_h

#include "clregDetection.h"
#include "clregRegistration.h"

// Cells followed through the frames of a film; see docs/reference/microscopy.md.
namespace clreg
{
/** One cell in one frame. */
struct TrackedCell
{
  Cell cell; ///< In that frame's own coordinates.
  int  frame = 0;
  int  id = 0;     ///< Of its track, from 1. A track skips the frames in which its cell was not seen.
  int  parent = 0; ///< The track that ended by dividing into this one and another, or 0.
};

struct Tracks
{
  BackendReport            backend;
  std::vector<TrackedCell> cells;     ///< By frame, and then by track.
  std::vector<Vector>      drifts;    ///< How far the stage had moved by each frame.
  std::array<double, 2>    radii{};   ///< That detection tried.
  double                   reach = 0; ///< The longest step that was taken for usual.
  Verdict                  verdict = Verdict::Good;
  std::vector<std::string> reasons;
};

/** The frames are scalar, lie in host memory, and share one grid. */
Tracks
TrackCells(const Execution & execution, const std::vector<ImageView> & frames, const DetectionSettings & settings);

/** The linking alone, of each frame's cells. `drifts` is empty, or has one for each frame. */
Tracks
LinkCells(const std::vector<std::vector<Cell>> & ofFrames, const std::vector<Vector> & drifts, int threads);
} // namespace clreg

#endif
