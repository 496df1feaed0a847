#pragma once

#include "Compute/BackendChoice.h"
#include "clregSeries.h"

namespace clreg
{
Workload
WorkloadOfSeries(const ImageGroup & volumes);

/** Fits every volume to one reference. */
SeriesReport
FitSeries(const Execution & execution, const ImageGroup & volumes, const SeriesSettings & settings);
} // namespace clreg
