#pragma once

#include "Compute/Executor.h"
#include "InformationMath.h"

namespace clreg
{
/** Joint histograms as in InformationMath.h, and what follows from them. */
struct JointHistograms
{
  static constexpr std::ptrdiff_t Cells = std::ptrdiff_t{ CLREG_CELLS };

  /** Each uses `usedBins` of its rows and columns. */
  JointHistograms(const Executor & executor, std::ptrdiff_t histogramCount, int usedBins);

  /** Empties `counts`. On a device they change places with `next`, which the kernel that counts must clear. */
  void
  Restart(const Executor & executor);

  /** Fills `derivatives` and `results`. */
  void
  Evaluate(const Executor & executor) const;

  std::ptrdiff_t count;
  int            bins;
  Buffer         counts;
  Buffer         next;
  Buffer         derivatives; ///< For each cell, the derivative of mutual information by one sample's moving value.
  Buffer         results;     ///< An Information for each histogram.
};
} // namespace clreg
