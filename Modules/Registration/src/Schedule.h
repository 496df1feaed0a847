#ifndef clregSchedule_h
#define clregSchedule_h

#include "PackedChain.h"
#include "Scan.h"

namespace clreg
{
struct LinearRound
{
  bool isRigid;
  int  shrink;
  int  iterations;
  int  samples;
};

/** The links that one level adds to the chain, which all have the same knots. */
struct SplineRound
{
  int    shrink;
  int    links;
  int    iterations; ///< For each link.
  double knotSpacing;
};

/** The rounds of a registration, chosen from the images' sizes and the fixed one's spacing. */
struct Schedule
{
  double                   finestSpacing = 1;
  int                      coarsestShrink = 1;
  std::vector<LinearRound> linear;
  std::vector<SplineRound> splines;
};

Schedule
ScheduleFor(const Scan & fixed, const Scan & moving, TransformKind transform);

/** In proportion to the time of one iteration. */
double
CostOf(const LinearRound & round);
double
CostOf(const SplineRound & round, const Scan & fixed);
} // namespace clreg

#endif
