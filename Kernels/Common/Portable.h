// Lets the *Math.h headers compile both as OpenCL C 1.2 and as C++17.
// A CLREG_GENERIC function is a template over Real in C++; a program sets its Real with -DREAL.
#ifndef clregPortable_h
#define clregPortable_h

#ifdef __OPENCL_VERSION__

// Left to itself, a compiler fuses other multiplies and adds in a batch's kernel than in the plain one.
#  pragma OPENCL FP_CONTRACT OFF
#  ifdef cl_khr_fp64
#    pragma OPENCL EXTENSION cl_khr_fp64 : enable
#  endif
#  ifndef REAL
#    define REAL float
#  endif

#  ifdef CLREG_BATCHED
#    define CLREG_TABLE __global const // It lies in a buffer that is too large to be constant.
#  else
#    define CLREG_TABLE __constant
#  endif

#  define CLREG_PASTE(a, b) a##b
#  define CLREG_JOIN(a, b) CLREG_PASTE(a, b)
#  define CLREG_NAMESPACE_BEGIN
#  define CLREG_NAMESPACE_END
#  define CLREG_GENERIC
#  define CLREG_GENERIC_PIXEL
#  define CLREG_FOR_PIXEL
#  define CLREG_OF(Name) Name
#  define CLREG_OF_FLOAT(Name) Name
#  define CLREG_STRUCT(Name)  \
    typedef struct Name Name; \
    struct Name
#  define CLREG_GLOBAL __global
#  define CLREG_LOCAL __local
#  define CLREG_NO_BUFFER 0
#  define CLREG_INLINE static inline __attribute__((always_inline))
#  define CLREG_UNROLL _Pragma("unroll")

#  define MulAdd fma
#  define Floor floor
#  define Abs fabs
#  define Sqrt sqrt
#  define Log log
#  define Erf erf
#  define ExpMinusOne expm1
#  define AtLeast fmax
#  define AtMost fmin

typedef REAL Real;
typedef CLREG_JOIN(REAL, 4) Real4;
typedef uint  Unsigned;
typedef ulong Wide;
typedef long  Offset;

#else

#  include <cmath>
#  include <cstdint>

#  define CLREG_NAMESPACE_BEGIN \
    namespace clreg             \
    {
#  define CLREG_NAMESPACE_END }
#  define CLREG_GENERIC template <typename Real>
#  define CLREG_GENERIC_PIXEL template <typename Real, typename PIXEL>
#  define CLREG_FOR_PIXEL template <typename PIXEL>
#  define CLREG_OF(Name) Name<Real>        // NOLINT(bugprone-macro-parentheses): a template's name takes none.
#  define CLREG_OF_FLOAT(Name) Name<float> // NOLINT(bugprone-macro-parentheses)
#  define CLREG_STRUCT(Name) struct Name
#  define CLREG_GLOBAL
#  define CLREG_LOCAL
#  define CLREG_NO_BUFFER nullptr
#  ifdef __GNUC__
#    define CLREG_INLINE inline __attribute__((always_inline))
#    define CLREG_UNROLL _Pragma("GCC unroll 16")
#  else
#    define CLREG_INLINE inline
#    define CLREG_UNROLL
#  endif

namespace clreg
{
using Unsigned = std::uint32_t;
using Wide = std::uint64_t;
using Offset = std::int64_t;

template <typename Real>
struct Real4
{
  Real x, y, z, w;
};

// Never fused on the host, so that a loop's vector body and its scalar tail round alike.
CLREG_GENERIC
CLREG_INLINE Real
MulAdd(Real a, Real b, Real c)
{
  return a * b + c;
}

CLREG_GENERIC
CLREG_INLINE Real
Floor(Real x)
{
  return std::floor(x);
}

CLREG_GENERIC
CLREG_INLINE Real
Abs(Real x)
{
  return std::fabs(x);
}

CLREG_GENERIC
CLREG_INLINE Real
Sqrt(Real x)
{
  return std::sqrt(x);
}

CLREG_GENERIC
CLREG_INLINE Real
Log(Real x)
{
  return std::log(x);
}

CLREG_GENERIC
CLREG_INLINE Real
Erf(Real x)
{
  return std::erf(x);
}

CLREG_GENERIC
CLREG_INLINE Real
ExpMinusOne(Real x)
{
  return std::expm1(x);
}

// Like fmax and fmin, these two give the bound for NaN.
CLREG_GENERIC
CLREG_INLINE Real
AtLeast(Real x, Real bound)
{
  return x > bound ? x : bound;
}

CLREG_GENERIC
CLREG_INLINE Real
AtMost(Real x, Real bound)
{
  return x < bound ? x : bound;
}
} // namespace clreg

#endif

CLREG_NAMESPACE_BEGIN

CLREG_STRUCT(Extent)
{
  int x, y, z;
};

// NaN gives `low`, so a clamped coordinate is always safe to index with.
CLREG_GENERIC
CLREG_INLINE Real
Clamp(Real x, Real low, Real high)
{
  return AtMost(AtLeast(x, low), high);
}

CLREG_NAMESPACE_END
#endif
