#ifndef clregMetricChoice_h
#define clregMetricChoice_h

#include "Diagnostics/Relation.h"

namespace clreg
{
/** The default deformable stage for images that relate like this after the linear ones. */
Stage
SplineStageFor(const Schedule & schedule, const RegistrationSettings & settings, const Relation & relation);
} // namespace clreg

#endif
