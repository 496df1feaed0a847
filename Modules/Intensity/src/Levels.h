#ifndef clregLevels_h
#define clregLevels_h

#include "EqualizeMath.h"
#include "Intensity/BinTable.h"

// The steps of equalisation, each on either backend.
namespace clreg
{
struct Levels
{
  BinTable table;
  Buffer   values; ///< For each tile and bin.
  double   low = 0;
  double   step = 1; ///< The output is low + level * step.
};

/** For each of `tiles` histograms. */
Buffer
ScanCounts(const Executor &    executor,
           const PixelBuffer & input,
           const PixelBuffer & output,
           const Buffer &      counts,
           int                 tiles,
           Leveling            leveling);

/** `places` has a TilePlace for each voxel along x, then y, then z. */
void
AddTileIndices(const Executor &    executor,
               const PixelBuffer & input,
               const PixelBuffer & output,
               const Buffer &      places,
               const PixelBuffer & indices);

/** Without `places`, there is one tile. */
void
ApplyLevels(const Executor &    executor,
            const PixelBuffer & input,
            const PixelBuffer & output,
            const Levels &      levels,
            const Buffer &      places);

inline bool
EqualizesInFloat(PixelType input, PixelType output)
{
  return FitsFloat(input) && FitsFloat(output);
}
} // namespace clreg

#endif
