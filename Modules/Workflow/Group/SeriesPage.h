#pragma once

#include "Group/SeriesInput.h"
#include "clregSeries.h"

namespace clreg
{
/** For Group.html: plots of the rows of motion.tsv, the volumes that moved most, and a film on `grid`. */
Json
SeriesPageFields(const SeriesInput & input, const Image & grid, const SeriesReport & outcome, const Rows & motion);
} // namespace clreg
