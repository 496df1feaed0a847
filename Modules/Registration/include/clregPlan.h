#ifndef clregPlan_h
#define clregPlan_h

#include "clregStagePlan.h"

#include <map>
#include <optional>
#include <string>

// A registration as data. What is empty or 0 is chosen from the images; see docs/plans.md.
namespace clreg
{
/** A similarity or a penalty. */
struct Term
{
  std::string                   name;
  double                        weight = 1;
  std::map<std::string, double> settings{};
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
};

struct Stage
{
  TransformKind      model = TransformKind::Affine;
  std::vector<Term>  terms{};
  std::vector<Level> levels{}; ///< In the order that they run.
  Optimizer          optimizer{};
  bool        continues = false; ///< Goes on with the linear map of the stage before, in place of fitting one after it.
  std::string name{};            ///< For messages.
};

struct Start
{
  StartKind method = StartKind::Best;
  AffineMap matrix{}; ///< From fixed to moving points, for StartKind::Matrix.
};

struct Plan
{
  std::vector<Stage> stages{};
  Start              start{};
};

/** Throws an InputError that names the first bad value, as in "stages[1].levels[0].shrink". */
void
CheckPlan(const Plan & plan);
} // namespace clreg

#endif
