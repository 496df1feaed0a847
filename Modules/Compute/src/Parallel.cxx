#include "Compute/Parallel.h"

#include <algorithm>
#include <cstring>
#include <exception>
#ifdef _OPENMP
#  include <omp.h>
#endif

namespace clreg
{
void
ParallelFor(int threads, std::ptrdiff_t count, std::ptrdiff_t grain, const RangeBody & body)
{
  // Several ranges for each thread even out cores of different speeds.
  const std::ptrdiff_t ranges = std::min(count / std::max<std::ptrdiff_t>(grain, 1), std::ptrdiff_t{ 4 } * threads);
  if (threads < 2 || ranges < 2)
  {
    body(0, count);
    return;
  }
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (std::ptrdiff_t range = 0; range < ranges; ++range)
  {
    try
    {
      body(count * range / ranges, count * (range + 1) / ranges);
    }
    catch (...)
    {
#pragma omp critical(clregFailure)
      failure = std::current_exception();
    }
  }
  if (failure)
  {
    std::rethrow_exception(failure);
  }
}

void
ParallelCopy(int threads, void * target, const void * source, std::size_t bytes)
{
  ParallelFor(
    threads, static_cast<std::ptrdiff_t>(bytes), 1 << 18,
    [=](std::ptrdiff_t begin, std::ptrdiff_t end)
    { std::memcpy(static_cast<char *>(target) + begin, static_cast<const char *>(source) + begin, end - begin); });
}

void
StopIdleThreads()
{
#if defined(_OPENMP) && defined(__unix__)
  omp_pause_resource_all(omp_pause_soft);
#endif
}
} // namespace clreg
