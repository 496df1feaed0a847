#pragma once

#include "LabelMath.h"
#include "Resample/TapKernel.h"
#include "Transform/CompiledChain.h"

namespace clreg
{
/** Whether every result is one of the input's pixels. */
inline bool
PicksPixels(const ResampleSettings & settings)
{
  return settings.interpolation == Interpolation::Nearest || settings.interpolation == Interpolation::Label;
}

/** Whether pixels go to the output as they are, never through a float or a double. */
inline bool
CopiesPixels(PixelType input, PixelType output, const ResampleSettings & settings)
{
  return PicksPixels(settings) && input == output;
}

/** The most voxels that one result reads along an axis. */
int
WindowWidth(const ResampleSettings & settings);

/** Resample, on a backend that is chosen already, or on the host if that lacks the doubles. `compiled` is the chain
 * where the caller has it on the backend. */
void
ResampleOn(const Executor &             executor,
           const ImageView &            input,
           const Chain &                chain,
           const OutputView &           output,
           const ResampleSettings &     settings,
           const ResampleExtras &       extras = {},
           const CompiledChain<float> * compiled = nullptr);

/** Scalars on one backend. Interpolation by taps reads `prefiltered`, and the input's pixels only to extrapolate. */
template <typename Real>
struct WarpJob
{
  const PixelBuffer &         input;
  const Buffer &              prefiltered;
  const CompiledChain<Real> & chain;
  const PixelBuffer &         output;
  const ResampleSettings &    settings;
};

template <typename Real>
void
WarpOnDevice(const Executor & executor, const WarpJob<Real> & job);

template <typename Real>
void
WarpOnHost(const Executor & executor, const WarpJob<Real> & job);

template <typename Real>
void
Warp(const Executor &            executor,
     const PixelBuffer &         input,
     const CompiledChain<Real> & chain,
     const PixelBuffer &         output,
     const ResampleSettings &    settings,
     const Buffer &              prefiltered = {})
{
  (executor.OnDevice() ? WarpOnDevice<Real> : WarpOnHost<Real>)(executor,
                                                                { input, prefiltered, chain, output, settings });
}

IndexBox
BoxOf(const Region & region);

template <typename Real>
VoteShape<Real>
VoteShapeOf(const LabelSettings & label)
{
  const auto sharpness = [&](int axis)
  { return static_cast<Real>(label.sigmas[axis] > 0 ? std::sqrt(0.5) / label.sigmas[axis] : 0); };
  const auto reach = [&](int axis) { return static_cast<Real>(label.reaches[axis]); };
  return { { sharpness(0), sharpness(1), sharpness(2) }, { reach(0), reach(1), reach(2) } };
}
} // namespace clreg
