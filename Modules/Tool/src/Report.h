#ifndef clregReport_h
#define clregReport_h

#include "RegisterJob.h"
#include "ReportPictures.h"

#include <nlohmann/json.hpp>

namespace clreg
{
using Json = nlohmann::ordered_json;

/** report.json, but for its times. Scores the landmarks and labels. */
Json
ReportOf(const Execution &          execution,
         const RegisterOptions &    options,
         const RegisterJob &        job,
         const RegistrationResult & result);

/** report.html. The pictures pass through files in `scratch`. */
std::string
ReportPage(const Json &                         report,
           const std::vector<IterationReport> & history,
           const std::vector<PlanePictures> &   planes,
           const std::filesystem::path &        scratch);
} // namespace clreg

#endif
