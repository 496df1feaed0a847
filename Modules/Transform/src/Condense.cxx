#include "Transform/Condense.h"

#include "Compute/Volume.h"
#include "Transform/MapGrid.h"

namespace clreg
{
namespace
{
constexpr std::size_t FewestCondensedVoxels = std::size_t{ 1 } << 22U; // Fewer take under a second as they are.
constexpr double      KnotsPerCell = 4;  // Of the finest B-spline, so that none of its detail lies between samples.
constexpr std::size_t VoxelsPerKnot = 8; // With fewer, the spline saves less than it costs.
constexpr int         SpareKnots = 7;    // At each end. What the prefilter assumes there fades by 0.27 a knot.

/** Three planes of values at a lattice's points. */
struct MoveLattice
{
  Extent              size;
  AffineMap           toWorld;
  std::vector<double> planes{};
};

// How far the chain moves each point, before its linear part and in world units.
void
SampleMoves(const Executor & host, const PackedChain & chain, MoveLattice & lattice)
{
  const std::ptrdiff_t count = CountOf(lattice.size);
  lattice.planes.resize(3 * count);
  const auto keep = [&](const PointBlock<double> & points, std::ptrdiff_t first)
  {
    const std::ptrdiff_t row = first / lattice.size.x;
    const Index          start{ first % lattice.size.x, row % lattice.size.y, row / lattice.size.y };
    for (int n = 0; n < points.count; ++n)
    {
      const Vector from = lattice.toWorld(
        { static_cast<double>(start[0] + n), static_cast<double>(start[1]), static_cast<double>(start[2]) });
      lattice.planes[first + n] = points.x[n] - from[0];
      lattice.planes[count + first + n] = points.y[n] - from[1];
      lattice.planes[2 * count + first + n] = points.z[n] - from[2];
    }
  };
  ForEachMappedBlock<double>(host, Compile<double>(chain, lattice.toWorld, LinearPartOf(chain).Inverse()), {},
                             lattice.size, keep);
}

// From values to the coefficients of the cubic B-spline through them, by the recursive filter of Unser et al. (1993).
void
PrefilterLattice(const Executor & host, MoveLattice & lattice)
{
  const double   pole = std::sqrt(3.0) - 2;
  std::ptrdiff_t stride = 1;
  for (const std::ptrdiff_t length : IndexOf(lattice.size))
  {
    const auto filterLine = [&](std::ptrdiff_t line)
    {
      double * values = lattice.planes.data() + line / stride * stride * length + line % stride;
      double   last = values[0] / (1 - pole);
      for (std::ptrdiff_t n = 0; n < length; ++n)
      {
        last = values[n * stride] += pole * last;
      }
      last *= -6 * pole / (1 - pole);
      for (std::ptrdiff_t n = length - 1; n >= 0; --n)
      {
        last = values[n * stride] = pole * (last - 6 * values[n * stride]);
      }
    };
    host.ParallelFor(length > 1 ? 3 * CountOf(lattice.size) / length : 0, 64, OneByOne(filterLine));
    stride *= length;
  }
}

// In the grid's voxels.
bool
AreNear(const MoveLattice & a, const MoveLattice & b, const AffineMap & gridToWorld)
{
  const AffineMap      toVoxels = gridToWorld.Inverse().WithoutOffset();
  const std::ptrdiff_t count = CountOf(a.size);
  for (std::ptrdiff_t n = 0; n < count; ++n)
  {
    const auto   along = [&](std::ptrdiff_t plane) { return a.planes[plane + n] - b.planes[plane + n]; };
    const Vector miss = toVoxels({ along(0), along(count), along(2 * count) });
    if (!(miss[0] * miss[0] + miss[1] * miss[1] + miss[2] * miss[2] <= CondensedWithin * CondensedWithin / 4))
    {
      return false; // Half of the error is left for the places that are not compared.
    }
  }
  return true;
}

// The narrowest cell along each of the grid's axes, in its voxels. 0 unless all that bends is cubic.
Vector
NarrowestCells(const Chain & chain, const AffineMap & gridToWorld)
{
  Vector cells{ HUGE_VAL, HUGE_VAL, HUGE_VAL };
  for (const ChainLink<double> & link : Compile<double>(LayOut(chain), gridToWorld, {}).links)
  {
    for (int axis = 0; axis < 3; ++axis)
    {
      const double * column = link.toGrid.m + axis;
      cells[axis] =
        std::min(cells[axis], IsWideCubic(&link) != 0 ? 1 / std::hypot(column[0], column[4], column[8]) : 0);
    }
  }
  return cells;
}
} // namespace

Chain
Condensed(const Executor & host, const Chain & chain, const Region & grid, const AffineMap & gridToWorld)
{
  if (grid.Count() < FewestCondensedVoxels || grid.size[1] == 1 || CoreSecondsPerVoxel(chain, gridToWorld) == 0)
  {
    return chain;
  }
  const Vector cells = NarrowestCells(chain, gridToWorld);
  for (double knots = KnotsPerCell;; knots *= 1.5)
  {
    Vector steps{};
    Index  spare{};
    Index  inner{};
    for (int axis = 0; axis < 3; ++axis)
    {
      const auto length = static_cast<double>(grid.size[axis] - 1);
      steps[axis] = std::max(std::min(cells[axis], length) / knots, 1.0);
      spare[axis] = length > 0 ? SpareKnots : 0;
      inner[axis] = std::max<std::int64_t>(std::llround(std::ceil(length / steps[axis])), 1);
    }
    const auto at = [&](double share)
    {
      const auto first = [&](int axis)
      { return static_cast<double>(grid.start[axis]) + (share - SpareKnots) * (spare[axis] > 0 ? steps[axis] : 0); };
      return gridToWorld * AffineMap::Translation({ first(0), first(1), first(2) }) * AffineMap::Scaling(steps);
    };
    const auto  across = [&](int axis) { return spare[axis] > 0 ? inner[axis] + 1 + 2 * spare[axis] : 1; };
    const Index size{ across(0), across(1), across(2) };
    if (Region{ {}, size }.Count() > std::min(grid.Count() / VoxelsPerKnot, MostChainKnots))
    {
      return chain;
    }

    const PackedChain exact = Pack<double>(host, chain);
    const auto        knotted = std::make_shared<MoveLattice>(MoveLattice{ ExtentOf(size), at(0) });
    SampleMoves(host, exact, *knotted);
    PrefilterLattice(host, *knotted);
    Chain condensed{ Spline{ knotted->toWorld, size, { knotted, knotted->planes.data() } }, LinearPartOf(chain) };

    MoveLattice wanted{ ExtentOf(inner), at(SpareKnots + 0.5) };
    MoveLattice found = wanted;
    SampleMoves(host, exact, wanted);
    SampleMoves(host, Pack<double>(host, condensed), found);
    if (AreNear(wanted, found, gridToWorld))
    {
      return condensed;
    }
  }
}
} // namespace clreg
