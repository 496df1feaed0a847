#ifndef clregRegisterPair_h
#define clregRegisterPair_h

#include "Workflow/Report.h"

namespace clreg
{
using Fit = std::function<RegistrationResult(const Execution &, const std::function<void(double)> & onProgress)>;

/** What differs between one pair alone and a pair among many. */
struct PairContext
{
  std::function<Image(const std::string &)>          readGrid;
  std::function<Image(const std::string &)>          readImage;
  std::function<void(const std::function<void()> &)> aroundFiles;
  std::function<RegistrationResult(const Fit &)>     aroundFit;
  Json                                               moreFields = Json::object(); ///< For the report.
};

struct SavedPair
{
  Json        report;
  std::string exportAdvice;
};

/** Checks the folder, reads, registers, and writes the results whole or not at all. */
SavedPair
RegisterPair(const Execution & execution, const RegisterOptions & options, const PairContext & context);
} // namespace clreg

#endif
