#pragma once

#include "clregSeries.h"

namespace clreg
{
/** Fits each section to the last sound one before it. The transforms lead from the first section's space, and any
 * deformation covers `grid`. */
SeriesReport
AlignSections(const Execution &      execution,
              const ImageGroup &     sections,
              const SeriesSettings & settings,
              const OutputView &     grid);
} // namespace clreg
