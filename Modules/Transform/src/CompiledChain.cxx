#include "Transform/CompiledChain.h"

namespace clreg
{
// Composition leaves rounding in entries that should be exact, which would tip points that lie half way between voxels.
template <typename Real>
PointMap<Real>
ToPointMap(const AffineMap & map)
{
  PointMap<Real> converted{};
  for (int n = 0; n < 12; ++n)
  {
    const double entry = map.rows[n / 4][n % 4];
    const double dyadic = std::round(entry * 1024) / 1024;
    converted.m[n] = static_cast<Real>(std::abs(entry - dyadic) < 1e-11 ? dyadic : entry);
  }
  return converted;
}

AffineMap
ToAffineMap(const PointMap<float> & map)
{
  AffineMap converted;
  for (int entry = 0; entry < 12; ++entry)
  {
    converted.rows[entry / 4][entry % 4] = map.m[entry];
  }
  return converted;
}

template <typename Real>
CompiledChain<Real>
Compile(const PackedChain & chain, const AffineMap & startToWorld, const AffineMap & worldToTarget)
{
  CompiledChain<Real> compiled;
  compiled.controlPoints = chain.controlPoints;
  AffineMap current = startToWorld;
  for (const auto & step : chain.steps)
  {
    if (const auto * spline = std::get_if<SplineLayout>(&step))
    {
      const AffineMap toGrid = spline->knotToWorld.Inverse() * current;
      compiled.links.push_back({ ToPointMap<Real>(toGrid), ToPointMap<Real>(toGrid.Inverse().WithoutOffset()),
                                 spline->size, spline->firstControlPoint, spline->size.x,
                                 spline->size.x * spline->size.y, spline->order, 0 });
    }
    else
    {
      current = std::get<AffineMap>(step) * current;
    }
  }
  compiled.last = ToPointMap<Real>(worldToTarget * current);
  compiled.isAligned = compiled.links.size() == 1 && LiesAlongGrid(compiled.links.front());
  return compiled;
}

// docs/explanation/performance.md says where this comes from.
double
CoreSecondsPerVoxel(const Chain & chain, const AffineMap & gridToWorld)
{
  const CompiledChain<float> compiled = Compile<float>(LayOut(chain), gridToWorld, {});
  return compiled.isAligned ? 0 : 2e-8 * compiled.LinkCount();
}

template PointMap<float>
ToPointMap(const AffineMap &);
template PointMap<double>
ToPointMap(const AffineMap &);
template CompiledChain<float>
Compile(const PackedChain &, const AffineMap &, const AffineMap &);
template CompiledChain<double>
Compile(const PackedChain &, const AffineMap &, const AffineMap &);
} // namespace clreg
