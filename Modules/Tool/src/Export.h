#ifndef clregExport_h
#define clregExport_h

#include "Workflow/RegisterJob.h"

namespace clreg
{
/** The files that an export may write. Throws an InputError if it cannot hold the job's result. */
std::vector<std::string>
ExportNames(const RegisterOptions & options, const RegisterJob & job);

/** Writes into `scratch`, and returns the arguments that give the other program the result. */
std::string
Export(const Execution &             execution,
       const RegisterOptions &       options,
       const RegisterJob &           job,
       const RegistrationResult &    result,
       const Image &                 warped,
       const std::filesystem::path & scratch);
} // namespace clreg

#endif
