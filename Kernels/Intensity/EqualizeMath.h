// From counts to levels, in integers, and from levels to output. Nothing here divides floats or fuses them, so both
// backends give the same bits.
#ifndef clregEqualizeMath_h
#define clregEqualizeMath_h
#include "BinMath.h"
#include "Finite.h"
CLREG_NAMESPACE_BEGIN

CLREG_STRUCT(Leveling)
{
  int      bins;
  Unsigned topLevel;
  float    clipShare; // Of a tile's pixels that a bin may hold. 0 for global equalisation.
};

CLREG_STRUCT(Tally)
{
  Unsigned total, lowest, clipped; // `lowest` is the count of the lowest occupied bin.
};

CLREG_INLINE Unsigned
ClipLimit(Unsigned total, Leveling leveling)
{
  const float limit = AtLeast((float)total * leveling.clipShare, 1.0F);
  return leveling.clipShare > 0 && limit < (float)total ? (Unsigned)limit : total;
}

// Halves round up.
CLREG_INLINE Unsigned
RoundedShare(Wide part, Wide whole, Unsigned of)
{
  return (Unsigned)((2 * part * of + whole) / (2 * whole));
}

// `cumulative` sums the clipped counts up to and including the bin. What was clipped is spread over all bins.
CLREG_INLINE Unsigned
LevelOf(int bin, Unsigned cumulative, Tally tally, Leveling leveling)
{
  if (leveling.clipShare == 0)
  {
    return cumulative > tally.lowest
             ? RoundedShare(cumulative - tally.lowest, tally.total - tally.lowest, leveling.topLevel)
             : 0;
  }
  const Wide total = tally.total > 0 ? tally.total : 1;
  return RoundedShare((Wide)cumulative * leveling.bins + (total - tally.clipped) * (bin + 1), total * leveling.bins,
                      leveling.topLevel);
}

CLREG_GENERIC
CLREG_STRUCT(LevelScale)
{
  Real low, step;
  int  keepsNonFinite; // Else they become 0.
};

CLREG_GENERIC
CLREG_INLINE Real
Equalized(Real pixel, Real level, int isConstant, CLREG_OF(LevelScale) scale)
{
  const Real finite = isConstant != 0 ? pixel : scale.low + level * scale.step;
  const Real otherwise = scale.keepsNonFinite != 0 ? pixel : 0;
  return CLREG_FINITE(pixel) ? finite : otherwise;
}

// Where a pixel stands along one axis. The first three are offsets among the levels of all tiles.
CLREG_STRUCT(TilePlace)
{
  int   own, before, after;
  float share; // Of the way from the centre of the tile before to that of the tile after.
};

CLREG_INLINE float
Blended(float a, float b, float share)
{
  return a + share * (b - a);
}

CLREG_INLINE float
LevelInSlice(CLREG_GLOBAL const Unsigned * levels, TilePlace x, TilePlace y)
{
  return Blended(Blended((float)levels[y.before + x.before], (float)levels[y.before + x.after], x.share),
                 Blended((float)levels[y.after + x.before], (float)levels[y.after + x.after], x.share), y.share);
}

// `levels` starts at the pixel's bin in the first tile.
CLREG_INLINE float
LevelAmongTiles(CLREG_GLOBAL const Unsigned * levels, TilePlace x, TilePlace y, TilePlace z)
{
  const float before = LevelInSlice(levels + z.before, x, y);
  return z.share > 0 ? Blended(before, LevelInSlice(levels + z.after, x, y), z.share) : before;
}

CLREG_NAMESPACE_END
#endif
