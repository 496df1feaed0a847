#pragma once

#include <cstddef>
#include <functional>

// Compiles a function for AVX2 and AVX-512 as well, chosen at load time. No version fuses, so all give the same bits.
#if defined(__GNUC__) && !defined(__clang__) && defined(__x86_64__) && defined(__linux__) && !defined(CLREG_CHECKED)
#  define CLREG_VECTORIZED __attribute__((target_clones("avx512f", "avx2", "default")))
#  define CLREG_SIMD _Pragma("GCC ivdep")
#else
#  define CLREG_VECTORIZED
#  define CLREG_SIMD
#endif

namespace clreg
{
using RangeBody = std::function<void(std::ptrdiff_t begin, std::ptrdiff_t end)>;

/** Calls `body(n)` for each n of a range, inlined in the loop. */
template <typename TBody>
RangeBody
OneByOne(const TBody & body)
{
  return [body](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    for (std::ptrdiff_t n = begin; n < end; ++n)
    {
      body(n);
    }
  };
}

/** Shares [0, count) among threads in ranges of at least `grain`. No result may depend on where ranges end. */
void
ParallelFor(int threads, std::ptrdiff_t count, std::ptrdiff_t grain, const RangeBody & body);

void
ParallelCopy(int threads, void * target, const void * source, std::size_t bytes);
} // namespace clreg
