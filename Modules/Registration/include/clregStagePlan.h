#ifndef clregStagePlan_h
#define clregStagePlan_h

#include "clregGeometry.h"

#include <ostream>
#include <vector>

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
  SelfSimilarity ///< MIND-SSC.
};

inline const char *
NameOf(Metric metric)
{
  return std::array{ "auto", "mi", "lncc", "ncc", "mse", "mind" }.at(static_cast<std::size_t>(metric));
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

struct LevelPlan
{
  double spacing = 0;   ///< Of the voxels, in millimetres. The nearest level of the pyramid is used.
  Vector knotSpacing{}; ///< For a B-spline, along the fixed image's axes.
};

inline constexpr int FewestBins = 8;
inline constexpr int MostBins = 32;

/** A stage in millimetres, as an elastix parameter file has it. It is rewritten as a Stage of a Plan. */
struct StagePlan
{
  TransformKind          transform = TransformKind::Affine;
  Metric                 metric = Metric::MutualInformation;
  StartKind              start = StartKind::Headers; ///< Of a first, linear stage with no initial transform.
  int                    bins = MostBins;
  double                 smoothness = 1; ///< A factor on the metric's usual penalty.
  std::vector<LevelPlan> levels;         ///< Coarsest first.
  std::string            name;           ///< For errors.
};
} // namespace clreg

#endif
