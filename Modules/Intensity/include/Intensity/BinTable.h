#pragma once

#include "BinMath.h"
#include "Compute/Pixels.h"
#include "clregHistogram.h"

namespace clreg
{
/** Bins for one pixel type on one backend; see BinMath.h. Bins beyond the type's range are left out. */
struct BinTable
{
  Binning binning{};
  Buffer  starts; ///< Empty for an image of int32 indices, each its own bin or negative.
};

BinTable
TableOf(const Executor & executor, const BinEdges & edges, PixelType type);

inline BinTable
TableOfIndices(int bins)
{
  return { { 0, 1, -1, 2, bins }, {} };
}

enum class Outliers
{
  Skip, ///< Get bin -1, as non-finite pixels always do.
  InEndBins
};

/** For a block of a host image. */
void
FindBins(
  const PixelBuffer & image, std::ptrdiff_t first, int count, const BinTable & table, Outliers outliers, int * bins);
} // namespace clreg
