#pragma once

#include "Report/Json.h"
#include "Workflow/Context.h"

namespace clreg
{
struct StoredPlan
{
  Plan        plan;
  WarpOptions output;
};

/** From a file that holds a plan, or a report that has one. Failures are InputErrors that name the file and the key. */
StoredPlan
ReadPlan(Context & context, const std::string & name);

Json
JsonOf(const StoredPlan & stored);
} // namespace clreg
