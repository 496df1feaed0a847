#ifndef clregFinite_h
#define clregFinite_h

// For a value of any type. Mesa's compiler takes x * 0 for 0 whatever x is, so devices compare.
#ifdef __OPENCL_VERSION__
#  define CLREG_FINITE(x) (((x) < INFINITY) & ((x) > -INFINITY))
#else
#  define CLREG_FINITE(x) ((x)*0 == 0)
#endif

#endif
