#pragma once

namespace clreg
{
/** Reading a value waits for the device, so it is read only when someone wants it. */
enum class Wanted
{
  Nothing,
  Similarity,
  Cost ///< And the similarity.
};

struct CostValues
{
  double similarity = 0; ///< The first term's.
  double cost = 0;       ///< Minus the weighted sum of all terms.
};

/** The terms of one level as a function of one model's parameters, and the rule that moves those. */
class Objective
{
public:
  Objective() = default;
  Objective(const Objective &) = delete;
  Objective &
  operator=(const Objective &) = delete;
  virtual ~Objective() = default;

  /** Finds the gradient at the parameters as they are. */
  virtual CostValues
  Differentiate(Wanted wanted) = 0;

  /** Moves them by that gradient. Returns false once they have settled. Iterations count from 0. */
  virtual bool
  Step(int iteration) = 0;
};

/** Follows a descent, and cannot change it. */
class Observer
{
public:
  Observer() = default;
  Observer(const Observer &) = delete;
  Observer &
  operator=(const Observer &) = delete;
  virtual ~Observer() = default;

  virtual Wanted
  Wants(bool /*isLast*/) const
  {
    return Wanted::Nothing;
  }

  virtual void
  EndIteration(Wanted /*wanted*/, const CostValues & /*values*/) const
  {
  }
};

/** The one fitting loop. */
void
Descend(Objective & objective, int mostIterations, const Observer & observer = {});
} // namespace clreg
