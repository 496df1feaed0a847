#ifndef clregMapPoints_h
#define clregMapPoints_h

#include "clregBackend.h"
#include "clregChain.h"

// In double precision, and always on the CPU, since opening a GPU would take longer.
namespace clreg
{
BackendReport
MapPoints(const Execution & execution, const Chain & chain, std::vector<Vector> & points);

/** Through the chain's inverse. Returns how many points nothing maps to; they get the nearest estimate. */
std::size_t
MapPointsBack(const Execution & execution, const Chain & chain, std::vector<Vector> & points);
} // namespace clreg

#endif
