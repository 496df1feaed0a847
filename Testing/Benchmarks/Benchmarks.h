#ifndef clregBenchmarks_h
#define clregBenchmarks_h

#include "Compute/Executor.h"
#include "Shapes.h"
#include "clregBackend.h"

#include <benchmark/benchmark.h>
#include <chrono>
#include <functional>

// Names read GROUP/BACKEND/JOB/SIZE. Each repetition is one run, so that the median and the spread are of single runs.
namespace clreg::testing
{
inline constexpr std::array Sides{ 32, 64, 128, 256, 512 };

void
RegisterKernelBenchmarks();
void
RegisterResampleBenchmarks();
void
RegisterRegistrationBenchmarks();
void
RegisterV4Benchmarks();
void
RegisterFilterBenchmarks();
void
RegisterOperationBenchmarks();
void
RegisterSeriesBenchmarks();

/** `run` makes its inputs, then returns the seconds of its work. Unless the name says "cold" or "itk" it is called
 * twice beforehand, so that the context, programs and pools exist. */
void
Add(const std::string & name, int repetitions, const std::function<double(benchmark::State &)> & run);

template <typename TWork>
double
SecondsOf(TWork && work)
{
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double
SecondsPerRun(const Executor & executor, const std::function<void()> & work);

/** "affine" and "cubic" rotation a cube by 10 degrees about (1, 1, 1). "bspline" has control points every 16 voxels
 * that move by up to 4. */
Chain
WarpOf(const std::string & job, int side);

void
FillWithNoise(float * values, std::size_t count);

int
Threads();
} // namespace clreg::testing

#endif
