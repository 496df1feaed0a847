#pragma once

#include "Workflow/Context.h"
#include "Workflow/Manifest.h"

namespace clreg
{
inline constexpr const char * SummaryName = "summary.csv";
inline constexpr const char * IndexName = "index.html";

struct PairOutcome
{
  std::string report; ///< Empty if the pair failed.
  std::string error;
  bool        wasFinished = false; ///< By an earlier run.
  bool        blamesInput = true;
};

/** The first line of the summary. */
std::string
SummaryHeader();

/** Checks the options' folder too, and sets the context's bases. */
std::vector<CohortPair>
ReadCohort(Context & context, const std::string & manifest, const RegisterOptions & shared);

/** Registers a pair and saves it, unless its folder has the results of these inputs. If it fails, no earlier result
 * stays. Never throws. `fit`, if given, calls the pair's Fit. */
PairOutcome
RegisterOrResume(Context                                         context,
                 const RegisterOptions &                         options,
                 const std::function<void(PairRegistration &)> & fit = {});

/** Writes the table in the manifest's order, and the page with the worst first. There is an outcome for each pair.
 * Returns a tally, as "8 ok, 1 doubtful, 0 failed". */
std::string
WriteSummary(const Context &                  context,
             const std::string &              folder,
             const std::vector<CohortPair> &  pairs,
             const std::vector<PairOutcome> & outcomes);
} // namespace clreg
