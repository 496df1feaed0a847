// The logarithm of a positive, normal float. The C library's would keep a loop on the CPU from being vectorised.
#ifndef clregLogarithm_h
#define clregLogarithm_h
#include "Portable.h"

#ifdef __OPENCL_VERSION__
#  define LogOfPositive log
#else
#  include <cstring>

namespace clreg
{
// With x = m 2^e and m near 1, log m = 2 atanh((m - 1) / (m + 1)), whose series is short.
CLREG_INLINE float
LogOfPositive(float x)
{
  constexpr Unsigned rootOfHalf = 0x3f3504f3;
  constexpr Unsigned one = 0x3f800000;
  Unsigned           bits = 0;
  std::memcpy(&bits, &x, sizeof bits);
  bits += one - rootOfHalf;
  const auto exponent = static_cast<float>(static_cast<int>(bits >> 23U) - 127);
  bits = (bits & 0x7fffffU) + rootOfHalf;
  std::memcpy(&x, &bits, sizeof bits);
  const float s = (x - 1) / (x + 1);
  const float t = s * s;
  return exponent * 0.69314718F + 2 * s * (1 + t * (1.0F / 3 + t * (1.0F / 5 + t * (1.0F / 7 + t * (1.0F / 9)))));
}
} // namespace clreg
#endif

#endif
