#include "clregMapPoints.h"

#include "Compute/BackendChoice.h"
#include "DisplacementProgram.h"
#include "Transform/PointBlock.h"
#include "clregErrors.h"

#include <algorithm>
#include <atomic>
#include <cmath>

namespace clreg
{
namespace
{
void
MoveInBlocks(const Executor &                                                                 executor,
             const Chain &                                                                    chain,
             std::vector<Vector> &                                                            points,
             const std::function<void(const CompiledChain<double> &, PointBlock<double> &)> & move)
{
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
}

void
MapOnHost(const Executor & host, const Chain & chain, std::vector<Vector> & points)
{
  MoveInBlocks(host, chain, points,
               [](const CompiledChain<double> & compiled, PointBlock<double> & block)
               { ThroughChain(compiled, block); });
}

// The points change only once all is done, so that the CPU can take over from a device that fails.
void
MapOnDevice(const Executor & executor, const Chain & chain, std::vector<Vector> & points)
{
  Vector middle{};
  for (const Vector & point : points)
  {
    std::transform(point.begin(), point.end(), middle.begin(), middle.begin(),
                   [&](double along, double sum)
                   { return sum + (std::isfinite(along) ? along / static_cast<double>(points.size()) : 0); });
  }
  const Vector               target = LinearPartOf(chain)(middle);
  const CompiledChain<float> compiled = Compile<float>(Pack<float>(executor, chain), AffineMap::Translation(middle),
                                                       AffineMap::Translation(target).Inverse());
  std::vector<float>         places(3 * points.size());
  for (std::size_t n = 0; n < places.size(); ++n)
  {
    places[n] = static_cast<float>(points[n / 3][n % 3] - middle[n % 3]);
  }
  const Buffer onDevice = executor.Upload(places);
  const auto   count = static_cast<int>(points.size());
  executor.Launch({ DisplacementProgram, "MovePoints", "-DREAL=float -DOUTPUT=float" },
                  OverItems(count).EachReading(compiled.ReadsPerPoint() + 3), compiled.UploadLinks(executor),
                  compiled.LinkCount(), compiled.controlPoints, compiled.last, count, onDevice);
  places = executor.Download(onDevice, places.size());
  executor.Finish();
  for (std::size_t n = 0; n < places.size(); ++n)
  {
    points[n / 3][n % 3] = target[n % 3] + places[n];
  }
}

BackendReport
ReportOnHost(const Execution & execution, std::size_t points)
{
  BackendReport report{ Backend::CPU,
                        {},
                        execution.backend == Backend::CPU ? "" : "points are always mapped on the CPU" };
  LogOperation(execution.caller, report, std::to_string(points) + " points");
  return report;
}
} // namespace

BackendReport
MapPoints(const Execution & execution, const Chain & chain, std::vector<Vector> & points)
{
  MapOnHost({ nullptr, execution.threads }, chain, points);
  return ReportOnHost(execution, points.size());
}

BackendReport
MapManyPoints(const Execution & execution, const Chain & chain, std::vector<Vector> & points)
{
  if (points.size() > std::size_t{ 1 } << 30U)
  {
    throw InputError("there are more than 2^30 points");
  }
  Workload workload;
  workload.coreSeconds = 5e-8 * static_cast<double>(points.size()) * Compile<float>(LayOut(chain), {}, {}).LinkCount();
  workload.transferBytes = static_cast<double>(24 * points.size() + 16 * KnotCountOf(chain));
  workload.details = std::to_string(points.size()) + " points";
  return RunOnBackend(execution, workload,
                      [&](const Executor & executor)
                      {
                        executor.OnDevice() && !points.empty() ? MapOnDevice(executor, chain, points)
                                                               : MapOnHost(executor.OnHost(), chain, points);
                      });
}

std::size_t
MapPointsBack(const Execution & execution, const Chain & chain, std::vector<Vector> & points)
{
  std::transform(points.begin(), points.end(), points.begin(), LinearPartOf(chain).Inverse());
  std::atomic<std::size_t> unreached = 0;
  MoveInBlocks({ nullptr, execution.threads }, chain, points,
               [&unreached](const CompiledChain<double> & compiled, PointBlock<double> & block)
               { unreached += BackThroughLinks(compiled, block); });
  ReportOnHost(execution, points.size());
  return unreached;
}
} // namespace clreg
