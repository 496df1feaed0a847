#pragma once

#include "clregRegistration.h"

#include <cmath>

namespace clreg
{
/** Resampling and a metric other than mutual information each cost it a little. */
inline constexpr double LeastKeptSimilarity = 0.95;

/** Beyond it, another place fits nearly as well. */
inline constexpr double MostRunnerUpRatio = 0.7;

/** Below it, none comes near. */
inline constexpr double DecisiveRunnerUpRatio = MostRunnerUpRatio * MostRunnerUpRatio;

/** In voxels of the level that judges linear maps. */
inline constexpr double SamePosition = 3.5;

/** The share of an alignment that a small shift must lose, for it to have a peak. */
inline constexpr double LeastSharpness = 0.25;

/** The correlation of two images' values, or the agreement of their edges, beyond which they are roughly alike. */
inline constexpr double LikeContrast = 0.5;

/** Of the smaller image. */
inline constexpr double LeastOverlap = 0.3;

/** Below it, edges are no sign that the images are aligned. */
inline constexpr double LeastAlignment = 0.12;

/** Beyond it, a free fit of smooth shapes does not get them. */
inline constexpr double MostAlignmentByLuck = 0.3;

/** A mean scale beyond it, or below its inverse, is more than two people differ by. */
inline constexpr double LargeScale = 1.27;

/** Below it, they count only with other signs. */
inline constexpr double WeakAlignment = 0.45;

/** What was measured beside the figures in a report. */
struct Findings
{
  AffineMap linear{};
  int       dimension = 3;
  double    runnerUpRatio = 0;        ///< How well the images fit in another position, as a share of this one's fit.
  double    mirroredAlignment = 0;    ///< The best of a reflection,
  double    unmirroredAlignment = 0;  ///< and of any other position.
  double    similarityByHeaders = 0;  ///< Mutual information. 0 if the images hardly overlap there.
  double    similarityUndeformed = 0; ///< Under the linear part. 0 if there is no other.
  std::optional<StartKind> guess{};   ///< The headers or centres, if it rests on those.
  bool                     isGuided = false;
  bool                     isConstant = false;    ///< One of the images, which leaves the guides as the only witness.
  std::function<double()>  deformedAlignment{};   ///< Measures the edges after the deformation, if there is one.
  std::function<double()>  correlation{};         ///< Measures that of the values, under the linear part.
  double                   voxels = HUGE_VAL;     ///< That the edges were compared on.
  bool                     areSmooth = false;     ///< As in Survey.
  std::vector<std::pair<double, double>> bends{}; ///< Each rigid region's label, and its BendOf.
};

/** Doubts a result that has lost similarity since `before`, once. */
void
JudgeSimilarity(double before, RegistrationReport & report);

/** Warns of a large scale that the verdict does not hold against the result. `fitted` is without any initial map. */
void
MentionScale(const AffineMap & fitted, int dimension, RegistrationReport & report);

/** Adds a warning for each sign that the registration failed, and gives the verdict. */
void
Judge(const Findings & findings, RegistrationReport & report);
} // namespace clreg
