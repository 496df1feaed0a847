#pragma once

#include "ChainMath.h"
#include "Transform/PackedChain.h"

namespace clreg
{
/** Whether the link is a cubic B-spline with the axes of the grid that it was compiled for. */
template <typename Real>
bool
LiesAlongGrid(const ChainLink<Real> & link)
{
  const Real * m = link.toGrid.m;
  return IsWideCubic(&link) != 0 && m[1] == 0 && m[2] == 0 && m[4] == 0 && m[6] == 0 && m[8] == 0 && m[9] == 0;
}

/** Beyond this, a float does not hold a coordinate to a thousandth of a voxel. */
inline constexpr std::int64_t LongestFloatAxis = 4096;

/** A chain from one grid's indices to another's, composed in double so that kernels see only small numbers. */
template <typename Real>
struct CompiledChain
{
  std::vector<ChainLink<Real>> links;
  Buffer                       controlPoints;
  PointMap<Real>               last{};
  bool                         isAligned = false; ///< One cubic link, whose axes are the starting grid's.
  Buffer starts{}; ///< For a warp: if not empty, three planes of where earlier links took the output's voxels.

  int
  LinkCount() const
  {
    return static_cast<int>(links.size());
  }
  std::size_t
  ReadsPerPoint() const
  {
    return 64 * links.size();
  }
  Buffer
  UploadLinks(const Executor & executor) const
  {
    return links.empty() ? Buffer() : executor.Upload(links);
  }
};

template <typename Real>
CompiledChain<Real>
Compile(const PackedChain & chain, const AffineMap & startToWorld, const AffineMap & worldToTarget);

/** For maps whose entries have a unit, and may be of any size. */
template <typename Real>
PointMap<Real>
RoundedMap(const AffineMap & map)
{
  PointMap<Real> rounded{};
  for (int entry = 0; entry < 12; ++entry)
  {
    rounded.m[entry] = static_cast<Real>(map.rows[entry / 4][entry % 4]);
  }
  return rounded;
}

/** For maps between indices: an entry within rounding of a simple fraction becomes that fraction. */
template <typename Real>
PointMap<Real>
ToPointMap(const AffineMap & map);

AffineMap
ToAffineMap(const PointMap<float> & map);

/** An estimate of what the chain's splines and fields add to a walk over the grid. */
double
CoreSecondsPerVoxel(const Chain & chain, const AffineMap & gridToWorld);

/** Along one axis, of `controlPoints` control points, of an aligned link. */
template <typename Real>
Support<Real>
SupportOfVoxel(const ChainLink<Real> & link, int axis, int voxel, int controlPoints)
{
  return SupportAt(link.toGrid.m[5 * axis] * static_cast<Real>(voxel) + link.toGrid.m[4 * axis + 3], controlPoints);
}
} // namespace clreg
