#pragma once

#include "Images/Pair.h"

namespace clreg
{
struct Guesses
{
  std::vector<Start> starts; ///< The headers, the centres and, if the images have mass, the centroids and the axes.
  AffineMap          anchor; ///< The shift between the centroids, or else the centres.
  Vector             pivot;  ///< That point of the fixed image.
};

/** At how the coarsest levels relate. */
Guesses
GuessesFor(const Pair & pair);

AffineMap
BetweenCentres(const Pair & pair);

/** Of a start that needs no search. It follows an initial transform, and goes by the frames, as elastix does. */
AffineMap
MapOf(const Start & start, const Pair & pair);

Vector
CentreOf(const Volume & volume);
} // namespace clreg
