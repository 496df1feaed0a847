// For programs built with a PIXEL type. Device code only.

// Mesa folds the saturation of a negative constant to ulong wrongly.
#define LOWEST_PIXEL ((PIXEL)-1 > 0 ? (PIXEL)0 : TO_PIXEL(-INFINITY))
#define HIGHEST_PIXEL TO_PIXEL(INFINITY)
