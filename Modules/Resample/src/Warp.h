#ifndef clregWarp_h
#define clregWarp_h

#include "CompiledChain.h"
#include "InterpolationMath.h"
#include "clregResample.h"

namespace clreg
{
/** Pixels of any type on one backend. */
struct PixelBuffer
{
  Buffer    pixels;
  PixelType type = PixelType::Float32;
  Region    region;
};

/** Whether pixels go to the output as they are, never through a float or a double. */
inline bool
CopiesPixels(PixelType input, PixelType output, const ResampleSettings & settings)
{
  return settings.interpolation == Interpolation::Nearest && input == output;
}

/** Whether a float cannot hold the pixels, or their coordinates to a thousandth of a voxel. */
bool
WarpNeedsDoubles(const ImageView & input, const OutputView & output, const ResampleSettings & settings);

/** Packs and compiles the chain in the precision that the pixels need, warps, and brings the result to the host.
 * `packedFloats` is the chain where the caller has it on the backend already. */
void
WarpToHost(const Executor &         executor,
           const ImageView &        input,
           const Buffer &           inputPixels,
           const Chain &            chain,
           const OutputView &       output,
           const ResampleSettings & settings,
           const PackedChain *      packedFloats = nullptr);

template <typename Real>
void
WarpOnDevice(const Executor &            executor,
             const PixelBuffer &         input,
             const CompiledChain<Real> & chain,
             const PixelBuffer &         output,
             const ResampleSettings &    settings);

template <typename Real>
void
WarpOnHost(const Executor &            executor,
           const PixelBuffer &         input,
           const CompiledChain<Real> & chain,
           const PixelBuffer &         output,
           const ResampleSettings &    settings);

/** Resampling between buffers of one backend. */
template <typename Real>
void
Warp(const Executor &            executor,
     const PixelBuffer &         input,
     const CompiledChain<Real> & chain,
     const PixelBuffer &         output,
     const ResampleSettings &    settings)
{
  (executor.OnDevice() ? WarpOnDevice<Real> : WarpOnHost<Real>)(executor, input, chain, output, settings);
}

IndexBox
BoxOf(const Region & region);
} // namespace clreg

#endif
