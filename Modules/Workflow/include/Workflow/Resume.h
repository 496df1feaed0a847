#ifndef clregResume_h
#define clregResume_h

#include "Workflow/Report.h"

namespace clreg
{
/** The field of a pair's report that holds InputsOf(). */
inline constexpr const char * InputsField = "inputs";

/** All that a pair's result depends on: the options, and each file's size and time. */
Json
InputsOf(const RegisterOptions & options);

/** The report in the pair's folder, if the results there are whole and came from these inputs. */
std::optional<Json>
FinishedReport(const RegisterOptions & options, const Json & inputs);
} // namespace clreg

#endif
