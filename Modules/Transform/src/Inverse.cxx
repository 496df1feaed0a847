#include "InverseMath.h"
#include "Transform/PointBlock.h"

#include <bitset>
#include <numeric>

namespace clreg
{
namespace
{
// The searches step together, so that each step's displacements are one vectorised call.
template <typename Real>
void
RunSearches(const ChainLink<Real> & link, const Buffer & controlPoints, Search<Real> * searches, int count)
{
  ChainLink<Real> onGrid = link;
  onGrid.toGrid = onGrid.fromGrid = ToPointMap<Real>({});
  std::array<int, BlockSize> going{};
  std::iota(going.begin(), going.end(), 0);
  while (count > 0)
  {
    PointBlock<Real> probes;
    probes.count = count;
    for (int n = 0; n < count; ++n)
    {
      probes.Set(n, ProbeOf(&searches[going[n]], &link));
    }
    PointBlock<Real> moved = probes;
    AddDisplacement(onGrid, controlPoints, moved);
    count = 0;
    for (int n = 0; n < probes.count; ++n)
    {
      if (Advance(&searches[going[n]], Plus<Real>(moved.At(n), -1, probes.At(n))) != 0)
      {
        going[count++] = going[n];
      }
    }
  }
}
} // namespace

template <typename Real>
int
BackThroughLinks(const CompiledChain<Real> & chain, PointBlock<Real> & points)
{
  std::bitset<BlockSize> unreached;
  for (auto link = chain.links.rbegin(); link != chain.links.rend(); ++link)
  {
    Search<Real> searches[BlockSize];
    for (int n = 0; n < points.count; ++n)
    {
      StartSearch(&searches[n], MapPoint(&link->toGrid, points.x[n], points.y[n], points.z[n]));
    }
    RunSearches(*link, chain.controlPoints, searches, points.count);
    for (int n = 0; n < points.count; ++n)
    {
      Point<Real> point = points.At(n);
      unreached[n] = Conclude(&searches[n], &*link, &point) == 0 || unreached[n];
      points.Set(n, point);
    }
  }
  return static_cast<int>(unreached.count());
}

template int
BackThroughLinks(const CompiledChain<float> &, PointBlock<float> &);
template int
BackThroughLinks(const CompiledChain<double> &, PointBlock<double> &);
} // namespace clreg
