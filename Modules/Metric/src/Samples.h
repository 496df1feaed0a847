#ifndef clregSamples_h
#define clregSamples_h

#include "CompiledChain.h"
#include "SampleMath.h"
#include "Volume.h"

namespace clreg
{
/** Four planes of `count` floats: x, y, z and the fixed value, which is negative for a sample outside the mask. */
struct Samples
{
  Buffer planes;
  int    count = 0;
};

/** About `count` cells over the space between two corners, in voxels. */
Lattice
LatticeOver(const Vector & first, const Vector & last, int count);

/** Samples an image whose values are in [0, 1], and takes the samples' positions through `chain`. */
Samples
DrawSamples(const Executor &             executor,
            const Volume &               fixed,
            const Buffer &               mask,
            const Lattice &              lattice,
            const CompiledChain<float> & chain);
} // namespace clreg

#endif
