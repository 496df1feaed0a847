#pragma once

#include "Initialization/Starts.h"

namespace clreg
{
/** Rigid maps for when no guess is near: `anchor` rotated every way about `pivot`, a fixed point, and shifts of the
 * fixed image across the moving one. Images of one slice stay in their plane. */
std::vector<Start>
TrialsAround(const AffineMap &     anchor,
             const Vector &        pivot,
             const PreparedImage & fixed,
             const PreparedImage & moving,
             bool                  rotates);
} // namespace clreg
