// Displacement fields in the form of ChainMath.h: four floats a voxel, in voxels along the field's own axes.
#ifndef clregVectorFieldMath_h
#define clregVectorFieldMath_h
#include "PairMetricMath.h"
#include "Voxel.h"
CLREG_NAMESPACE_BEGIN

#define CLREG_POINT CLREG_OF_FLOAT(Point)
#define CLREG_MAP CLREG_OF_FLOAT(PointMap)

// The voxels with an index of 0, or of `far`, on one of the first `axes` axes.
CLREG_STRUCT(FieldRim)
{
  Extent far;
  int    axes;
};

CLREG_INLINE int
IsOnRim(Extent at, FieldRim rim)
{
  return (rim.axes > 0 && (at.x == 0 || at.x == rim.far.x)) || (rim.axes > 1 && (at.y == 0 || at.y == rim.far.y)) ||
         (rim.axes > 2 && (at.z == 0 || at.z == rim.far.z));
}

CLREG_INLINE CLREG_QUAD
Mixed(float ofA, CLREG_QUAD a, float ofB, CLREG_QUAD b)
{
  const CLREG_QUAD sum = { MulAdd(ofA, a.x, ofB * b.x), MulAdd(ofA, a.y, ofB * b.y), MulAdd(ofA, a.z, ofB * b.z), 0 };
  return sum;
}

CLREG_INLINE CLREG_QUAD
MappedVector(const CLREG_MAP * map, float x, float y, float z)
{
  const CLREG_POINT mapped = MapPoint(map, x, y, z);
  const CLREG_QUAD  vector = { mapped.x, mapped.y, mapped.z, 0 };
  return vector;
}

CLREG_INLINE float
SquaredLength(CLREG_QUAD vector)
{
  return vector.x * vector.x + vector.y * vector.y + vector.z * vector.z;
}

// The voxel's index is never added to the move in float, so that a long axis costs no precision.
CLREG_INLINE int
LowerAfterMove(int at, float move, int length, float * t, int * isInside)
{
  const float reach = Clamp(move, (float)-at, (float)(length - 1 - at));
  const float whole = Floor(reach);
  *t = reach - whole;
  *isInside &= IsWithin(move, -at, length - 1 - at);
  return at + (int)whole;
}

// The field where `move` takes the voxel. Beyond its box it is 0 or, if it extends, as at the nearest point.
CLREG_INLINE CLREG_QUAD
VectorAfterMove(CLREG_GLOBAL const CLREG_QUAD * field, Voxel voxel, CLREG_QUAD move, int extends)
{
  const Extent    size = voxel.size;
  float           t[3];
  int             isInside = 1;
  const int       x = LowerAfterMove(voxel.at.x, move.x, size.x, t, &isInside);
  const int       y = LowerAfterMove(voxel.at.y, move.y, size.y, t + 1, &isInside);
  const int       z = LowerAfterMove(voxel.at.z, move.z, size.z, t + 2, &isInside);
  const VoxelCell cell = { (z * size.y + y) * size.x + x,
                           x + 1 < size.x ? 1 : 0,
                           y + 1 < size.y ? size.x : 0,
                           z + 1 < size.z ? size.x * size.y : 0,
                           { t[0], t[1], t[2] } };
  return KeptIf(isInside || extends, LerpQuads(QuadInPlane(field + cell.offset, cell),
                                               QuadInPlane(field + cell.offset + cell.stepZ, cell), t[2]));
}

CLREG_INLINE void
ComposeVector(Voxel                           voxel,
              float                           ofFirst,
              CLREG_GLOBAL const CLREG_QUAD * first,
              float                           ofSecond,
              CLREG_GLOBAL const CLREG_QUAD * second,
              int                             extends,
              CLREG_GLOBAL CLREG_QUAD *       composed)
{
  const CLREG_QUAD move = Mixed(ofFirst, first[voxel.offset], 0, first[voxel.offset]);
  composed[voxel.offset] = Mixed(1, move, ofSecond, VectorAfterMove(second, voxel, move, extends));
}

// Without a second field, that term is 0. The rim is cleared.
CLREG_INLINE void
MixVector(Voxel                           voxel,
          CLREG_MAP                       ofFirst,
          CLREG_GLOBAL const CLREG_QUAD * first,
          float                           ofSecond,
          CLREG_GLOBAL const CLREG_QUAD * second,
          FieldRim                        rim,
          CLREG_GLOBAL CLREG_QUAD *       mixed)
{
  const CLREG_QUAD own = first[voxel.offset];
  const CLREG_QUAD sum = Mixed(1, MappedVector(&ofFirst, own.x, own.y, own.z), ofSecond,
                               KeptIf(second != CLREG_NO_BUFFER, (second ? second : first)[voxel.offset]));
  mixed[voxel.offset] = KeptIf(!IsOnRim(voxel.at, rim), sum);
}

CLREG_INLINE Summands
MeasureVector(Voxel voxel, CLREG_MAP map, CLREG_GLOBAL const CLREG_QUAD * field)
{
  const CLREG_QUAD own = field[voxel.offset];
  const float      square = SquaredLength(MappedVector(&map, own.x, own.y, own.z));
  const Summands   squares = { square, 0, 0, square, square };
  return squares;
}

CLREG_STRUCT(InverseCorrection)
{
  float    share;   // Of an error. With 0, the errors are not read.
  float    longest; // Longer errors count as this long.
  FieldRim rim;
};

// An error's fourth float is its length.
CLREG_INLINE void
CorrectInverseVector(Voxel                           voxel,
                     InverseCorrection               correction,
                     CLREG_GLOBAL const CLREG_QUAD * errors,
                     CLREG_GLOBAL CLREG_QUAD *       inverse)
{
  if (correction.share > 0)
  {
    const CLREG_QUAD error = errors[voxel.offset];
    const float      share = correction.share * (error.w > correction.longest ? correction.longest / error.w : 1);
    inverse[voxel.offset] = KeptIf(!IsOnRim(voxel.at, correction.rim), Mixed(1, inverse[voxel.offset], -share, error));
  }
}

// Makes the last round's correction, and finds how far the field then leaves the voxel from home.
CLREG_INLINE Summands
RefineInverseVector(Voxel                           voxel,
                    InverseCorrection               correction,
                    CLREG_MAP                       toSpacings,
                    CLREG_GLOBAL const CLREG_QUAD * field,
                    CLREG_GLOBAL CLREG_QUAD *       errors,
                    CLREG_GLOBAL CLREG_QUAD *       inverse)
{
  CorrectInverseVector(voxel, correction, errors, inverse);
  const CLREG_QUAD back = inverse[voxel.offset];
  CLREG_QUAD       error = Mixed(1, back, 1, VectorAfterMove(field, voxel, back, 0));
  error.w = Sqrt(SquaredLength(MappedVector(&toSpacings, error.x, error.y, error.z)));
  errors[voxel.offset] = error;
  const Summands lengths = { error.w, 0, 0, error.w, error.w };
  return lengths;
}

CLREG_NAMESPACE_END
#endif
