#ifndef clregSummary_h
#define clregSummary_h

#include "Workflow/Manifest.h"
#include "Workflow/Report.h"

namespace clreg
{
inline constexpr const char * SummaryName = "summary.csv";
inline constexpr const char * IndexName = "index.html";

struct PairOutcome
{
  /** "ok", "doubtful" or "failed". */
  std::string
  Status() const;

  /** The error, or the warnings. */
  std::string
  Message() const;

  Json        report; ///< Null if the pair failed.
  std::string error;
};

/** As "8 ok, 1 doubtful, 0 failed". */
std::string
Tally(const std::vector<PairOutcome> & outcomes);

/** Writes the table in the manifest's order, and the page with the worst first. There is an outcome for each pair. */
void
WriteSummary(const std::string &              folder,
             const std::vector<CohortPair> &  pairs,
             const std::vector<PairOutcome> & outcomes);
} // namespace clreg

#endif
