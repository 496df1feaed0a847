#pragma once

#include "Images/Pair.h"
#include "ProbeMath.h"

namespace clreg
{
/** One level of the fixed image and the moving image warped onto it, at scattered voxels. Those are the same under any
 * chain, so that two chains are compared like with like. */
class Overlay
{
public:
  using EdgeSums = std::array<double, CLREG_EDGE_SUMS>;

  Overlay(const Pair & pair, const PackedChain & chain, int shrink, bool usesMasks = true);

  std::vector<Probe>
  Probes() const;

  /** For each of the first `sides` of ProbeAt. */
  std::vector<EdgeSums>
  SumEdges(int sides) const;

  /** For each held-out one of so many blocks of the fixed image, in place of the scattered voxels. */
  std::vector<EdgeSums>
  SumEdgesOfHeldOut(Extent blocks);

  ProbeRule rule{};

private:
  /** Returns a block's sums for each side and block. With one side, it can also fill `probes`. */
  Buffer
  Visit(int sides, const Buffer & probes) const;

  const Executor & m_Executor;
  Buffer           m_Fixed, m_Warped, m_FixedMask, m_WarpedMask;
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
