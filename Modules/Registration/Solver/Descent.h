#pragma once

#include "Solver/Adam.h"
#include "Solver/Monitor.h"

namespace clreg
{
/** The weighted terms of one level, as a function of one model's parameters. */
class Objective
{
public:
  Objective() = default;
  Objective(const Objective &) = delete;
  Objective &
  operator=(const Objective &) = delete;
  virtual ~Objective() = default;

  /** Finds the gradient at the parameters as they are. */
  virtual void
  Differentiate(bool keepsValue) = 0;

  /** Moves them up that gradient. */
  virtual void
  Step(const AdamStep & step) = 0;

  /** The first similarity at the last Differentiate, which must have kept it. Waits for the device. */
  virtual double
  Similarity() const = 0;
};

struct Schedule
{
  const Stage & stage;
  const Level & level;
  double        voxel;        ///< Of the finest level, in millimetres.
  double        slowingShare; ///< Of the iterations, at their end, over which the step fades to nothing.
  double        workEach;     ///< The samples or voxels of an iteration, for the progress bar.
};

/** The engine's one fitting loop: Adam (Kingma and Ba 2015), with a step that fades. */
void
Descend(Objective & objective, const Schedule & schedule, Monitor & monitor);
} // namespace clreg
