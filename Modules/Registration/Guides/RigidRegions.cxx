#include "Guides/RigidRegions.h"

#include "Compute/Kernel.h"
#include "SampleMath.h"

namespace clreg
{
namespace
{
constexpr double MostRegionPoints = 60000;

struct Claim
{
  std::size_t region = 0;
  double      share = 0;
};

// For each free control point, the region that fills most of its reach. The margin, in grid spacings, is for where
// later links will move the region to.
std::vector<Claim>
ClaimsOn(const LinkGrid & grid, const std::vector<RigidRegion> & regions, double margin)
{
  const AffineMap     toKnots = grid.knotToWorld.Inverse();
  std::vector<Claim>  claims(CountOf(grid.points.free));
  std::vector<double> shares(claims.size());
  for (std::size_t region = 0; region < regions.size(); ++region)
  {
    const double ofPoint = regions[region].roomOfPoint * std::abs(toKnots.Determinant());
    const Extent free = grid.points.free;
    const auto   add = std::function([&](Extent at, double weight)
                                   { shares[(at.z * free.y + at.y) * free.x + at.x] += weight * ofPoint / 2; });
    Unsigned     key = 0;
    const auto   aside = [&] { return margin * (Jitter(key++) < 0.5F ? -1 : 1); };
    for (const Vector & point : regions[region].points)
    {
      ForEachControlPointOf(grid, toKnots(point), add);
      ForEachControlPointOf(grid, Difference(toKnots(point), { aside(), aside(), aside() }), add);
    }
    for (std::size_t n = 0; n < claims.size(); ++n)
    {
      claims[n] = shares[n] > claims[n].share ? Claim{ region, shares[n] } : claims[n];
      shares[n] = 0;
    }
  }
  return claims;
}
} // namespace

std::vector<RigidRegion>
RigidRegionsOf(const Labels & labels)
{
  std::vector<RigidRegion> regions(labels.values.size() - 1);
  Unsigned                 key = 0;
  labels.ForEachLabelled(
    [&](std::size_t place, const Vector & point)
    {
      Points & points = regions[place - 1].points;
      if (Jitter(key++) * static_cast<double>(labels.voxels[place]) < MostRegionPoints)
      {
        points.push_back(point);
      }
    });
  for (std::size_t n = 0; n < regions.size(); ++n)
  {
    regions[n].label = labels.values[n + 1];
    regions[n].roomOfPoint = std::abs(labels.grid.indexToWorld.Determinant()) *
                             static_cast<double>(labels.voxels[n + 1]) / static_cast<double>(regions[n].points.size());
  }
  return regions;
}

double
BendOf(const Executor & executor, const PackedChain & chain, const RigidRegion & region, int dimension)
{
  const Points    moved = PointsThrough(executor, chain, region.points);
  const AffineMap rigid = MapBetween(region.points, moved, {}, TransformKind::Rigid, dimension);
  double          bend = 0;
  double          width = 0;
  for (std::size_t n = 0; n < moved.size(); ++n)
  {
    bend = std::max(bend, DistanceBetween(rigid(region.points[n]), moved[n]));
    width = std::max(width, DistanceBetween(region.points[n], region.points[0]));
  }
  return width > 0 ? bend / width : 0;
}

RigidProjection::RigidProjection(const Executor &                 executor,
                                 const std::vector<RigidRegion> & regions,
                                 const LinkGrid &                 grid,
                                 const PackedChain &              chain,
                                 bool                             isFine)
  : m_Executor(executor)
  , m_Grid(grid.points)
  , m_Zones(regions.size())
{
  if (regions.empty())
  {
    return;
  }
  constexpr double         nudge = 0.25; // In grid spacings: about as far as a link moves.
  const double             leastShare = isFine ? 1e-5 : 0.01;
  const std::vector<Claim> claims = ClaimsOn(grid, regions, isFine ? 0.5 : 0);
  Points                   probes;
  std::vector<std::size_t> owners;
  for (int n = 0; n < static_cast<int>(claims.size()); ++n)
  {
    if (claims[n].share > leastShare)
    {
      const Extent at = FreePointOf(m_Grid, 4 * n);
      const Vector knot{ at.x - 1.0, at.y - 1.0, m_Grid.free.z > 1 ? at.z - 1.0 : 0 };
      Zone &       zone = m_Zones[owners.emplace_back(claims[n].region)];
      zone.offsets.push_back(PaddedOffset(m_Grid, at));
      zone.shares.push_back(claims[n].share);
      probes.push_back(zone.places.emplace_back(grid.knotToWorld(knot)));
      for (int axis = 0; axis < 3; ++axis)
      {
        Vector beside = knot;
        beside[axis] += nudge;
        probes.push_back(grid.knotToWorld(beside));
      }
    }
  }
  probes = PointsThrough(executor, chain, probes);
  for (std::size_t n = 0; n < owners.size(); ++n)
  {
    const Vector * moved = &probes[4 * n];
    AffineMap &    map = m_Zones[owners[n]].toMoving.emplace_back(AffineMap::Translation(moved[0]));
    for (int entry = 0; entry < 9; ++entry)
    {
      map.rows[entry / 3][entry % 3] = (moved[1 + entry % 3][entry / 3] - moved[0][entry / 3]) / nudge;
    }
  }
}

void
RigidProjection::Apply(const ControlPointStep & step, const Buffer & controlPoints) const
{
  if (m_Zones.empty())
  {
    return;
  }
  std::vector<float> values = m_Executor.Download(controlPoints, 4 * CountOf(m_Grid.padded));
  for (const Zone & zone : m_Zones)
  {
    Points asked(zone.places.size());
    for (std::size_t n = 0; n < asked.size(); ++n)
    {
      const float * value = &values[zone.offsets[n]];
      asked[n] = zone.toMoving[n]({ value[0], value[1], value[2] });
    }
    const AffineMap rigid =
      asked.empty() ? AffineMap()
                    : MapBetween(zone.places, asked, zone.shares, TransformKind::Rigid, m_Grid.free.z > 1 ? 3 : 2);
    for (std::size_t n = 0; n < asked.size(); ++n)
    {
      const Vector needed = zone.toMoving[n].Inverse()(rigid(zone.places[n]));
      for (int axis = 0; axis < 3; ++axis)
      {
        values[zone.offsets[n] + axis] =
          step.lengthScale[axis] > 0 ? Clamp(static_cast<float>(needed[axis]), -step.bound, step.bound) : 0;
      }
    }
  }
  m_Executor.Write(controlPoints, values.data(), values.size() * sizeof(float));
}
} // namespace clreg
