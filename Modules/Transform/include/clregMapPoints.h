#ifndef clregMapPoints_h
#define clregMapPoints_h

#include "clregBackend.h"
#include "clregChain.h"

namespace clreg
{
/** Takes points through a chain in double precision. Always on the CPU, since opening a GPU would take longer. */
BackendReport
MapPoints(const Execution & execution, const Chain & chain, std::vector<Vector> & points);
} // namespace clreg

#endif
