#include "clregMapPoints.h"

#include "Transform/PointBlock.h"

#include <algorithm>
#include <atomic>

namespace clreg
{
namespace
{
BackendReport
MoveInBlocks(const Execution &                                                                execution,
             const Chain &                                                                    chain,
             std::vector<Vector> &                                                            points,
             const std::function<void(const CompiledChain<double> &, PointBlock<double> &)> & move)
{
  const Executor              executor(nullptr, execution.threads);
  const CompiledChain<double> compiled = Compile<double>(Pack<double>(executor, chain), {}, {});
  executor.ParallelFor(static_cast<std::ptrdiff_t>(points.size()), 1024,
                       [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                       {
                         PointBlock<double> block;
                         for (std::ptrdiff_t first = begin; first < end; first += BlockSize)
                         {
                           block.count = static_cast<int>(std::min<std::ptrdiff_t>(BlockSize, end - first));
                           for (int n = 0; n < block.count; ++n)
                           {
                             block.Set(n, { points[first + n][0], points[first + n][1], points[first + n][2] });
                           }
                           move(compiled, block);
                           for (int n = 0; n < block.count; ++n)
                           {
                             points[first + n] = { block.x[n], block.y[n], block.z[n] };
                           }
                         }
                       });
  BackendReport report{ Backend::CPU,
                        {},
                        execution.backend == Backend::CPU ? "" : "points are always mapped on the CPU" };
  LogOperation(execution.caller, report, std::to_string(points.size()) + " points");
  return report;
}
} // namespace

BackendReport
MapPoints(const Execution & execution, const Chain & chain, std::vector<Vector> & points)
{
  return MoveInBlocks(execution, chain, points,
                      [](const CompiledChain<double> & compiled, PointBlock<double> & block)
                      { ThroughChain(compiled, block); });
}

std::size_t
MapPointsBack(const Execution & execution, const Chain & chain, std::vector<Vector> & points)
{
  std::transform(points.begin(), points.end(), points.begin(), LinearPartOf(chain).Inverse());
  std::atomic<std::size_t> unreached = 0;
  MoveInBlocks(execution, chain, points,
               [&unreached](const CompiledChain<double> & compiled, PointBlock<double> & block)
               { unreached += BackThroughLinks(compiled, block); });
  return unreached;
}
} // namespace clreg
