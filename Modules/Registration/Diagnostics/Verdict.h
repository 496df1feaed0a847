#pragma once

#include "clregRegistration.h"

namespace clreg
{
/** Resampling and a metric other than mutual information each cost it a little. */
inline constexpr double LeastKeptSimilarity = 0.95;

/** Below it, edges are no sign that the images are aligned. */
inline constexpr double LeastAlignment = 0.12;

/** What a run saw beside the figures in its report. */
struct Findings
{
  AffineMap fitted{}; ///< The linear map, without an initial transform.
  int       dimension = 3;
  double    deformedAlignment = 0;   ///< Of the edges, after a deformation that was kept.
  double    rivalry = 0;             ///< As in Placement.
  bool      overlappedBefore = true; ///< A sliver of overlap flatters mutual information.
  bool      isMirrored = false;
  bool      isGuess = false; ///< The images settled no linear map, so the plausible start was kept.
  bool      isGuided = false;
  bool      isConstant = false;                   ///< One of the images, which leaves the guides as the only witness.
  std::vector<std::pair<double, double>> bends{}; ///< Each rigid region's label, and its BendOf.
};

/** Adds a warning for each sign that the registration failed, and gives the verdict. */
void
Judge(const Findings & findings, RegistrationReport & report);
} // namespace clreg
