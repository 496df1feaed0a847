#ifndef clregReport_h
#define clregReport_h

#include "Workflow/RegisterJob.h"
#include "Workflow/ReportPictures.h"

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

/** A list of the devices, best first. */
Json
DeviceReport();

/** As report.json has it. Bytes that are not UTF-8 are replaced. */
std::string
JsonText(const Json & json);

/** Gives a picture's bytes as a PNG file, in base 64. */
using PictureCoder = std::function<std::string(const Image &)>;

/** report.html. */
std::string
ReportPage(const Json &                         report,
           const std::vector<IterationReport> & history,
           const std::vector<PlanePictures> &   planes,
           const PictureCoder &                 coder);
} // namespace clreg

#endif
