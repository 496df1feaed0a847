#ifndef clregInputChecks_h
#define clregInputChecks_h

#include "clregRegistration.h"

namespace clreg
{
/** Throws an InputError for whatever can be refused without looking at the pixels. */
void
CheckInputs(const RegistrationImage & fixed, const RegistrationImage & moving, const RegistrationSettings & settings);
} // namespace clreg

#endif
