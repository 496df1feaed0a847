#ifndef clregSchedule_h
#define clregSchedule_h

#include "CorrelationMath.h"
#include "Images/Scan.h"
#include "Transform/PackedChain.h"

namespace clreg
{
struct LinearRound
{
  TransformKind kind;
  int           shrink;
  int           iterations;
  int           samples;
  Metric        metric = Metric::MutualInformation;
  int           bins = MostBins;
  double        stepInVoxels = 0.1;
};

/** The links that one level adds to the chain, which all have the same control points. */
struct SplineRound
{
  int             shrink;
  int             links;
  int             iterations; ///< For each link.
  Vector          knotSpacing;
  double          smoothness;
  Metric          metric;
  int             bins = MostBins;
  double          stepInVoxels = 0.25;
  CorrelationRule correlation{ 1e-4F, 0, {} };
};

/** Its linear rounds fit one map, or else its spline rounds add links. */
struct Stage
{
  std::vector<LinearRound> linear;
  std::vector<SplineRound> splines;
  StartKind                start = StartKind::Best;
  std::string              warning;
};

/** The levels of both pyramids, chosen from the images' sizes and the fixed one's spacing. */
struct Schedule
{
  Schedule(const Scan & fixed, const Scan & moving);

  double finestSpacing = 1;
  int    coarsestShrink = 1;

  Stage
  DefaultLinearStage(const RegistrationSettings & settings) const;

  /** `metric` is not Auto. */
  Stage
  DefaultSplineStage(const RegistrationSettings & settings, Metric metric) const;

  Stage
  PlannedStage(const StagePlan & plan, const RegistrationSettings & settings) const;

  /** The short round that every trial of the search gets. */
  LinearRound
  SearchRound(TransformKind kind) const;

  /** Between close rivals, since the coarsest level can hide what tells a shape from its half-turn. */
  LinearRound
  RunOffRound(TransformKind kind) const;

private:
  LinearRound
  Round(TransformKind kind, int shrink, int iterations, int mostSamples) const;

  double
  SavedBytes(const std::vector<SplineRound> & rounds) const;

  /** Of control points that the caller asked for. Throws an InputError if they are too many. */
  void
  CheckControlPoints(Stage & stage, const std::string & name) const;

  Vector m_BoxLengths{};
  Vector m_WholeLengths{};
  double m_DrawnPerCounted = 1;
};

/** In proportion to the time of one iteration. */
double
CostOf(const LinearRound & round);
double
CostOf(const SplineRound & round, const Scan & fixed);
} // namespace clreg

#endif
