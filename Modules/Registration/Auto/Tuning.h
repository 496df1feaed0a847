#pragma once

#include <array>
#include <cstddef>

namespace clreg
{
/** The default's constants that were chosen by experiment. All were chosen with the pairs of
 * docs/explanation/accuracy.md in view, most of which are of one contrast. */
struct Tuning
{
  /** One short or full fit of many starts. */
  struct Round
  {
    int    iterations;
    double step; ///< In the level's voxels.
    int    bins;
  };

  double meanDecay = 0.7; ///< Of Adam, in any fit of a few iterations, whose momentum must fade soon.

  struct Search
  {
    Round  trials{ 12, 0.6, 16 };     ///< Of every trial, on the coarsest level.
    Round  finalists{ 20, 0.45, 32 }; ///< Of the best of those and the guesses, on the next.
    double shortlistStep = 0.3;       ///< Of such a fit before that, on the coarsest level.
    double informationByChance = 0.1; ///< For each cell of the histogram, over the voxels that fill them.
    int    trialSamples = 2048;

    double      shiftShare = 0.28; ///< Of the longer image, on each axis, that shifts reach.
    std::size_t keptStarts = 4;
    double      runnerUpShare = 0.6;   ///< Of the best score, for a start to stay in.
    double      distinctVoxels = 2;    ///< Starts that end closer are one.
    double      trustInHeaders = 1.05; ///< Over a guess, and of a guess over a trial. A large move costs it twice.
  } search;

  /** What is left out of the images. */
  struct Ignoring
  {
    double squeezeOfAHotSpot = 3; ///< The factor by which it lowers mutual information.
    double blankShare = 0.1; ///< Of the other image's edges that a blank must hide, and of an image that is background.
  } ignoring;

  /** The choice of a model. */
  struct Choices
  {
    double blocks = 250;           ///< That the images' common part is cut into, for some to be held out.
    double slight = 0.05;          ///< An alignment, mutual information or gain that noise can give.
    double clearGain = 0.14;       ///< On the held-out blocks. A difference of contrast alone gives a freer model less.
    double shareAfterAffine = 0.7; ///< Of that, for a deformation of a subject that is not rigid.
    double oneContrast = 0.9;      ///< A correlation, or the share of edges brighter on the same side less the others.
    double unexplainedRatio = 3;   ///< Of that correlation to the alignment, for like images that lie apart.
    double slightLinearGain = 0.55; ///< Over the headers. Below it, a deformation is tried from those too.
    double edgeShare = 2.0 / 3;     ///< Of a gain. The rest is that of mutual information.
    double edgeWeight = 12;         ///< Of `ngf`, where mutual information has 1.
  } choices;

  /** What a deformation spends on one level. A link converges in few iterations, so it is more links that reach
   * further. */
  struct Effort
  {
    int    links;
    int    iterations; ///< Of each.
    double step;       ///< In the level's voxels.
  };

  /** On the finest level, the next, any coarser one, and the coarsest. */
  using Efforts = std::array<Effort, 4>;

  struct Levels
  {
    int    fineSamples = 262144;
    double linearStep = 0.1;
    int    linearIterations = 40; ///< A first level has twice as many.
    int    haste = 3;             ///< Between a search and a deformation, linear steps are that much longer, and fewer.

    Efforts        ofLocalCorrelation{ { { 3, 4, 0.48 }, { 3, 5, 0.62 }, { 4, 6, 0.41 }, { 3, 6, 0.41 } } };
    Effort         ofOthers{ 2, 8, 0.25 }; ///< On every level. A trial has its links and iterations.
    double         splineSquareDecay = 0.82;
    double         rigidRegionsCell = 3;  ///< In voxels. A rigid region holds the control points within reach of it.
    double         mostSavedBytes = 90e6; ///< Of the default's control points.
    std::ptrdiff_t mostSymmetricVoxels = 1000000; ///< The reverse fit doubles a level's time and memory.
  } levels;

  /** The weights of the penalties that go with one similarity. */
  struct Penalties
  {
    double diffusion; ///< On the finest level.
    double strain;
    double consistency;
  };

  struct Terms
  {
    Penalties ofLocalCorrelation{ 0.125, 0.22, 0.015 };
    Penalties ofInformation{ 3, 1, 0.03 };
    Penalties ofOthers{ 0.1, 0.05, 0.003 };
    double    knee = 0.06;
    double    volume = 0.005;
    double    inAPlane = 2;           ///< On local correlation's, since a control point has fewer voxels to go by.
    double    diffusionGrowth = 0.65; ///< Its power of a level's shrink: a coarse level's windows see too little.

    double varianceFloor = 1e-3;
    double covarianceFloor = 5e-4;

    double emphasis = 0.6;

    double weightPerPrecision = 0.05; ///< Of squared differences.
    double leastResidual = 0.004;
    double harmlessBend = 0.001; ///< They would shift edges where the values relate by a curve, or are shaded.
    double harmlessShadingShare = 0.2;
  } terms;

  struct Guides
  {
    double linearLandmarkWeight = 0.02; ///< Good images outweigh landmarks that are a few voxels off. Poor ones do not.
    double splineLandmarkWeight = 0.01;
    double linearLabelWeight = 2; ///< Over their share of the image. Labels are drawn to be trusted.
    double splineLabelWeight = 4;
    int patience = 2; ///< On a link's iterations, since a guide pulls on few control points, and the rest must follow.

    double leastSpreadShare = 0.05; ///< Of the image's breadth.
    double leastMissShare = 0.02;   ///< Likewise. Landmarks are seldom placed better.
  } guides;
};

inline constexpr Tuning Tuned;

/** Adam's, for a linear stage that runs to its end. */
inline constexpr double UsualMeanDecay = 0.9;
inline constexpr double UsualSquareDecay = 0.99;

/** From a half to twice, in thirds of an octave. */
inline constexpr std::array SearchedScales{ 0.5, 0.63, 0.8, 1.25, 1.6, 2.0 };
} // namespace clreg
