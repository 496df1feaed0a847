#ifndef clregSearch_h
#define clregSearch_h

#include "Initialization/Starts.h"

namespace clreg
{
/** Rigid maps for when no guess is near: `anchor` rotated every way about `pivot`, a fixed point, and shifts of the
 * fixed image across the moving one. Images of one slice stay in their plane. */
std::vector<Start>
TrialsAround(const AffineMap & anchor, const Vector & pivot, const Scan & fixed, const Scan & moving, bool rotations);
} // namespace clreg

#endif
