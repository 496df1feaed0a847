// A penalty on the whole deformation: total variation, which lets organs slide, and a barrier on the change of volume.
// Both come from forward differences between the knots that lie in the image. Every array is laid out as a link's
// control points are, and is 0 beyond those knots.
#ifndef clregStrainMath_h
#define clregStrainMath_h

#include "ControlGridMath.h"
#include "Voxel.h"

CLREG_NAMESPACE_BEGIN

// With q = J + 1 / J - 2 for a change of volume J, the barrier is q + CLREG_VOLUME_WALL q^2.
#define CLREG_VOLUME_WALL 0.1F
#define CLREG_LEAST_VOLUME 0.05F // The barrier's slope grows no further below this factor.

CLREG_STRUCT(StrainRule)
{
  ControlGrid knots;   // Its free points are those in the image.
  int         step[3]; // In floats, to the next knot; 0 along an axis that the images lack.
  float       spacing[3];
  float       variation; // The weights, for one knot.
  float       volume;
  float       perSquaredKnee;
};

// `settled` is where the earlier links take each knot, less the knot's own place, in grid spacings. The stress is
// three columns of three. Returns the knot's penalty.
CLREG_INLINE float
FindStress(const StrainRule *         rule,
           Extent                     at,
           CLREG_GLOBAL const float * settled,
           CLREG_GLOBAL const float * link,
           float *                    stress)
{
  const float hasNext[3] = { at.x + 1 < rule->knots.free.x ? 1.0F : 0.0F, at.y + 1 < rule->knots.free.y ? 1.0F : 0.0F,
                             at.z + 1 < rule->knots.free.z ? 1.0F : 0.0F };
  float strain[3][3];
  float jacobian[3][3];
  float squares = 0;
  CLREG_UNROLL
  for (int entry = 0; entry < 9; ++entry)
  {
    const int row = entry / 3;
    const int column = entry % 3;
    const int next = rule->step[column] + row;
    strain[row][column] = ((settled[next] - settled[row]) + (link[next] - link[row])) * hasNext[column] *
                          (rule->spacing[row] / rule->spacing[column]);
    jacobian[row][column] = strain[row][column] + (row == column ? 1.0F : 0.0F);
    squares += strain[row][column] * strain[row][column];
  }
  float cofactors[3][3];
  CLREG_UNROLL
  for (int entry = 0; entry < 9; ++entry)
  {
    const int row = entry / 3;
    const int column = entry % 3;
    cofactors[row][column] = jacobian[(row + 1) % 3][(column + 1) % 3] * jacobian[(row + 2) % 3][(column + 2) % 3] -
                             jacobian[(row + 1) % 3][(column + 2) % 3] * jacobian[(row + 2) % 3][(column + 1) % 3];
  }
  const float volume =
    AtLeast(jacobian[0][0] * cofactors[0][0] + jacobian[0][1] * cofactors[0][1] + jacobian[0][2] * cofactors[0][2],
            CLREG_LEAST_VOLUME);
  const float inverse = 1 / volume;
  const float q = volume + inverse - 2;
  const float root = Sqrt(1 + squares * rule->perSquaredKnee);
  const float byVolume = rule->volume * (1 + 2 * CLREG_VOLUME_WALL * q) * (1 - inverse * inverse);
  const float byStrain = 2 * rule->variation / root;
  CLREG_UNROLL
  for (int entry = 0; entry < 9; ++entry)
  {
    const int row = entry / 3;
    const int column = entry % 3;
    stress[3 * column + row] = (byStrain * strain[row][column] + byVolume * cofactors[row][column]) * hasNext[column] *
                               (rule->spacing[row] / rule->spacing[column]);
  }
  return 2 * rule->variation * squares / (1 + root) + rule->volume * (q + CLREG_VOLUME_WALL * q * q);
}

// A knot's share of minus the penalty.
CLREG_INLINE Summands
StrainAt(Voxel knot, StrainRule rule, CLREG_GLOBAL const float * settled, CLREG_GLOBAL const float * link)
{
  const int own = PaddedOffset(rule.knots, knot.at);
  float     stress[9];
  return SummandsOf(-FindStress(&rule, knot.at, settled + own, link + own, stress), 0, 0);
}

CLREG_NAMESPACE_END
#endif
