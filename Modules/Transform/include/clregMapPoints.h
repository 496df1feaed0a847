// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregMapPoints_h
#define clregMapPoints_h

#include "clregBackend.h"
#include "clregChain.h"

namespace clreg
{
/** In double precision, and always on the CPU, since opening a GPU would take longer. */
BackendReport
MapPoints(const Execution & execution, const Chain & chain, std::vector<Vector> & points);

/** On either backend. A device works in floats, about the points' middle. */
BackendReport
MapManyPoints(const Execution & execution, const Chain & chain, std::vector<Vector> & points);

/** Through the chain's inverse, on the CPU. Returns how many points nothing maps to; they get the nearest estimate. */
std::size_t
MapPointsBack(const Execution & execution, const Chain & chain, std::vector<Vector> & points);
} // namespace clreg

#endif
