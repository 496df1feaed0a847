// A program built with MASK reads a mask of that type. Device code only.
#ifndef clregMasks_h
#define clregMasks_h
#include "Portable.h"

#ifdef MASK
#  define INCLUDES(mask, n) ((mask)[n] > 0 || (mask)[n] < 0)
#else
#  define MASK uchar
#  define INCLUDES(mask, n) 1
#endif
#endif
