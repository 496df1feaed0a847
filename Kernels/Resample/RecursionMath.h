// Deriche's recursive Gaussian, as two damped oscillations that sweep a line each way. They are driven by the
// differences between neighbours, so a flat stretch stays exact and repeated edges need no starting values.
#ifndef clregRecursionMath_h
#define clregRecursionMath_h
#include "Portable.h"
CLREG_NAMESPACE_BEGIN

CLREG_GENERIC
CLREG_STRUCT(Oscillation)
{
  Real poleRe, poleIm, gainRe, gainIm;
};

// A result is `own` times the voxel, plus the sweep up the line, plus `down` times the sweep down it.
CLREG_GENERIC
CLREG_STRUCT(Recursion)
{
  CLREG_OF(Oscillation) slow, fast;
  Real own, down;
};

// A dying state would otherwise linger among the denormals, which are slow on a CPU.
CLREG_GENERIC
CLREG_INLINE Real
Flushed(Real x)
{
  return Abs(x) < (sizeof(Real) == 4 ? (Real)1e-30F : (Real)1e-30F * (Real)1e-30F) ? 0 : x;
}

// `change` is the voxel just left less the one reached.
CLREG_GENERIC
CLREG_INLINE Real
Oscillate(CLREG_OF(Oscillation) by, Real * re, Real * im, Real change)
{
  const Real driven = *re + change;
  *re = Flushed(by.poleRe * driven - by.poleIm * *im);
  *im = Flushed(by.poleIm * driven + by.poleRe * *im);
  return by.gainRe * *re - by.gainIm * *im;
}

CLREG_NAMESPACE_END
#endif
