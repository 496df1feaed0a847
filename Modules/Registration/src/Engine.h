#pragma once

#include "Compute/Executor.h"
#include "clregRegistration.h"

namespace clreg
{
/** The whole registration, on a backend that is chosen already. */
RegistrationResult
RegisterOn(const Executor & executor, const RegistrationTask & task);
} // namespace clreg
