#pragma once

#include "Report/Json.h"
#include "Workflow/PairRegistration.h"

namespace clreg
{
/** report.json, but for its times. Scores the landmarks and labels. */
Json
ReportOf(const Execution & execution, const PairRegistration & pair);

/** What Viewer.js shows: `scene`, and the `volumes` that it names. On the CPU. */
Json
ViewerData(const PairRegistration & pair, int threads);

/** report.html. */
std::string
ReportPage(const Json & report, const std::vector<IterationReport> & history, Json viewed);
} // namespace clreg
