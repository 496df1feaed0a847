#pragma once

#include "Images/PreparedImage.h"

namespace clreg
{
struct Guesses
{
  std::vector<Start> starts; ///< The headers, the centres and, if the images have mass, the centroids and the axes.
  AffineMap          anchor; ///< The shift between the centroids, or else the centres.
  Vector             pivot;  ///< That point of the fixed image.
};

/** At how two coarse levels relate. */
Guesses
GuessesFor(const Executor & executor, const ImageLevel & fixed, const ImageLevel & moving);

Vector
CentreOf(const Volume & volume);
} // namespace clreg
