// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregDetection_h
#define clregDetection_h

#include "clregBackend.h"
#include "clregImageView.h"

#include <optional>
#include <vector>

// Images are scalar. One with a single slice is 2-D.
namespace clreg
{
inline constexpr double WidestRing = 256; // Its radius, in the shortest steps of the grid.

struct GICOVSettings
{
  /** The smallest and the largest, in physical units. By default detection finds its own, and a map of scores has 8 and
   * 20 of the grid's shortest steps. */
  std::optional<std::array<double, 2>> radii;

  /** Reproduces Rodinia's leukocyte benchmark: 2-D, with its own radii, and a squared score that has no sign. */
  bool isRodinia = false;
};

/** Fills float images on the input's grid. Bright objects score negative. The radius is 0 where the score is. */
BackendReport
ScoreRoundness(const Execution &     execution,
               const ImageView &     input,
               const OutputView &    scores,
               const OutputView &    radii,
               const GICOVSettings & settings);

enum class Polarity
{
  Any,
  Bright,
  Dark
};

std::ostream &
operator<<(std::ostream & stream, Polarity polarity);

struct DetectionSettings
{
  GICOVSettings gicov;
  Polarity      polarity = Polarity::Any;
  std::optional<double>
    threshold; ///< On the score's magnitude. By default 1.6, 1.7 amid texture, or 1.8 squared for Rodinia.
};

struct Cell
{
  Vector centre; ///< In physical space.
  double radius;
  double score;
};

inline constexpr const char * TexturedWarning =
  "the background is as uneven as the cells, so they were found by shape alone, and many may be false; a higher "
  "threshold keeps the clearest";

struct Detections
{
  BackendReport                  backend;
  std::vector<std::vector<Cell>> ofFrames;           ///< Strongest first.
  std::array<double, 2>          radii{};            ///< That were tried, in physical units.
  bool                           isTextured = false; ///< So cells were told by their shape alone, which errs more.
};

/** The frames share one size and spacing, and their cells one range of radii. A GPU takes them in shared launches. */
Detections
DetectCells(const Execution & execution, const std::vector<ImageView> & frames, const DetectionSettings & settings);
} // namespace clreg

#endif
