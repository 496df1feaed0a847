#ifndef clregStarts_h
#define clregStarts_h

#include "Scan.h"

namespace clreg
{
struct Start
{
  std::string name;
  AffineMap   map; ///< Rigid, from fixed to moving points.
};

/** Guesses at how two coarse levels relate. The first is the identity, which trusts the headers. */
std::vector<Start>
StartsFor(const Executor & executor, const Level & fixed, const Level & moving);

Vector
CentreOf(const Volume & volume);
} // namespace clreg

#endif
