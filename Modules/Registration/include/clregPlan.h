// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregPlan_h
#define clregPlan_h

#include "clregGeometry.h"

#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

// A registration as data. What is empty or 0 is chosen from the images; see docs/reference/plans.md.
namespace clreg
{
/** Affine includes a rigid stage, and BSpline both, except as one stage's model. */
enum class TransformKind
{
  Rigid,
  Affine,
  BSpline,
  Translation,
  Similarity ///< Rigid, with one scale.
};

inline const char *
NameOf(TransformKind kind)
{
  return std::array{ "rigid", "affine", "bspline", "translation", "similarity" }.at(static_cast<std::size_t>(kind));
}

inline std::ostream &
operator<<(std::ostream & stream, TransformKind kind)
{
  return stream << NameOf(kind);
}

/** Linear stages use mutual information in place of Auto, LocalCorrelation and SelfSimilarity. */
enum class Metric
{
  Auto, ///< From how the intensities relate after the linear stages.
  MutualInformation,
  LocalCorrelation,
  Correlation,
  MeanSquares,
  SelfSimilarity, ///< MIND-SSC.
  GradientFields  ///< Normalised ones. Only a term of a plan's linear stage.
};

inline const char *
NameOf(Metric metric)
{
  return std::array{ "auto", "mi", "lncc", "ncc", "mse", "mind", "ngf" }.at(static_cast<std::size_t>(metric));
}

inline std::ostream &
operator<<(std::ostream & stream, Metric metric)
{
  return stream << NameOf(metric);
}

enum class StartKind
{
  Best, ///< Of the others and of a search over rotations and shifts.
  Headers,
  Centres,
  Centroids,
  Origins,
  Axes,    ///< The principal axes of the intensities.
  Matrix,  ///< A given map, such as one that the search found.
  Initial, ///< The caller's initial transform.
  Guides,  ///< The map between the guiding landmarks, or the centroids of the guiding labels.
  Tops     ///< The centres in x and y, and the highest voxels in z.
};

inline const char *
NameOf(StartKind kind)
{
  return std::array{
    "best", "headers", "centres", "centroids", "origins", "axes", "matrix", "initial", "guides", "tops"
  }
    .at(static_cast<std::size_t>(kind));
}

/// Of the joint histogram of mutual information.
inline constexpr int FewestBins = 8;
inline constexpr int MostBins = 32;

/** A similarity or a penalty. */
struct Term
{
  std::string                   name;
  double                        weight = 1;
  std::map<std::string, double> settings{};
  int                           channel = 0; ///< Of a similarity: 0 is the first pair, and further ones count from 1.
};

/** Adam, with the decay rates of the gradient's mean and square. */
struct Optimizer
{
  std::string           name = "adam";
  std::optional<double> meanDecay{};
  std::optional<double> squareDecay{};
};

struct Level
{
  int    shrink = 1;                       ///< Its spacing over the finest level's: a power of two.
  int    iterations = 0;                   ///< Of a B-spline, for each link.
  double step = 0;                         ///< In this level's voxels.
  int    samples = 0;                      ///< For a linear model.
  int    links = 0;                        ///< The B-splines that it adds to the chain.
  Vector gridSpacing{};                    ///< Of their control points, in millimetres along the fixed image's axes.
  std::map<std::string, double> weights{}; ///< In place of those terms' own.
  double voxelSpacing = 0; ///< In millimetres. If above 0, the level nearest to it is taken in place of `shrink`.
};

struct Stage
{
  TransformKind      model = TransformKind::Affine;
  std::vector<Term>  terms{};
  std::vector<Level> levels{}; ///< In the order that they run.
  Optimizer          optimizer{};
  bool        continues = false; ///< Goes on with the linear map of the stage before, in place of fitting one after it.
  std::string name{};            ///< For messages.
  bool        isDropped = false; ///< It did not help, so it moves nothing.
  bool        flattens = false;  ///< A linear stage sees each level less its blur, which takes out shading.
};

struct Start
{
  StartKind method = StartKind::Best;
  AffineMap matrix{};                 ///< From fixed to moving points, for StartKind::Matrix.
  StartKind from = StartKind::Matrix; ///< The guess that the matrix was fitted from, for the report.
};

/** Voxels that show what the other image lacks, or lack what it shows. In the image's own units. */
struct Ignored
{
  std::optional<double> blank{}; ///< The value that the image is padded or stripped with.
  std::optional<double> above{}; ///< Higher values are a hot spot or metal.
  bool beyondAperture = false;   ///< What lies beyond a circle, a fan or a turned box, if the image has one.
};

struct Plan
{
  std::vector<Stage> stages{};
  Start              start{};
  Ignored            fixedIgnored{};
  Ignored            movingIgnored{};
};

/** Throws an InputError that names the first bad value, as in "stages[1].levels[0].shrink". */
void
CheckPlan(const Plan & plan);
} // namespace clreg

#endif
