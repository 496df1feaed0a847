// In a batch, one launch runs a kernel for several callers, which are stacked along z. Each has a row in a table, with
// its range and then its arguments, of which a buffer is an offset. BatchedSource.cxx rewrites a kernel with these.
// Device code only.

#define CLREG_BATCH_PARAMETERS \
  __global const char *restrict batchTable, int batchStart, int batchRowBytes, int batchDepth

#define CLREG_FIND_ROW                                                                    \
  const int             batchCaller = (int)get_global_id(2) / batchDepth;                 \
  const int             batchSlice = batchCaller * batchDepth;                            \
  __global const char * batchRow = batchTable + batchStart + batchCaller * batchRowBytes; \
  const int4            batchRange = *(__global const int4 *)batchRow;                    \
  batchRow += 16;

#define CLREG_TAKE_VALUE(Type, name)            \
  Type name = *(__global const Type *)batchRow; \
  batchRow += (sizeof(Type) + 15) / 16 * 16;

#define CLREG_TAKE_BUFFER(Type, name)                                       \
  name = (Type)((__global char *)name + *(__global const ulong *)batchRow); \
  batchRow += 16;

// The launch spans the largest caller's range. A kernel with barriers has whole groups in its range.
#define CLREG_KEEP_TO_RANGE                                                             \
  if ((int)get_global_id(0) >= batchRange.x || (int)get_global_id(1) >= batchRange.y || \
      (int)get_global_id(2) - batchSlice >= batchRange.z)                               \
  {                                                                                     \
    return;                                                                             \
  }
