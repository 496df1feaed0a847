// Adam's ascent steps, for a linear pose and for the control points of a link.
#ifndef clregOptimizerMath_h
#define clregOptimizerMath_h
#include "ChainMath.h"
#include "ControlGridMath.h"
CLREG_NAMESPACE_BEGIN

CLREG_STRUCT(AdamStep)
{
  float meanDecay, squareDecay; // 0 on the first step, when the moments hold nothing yet.
  float meanGain, squareGain;   // With the bias correction folded in.
  float epsilon;
  float length; // Of a step along a steady gradient.
};

CLREG_STRUCT(Moments)
{
  float mean, square;
};

CLREG_INLINE Moments
UpdateMoments(AdamStep step, float mean, float square, float gradient)
{
  const Moments moments = { step.meanDecay * mean + step.meanGain * gradient,
                            step.squareDecay * square + step.squareGain * gradient * gradient };
  return moments;
}

CLREG_INLINE float
AdamMove(AdamStep step, Moments moments)
{
  return step.length * moments.mean / (Sqrt(moments.square) + step.epsilon);
}

// A linear map between two frames with millimetre units, and the optimiser's memory of it.
CLREG_STRUCT(Pose)
{
  CLREG_OF_FLOAT(PointMap) map;
  Moments moments[12];
};

CLREG_STRUCT(PoseStep)
{
  AdamStep adam;
  CLREG_OF_FLOAT(PointMap) toIndex; // From the pose's target frame to the moving image.
  float radius;                     // Of the samples: turns a change of the matrix into millimetres.
  int   rigid;                      // Or nearly: entry 1, unless frozen, scales the whole matrix.
  int   frozen; // A bit for each parameter that the images say nothing about, where Adam would follow rounding errors.
};

CLREG_INLINE
CLREG_OF_FLOAT(PointMap) ComposeMaps(const CLREG_OF_FLOAT(PointMap) * second, const CLREG_OF_FLOAT(PointMap) * first)
{
  CLREG_OF_FLOAT(PointMap) product;
  CLREG_UNROLL
  for (int entry = 0; entry < 12; ++entry)
  {
    const int column = entry % 4;
    const int row = entry - column;
    product.m[entry] = second->m[row] * first->m[column] + second->m[row + 1] * first->m[column + 4] +
                       second->m[row + 2] * first->m[column + 8] + (column == 3 ? second->m[entry] : 0);
  }
  return product;
}

// Cayley's form: an exact rotation by about |v| around v, with no trigonometry.
CLREG_INLINE
CLREG_OF_FLOAT(PointMap) SmallRotation(float vx, float vy, float vz)
{
  const float x = vx / 2;
  const float y = vy / 2;
  const float z = vz / 2;
  const float s = 2 / (1 + x * x + y * y + z * z);
  const CLREG_OF_FLOAT(PointMap) rotation = { { 1 - s * (y * y + z * z), s * (x * y - z), s * (x * z + y), 0, //
                                                s * (x * y + z), 1 - s * (x * x + z * z), s * (y * z - x), 0, //
                                                s * (x * z - y), s * (y * z + x), 1 - s * (x * x + y * y), 0 } };
  return rotation;
}

