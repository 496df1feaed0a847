#ifndef clregStarts_h
#define clregStarts_h

#include "Images/Scan.h"

namespace clreg
{
struct Start
{
  std::string name;
  AffineMap   map; ///< Rigid, from fixed to moving points.
};

struct Guesses
{
  std::vector<Start> starts; ///< The first is the identity, which trusts the headers.
  AffineMap          anchor; ///< The shift between the centroids, or else the centres.
  Vector             pivot;  ///< That point of the fixed image.
};

/** At how two coarse levels relate. */
Guesses
GuessesFor(const Executor & executor, const Level & fixed, const Level & moving);

Vector
CentreOf(const Volume & volume);
} // namespace clreg

#endif
