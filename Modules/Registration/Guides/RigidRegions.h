#pragma once

#include "Guides/Points.h"
#include "Registration/Labels.h"

namespace clreg
{
struct RigidRegion
{
  double label = 0;
  Points points;          ///< Spread evenly over it.
  double roomOfPoint = 0; ///< In cubic millimetres.
};

std::vector<RigidRegion>
RigidRegionsOf(const Labels & labels);

/** How far the chain moves any point from where the nearest rigid map would, over the region's width. */
double
BendOf(const Executor & executor, const PackedChain & chain, const RigidRegion & region, int dimension);

/** Sets the control points over each region so that the link and the chain after it are one rigid map there: the
 * nearest to what the optimiser asked for. So a link also undoes what coarser ones, or an affine map, did to the
 * region. */
class RigidProjection
{
public:
  /** A fine link takes every control point that reaches a region, since no later one could undo its detail. A coarse
   * one would then freeze all around it. */
  RigidProjection(const Executor &                 executor,
                  const std::vector<RigidRegion> & regions,
                  const LinkGrid &                 grid,
                  const PackedChain &              chain,
                  bool                             isFine);

  /** Waits for the device. */
  void
  Apply(const ControlPointStep & step, const Buffer & controlPoints) const;

private:
  struct Zone
  {
    std::vector<int>       offsets;
    std::vector<double>    shares; // Of each control point's reach that the region fills.
    Points                 places;
    std::vector<AffineMap> toMoving; // From the control point's value, to first order.
  };

  const Executor &  m_Executor;
  ControlGrid       m_Grid;
  std::vector<Zone> m_Zones;
};
} // namespace clreg
