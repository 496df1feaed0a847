#pragma once

#include "Workflow/Cohort.h"

namespace clreg
{
/** Of an outcome: "ok", "doubtful" or "failed", and its error or warnings. */
std::pair<std::string, std::string>
StatusOf(const PairOutcome & outcome);

/** The whole cohort in this process, on every GPU. Throws at the end if a pair gave no result. */
void
RunBatch(Context & context, const std::string & manifest, const RegisterOptions & options);
} // namespace clreg
