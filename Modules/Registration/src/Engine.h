#pragma once

#include "Compute/Executor.h"
#include "clregRegistration.h"

namespace clreg
{
/** The whole registration, on a backend that is chosen already. */
RegistrationResult
RegisterOn(const Executor & executor, const RegistrationTask & task);

/** The verdict on a transform from anywhere. The task's settings give only the dimension. */
RegistrationReport
AssessOn(const Executor & executor, const RegistrationTask & task, Chain transform);
} // namespace clreg
