// Where a crop's voxel reads its image. Positions are fixed-point, so that both backends pick the same pixels.
#ifndef clregCropMath_h
#define clregCropMath_h
#include "Portable.h"
CLREG_NAMESPACE_BEGIN

enum
{
  CropStepBits = 40,    // After the point, in `first` and `step`.
  CropPositionBits = 21 // Those kept, which rounds away the steps' error.
};

// Output i is at first + i * step, along a stretch of `length` pixels that starts at `origin` and runs in `direction`.
CLREG_STRUCT(CropAxis)
{
  Offset first, step;
  int    origin, direction, length;
  int    before, after; // How far beyond its end pixels the stretch reaches, with CropPositionBits.
  int    size;          // Of the image.
};

CLREG_STRUCT(CropPlan)
{
  CropAxis x, y, z;
  Offset   image; // The offset of its first voxel.
};

// An index of -1 reads the default value.
CLREG_STRUCT(CropTaps)
{
  int   low, high;
  float share;
};

CLREG_INLINE int
IndexAlongCrop(CropAxis axis, int place)
{
  const int index = axis.origin + axis.direction * place;
  return place >= 0 && place < axis.length && index >= 0 && index < axis.size ? index : -1;
}

// Nearest adds `nearestShift` and rounds down; linear has a negative one. An edge clamps, or else blends with the
// default.
CLREG_INLINE CropTaps
CropTapsOf(CropAxis axis, int output, int nearestShift, int clamps)
{
  const int      dropped = CropStepBits - CropPositionBits;
  const Offset   one = 1 << CropPositionBits;
  const Offset   last = (axis.length - 1) * one;
  const Offset   exact = (axis.first + output * axis.step + (1 << (dropped - 1))) >> dropped;
  const Offset   within = exact < 0 ? 0 : exact > last && clamps != 0 ? last : exact;
  const Offset   position = nearestShift < 0 ? within : (within + nearestShift) & -one;
  const int      isInside = exact >= -axis.before && exact <= last + axis.after ? 1 : 0;
  const int      place = isInside != 0 ? (int)(position >> CropPositionBits) : -1;
  const int      fraction = isInside != 0 ? (int)(position & (one - 1)) : 0;
  const CropTaps taps = { IndexAlongCrop(axis, place), IndexAlongCrop(axis, fraction > 0 ? place + 1 : place),
                          (float)fraction * (1.0F / (1 << CropPositionBits)) };
  return taps;
}

CLREG_INLINE float
BlendOfTaps(float low, float high, float share)
{
  return low == high ? low : low + share * (high - low);
}

// `pixels` starts at the channel's value in a slice's first voxel.
CLREG_FOR_PIXEL
CLREG_INLINE float
CropTap(CLREG_GLOBAL const PIXEL * pixels, int width, int channels, int x, int y, float outside)
{
  return (x | y) < 0 ? outside : (float)pixels[(y * width + x) * channels];
}

CLREG_FOR_PIXEL
CLREG_INLINE float
CropInSlice(CLREG_GLOBAL const PIXEL * pixels, Extent size, int channels, CropTaps x, CropTaps y, int z, float outside)
{
  if (z < 0)
  {
    return outside;
  }
  pixels += z * size.y * size.x * channels;
  return BlendOfTaps(BlendOfTaps(CropTap(pixels, size.x, channels, x.low, y.low, outside),
                                 CropTap(pixels, size.x, channels, x.high, y.low, outside), x.share),
                     BlendOfTaps(CropTap(pixels, size.x, channels, x.low, y.high, outside),
                                 CropTap(pixels, size.x, channels, x.high, y.high, outside), x.share),
                     y.share);
}

CLREG_FOR_PIXEL
CLREG_INLINE float
CropValue(
  CLREG_GLOBAL const PIXEL * pixels, Extent size, int channels, CropTaps x, CropTaps y, CropTaps z, float outside)
{
  const float low = CropInSlice(pixels, size, channels, x, y, z.low, outside);
  return z.share > 0 ? BlendOfTaps(low, CropInSlice(pixels, size, channels, x, y, z.high, outside), z.share) : low;
}

CLREG_NAMESPACE_END
#endif