// Turns the gradient by the entries of toIndex * pose into that by the pose's own parameters: its twelve entries or,
// for a rigid pose, the offsets and, in entries 0, 4 and 8, a rotation applied after its matrix, and in entry 1 a
// scale.
CLREG_INLINE
CLREG_OF_FLOAT(PointMap)
PoseGradient(const PoseStep * step, const CLREG_OF_FLOAT(PointMap) * pose, const CLREG_OF_FLOAT(PointMap) * byIndexMap)
{
  CLREG_OF_FLOAT(PointMap) byEntry;
  CLREG_UNROLL
  for (int entry = 0; entry < 12; ++entry)
  {
    const int row = entry / 4;
    const int column = entry % 4;
    byEntry.m[entry] = step->toIndex.m[row] * byIndexMap->m[column] +
                       step->toIndex.m[row + 4] * byIndexMap->m[column + 4] +
                       step->toIndex.m[row + 8] * byIndexMap->m[column + 8];
  }
  if (!step->rigid)
  {
    return byEntry;
  }
  CLREG_OF_FLOAT(PointMap) byRigid = { { 0, 0, 0, byEntry.m[3], 0, 0, 0, byEntry.m[7], 0, 0, 0, byEntry.m[11] } };
  CLREG_UNROLL
  for (int column = 0; column < 3; ++column)
  {
    byRigid.m[1] += pose->m[column] * byEntry.m[column] + pose->m[column + 4] * byEntry.m[column + 4] +
                    pose->m[column + 8] * byEntry.m[column + 8];
    byRigid.m[0] += pose->m[column + 4] * byEntry.m[column + 8] - pose->m[column + 8] * byEntry.m[column + 4];
    byRigid.m[4] += pose->m[column + 8] * byEntry.m[column] - pose->m[column] * byEntry.m[column + 8];
    byRigid.m[8] += pose->m[column] * byEntry.m[column + 4] - pose->m[column + 4] * byEntry.m[column];
  }
  return byRigid;
}

CLREG_INLINE void
AdvancePose(const PoseStep * step, Pose * pose, const CLREG_OF_FLOAT(PointMap) * byIndexMap)
{
  const CLREG_OF_FLOAT(PointMap) gradient = PoseGradient(step, &pose->map, byIndexMap);
  CLREG_OF_FLOAT(PointMap) move;
  CLREG_UNROLL
  for (int entry = 0; entry < 12; ++entry)
  {
    const float   isFree = (float)(1 - ((step->frozen >> entry) & 1));
    const float   perMillimetre = entry % 4 == 3 ? isFree : isFree / step->radius;
    const Moments updated = UpdateMoments(step->adam, pose->moments[entry].mean, pose->moments[entry].square,
                                          gradient.m[entry] * perMillimetre);
    // By members: Mesa's compiler misplaces a struct that is stored whole into an array in another struct.
    pose->moments[entry].mean = updated.mean;
    pose->moments[entry].square = updated.square;
    move.m[entry] = AdamMove(step->adam, updated) * perMillimetre;
  }
  const CLREG_OF_FLOAT(PointMap) rotation = SmallRotation(move.m[0], move.m[4], move.m[8]);
  const CLREG_OF_FLOAT(PointMap) rotated = ComposeMaps(&rotation, &pose->map);
  CLREG_UNROLL
  for (int entry = 0; entry < 12; ++entry)
  {
    pose->map.m[entry] =
      step->rigid && entry % 4 < 3 ? rotated.m[entry] * (1 + move.m[1]) : pose->map.m[entry] + move.m[entry];
  }
}

CLREG_STRUCT(ControlPointStep)
{
  AdamStep    adam;
  float       lengthScale[3]; // For each component, turns millimetres into grid spacings. 0 where it must not move.
  float       perAxis;        // 1 over the number of those that may.
  float       bound;
  ControlGrid grid;
};

// VectorAdam (Ling et al. 2022): the components share one mean square, so a control point moves along its gradient and
// not along a diagonal of the grid. `moments` is the three means, then that square.
CLREG_INLINE void
MoveControlPoint(const ControlPointStep *   step,
                 const float *              gradient,
                 CLREG_GLOBAL float *       moments,
                 CLREG_GLOBAL const float * from,
                 CLREG_GLOBAL float *       to)
{
  const float x = gradient[0] * step->lengthScale[0];
  const float y = gradient[1] * step->lengthScale[1];
  const float z = gradient[2] * step->lengthScale[2];
  const float square = step->adam.squareDecay * moments[3] + step->adam.squareGain * (x * x + y * y + z * z);
  const float rate = step->adam.length / (Sqrt(square * step->perAxis) + step->adam.epsilon);
  CLREG_UNROLL
  for (int axis = 0; axis < 3; ++axis)
  {
    const float mean = step->adam.meanDecay * moments[axis] + step->adam.meanGain * gradient[axis];
    const float scale = step->lengthScale[axis];
    moments[axis] = mean;
    to[axis] = Clamp(from[axis] + rate * (mean * scale) * scale, -step->bound, step->bound);
  }
  moments[3] = square;
}

CLREG_NAMESPACE_END
#endif
