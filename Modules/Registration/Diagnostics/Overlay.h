#pragma once

#include "Images/Pair.h"
#include "ProbeMath.h"

namespace clreg
{
/** One level of the fixed image and the moving image warped onto it, at scattered voxels. Those are the same under any
 * chain, so that two chains are compared like with like. */
struct Overlay
{
  /** With 7 `sides`, the probes are followed by six more sets, each shifted by two voxels along an axis. */
  Overlay(const Pair & pair, const PackedChain & chain, int shrink, int sides = 1, bool usesMasks = true);

  ProbeRule          rule{};
  std::vector<Probe> probes;
};

inline bool
Counts(const Probe & probe)
{
  return probe.fixed >= 0;
}

inline float
SquareOf(const float (&gradient)[3])
{
  return gradient[0] * gradient[0] + gradient[1] * gradient[1] + gradient[2] * gradient[2];
}
} // namespace clreg
