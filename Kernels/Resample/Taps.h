// Interpolates with TAPS taps on each axis, by polynomials of DEGREE, with EDGES beyond the image. Device code only.
#include "TapMath.h"

#ifdef TAPS
typedef struct
{
  Real weights[TAPS];
  int  indices[TAPS];
} TapRow;

// `polynomials` has each tap's coefficients, the highest first.
CLREG_INLINE TapRow
TapRowAt(CLREG_TABLE Real * polynomials, Real x, int first, int last)
{
  const TapPlace placed = PlaceAmongTaps(x, first, last, TAPS);
  const int      length = last - first + 1;
  TapRow         row;
  CLREG_UNROLL
  for (int tap = 0; tap < TAPS; ++tap)
  {
    Real weight = polynomials[tap * (DEGREE + 1)];
    CLREG_UNROLL
    for (int power = 1; power <= DEGREE; ++power)
    {
      weight = fma(weight, placed.place, polynomials[tap * (DEGREE + 1) + power]);
    }
    row.indices[tap] = placed.first + tap;
    row.weights[tap] = FinishedWeight(weight, placed.place, tap, row.indices[tap], length, TAPS, EDGES);
  }
  if (placed.first < 0 || placed.first + TAPS > length)
  {
    CLREG_UNROLL
    for (int tap = 0; tap < TAPS; ++tap)
    {
      row.indices[tap] = IndexWithin(row.indices[tap], length, EDGES);
    }
  }
  return row;
}

CLREG_INLINE Real
SumOfPlane(__global const Real * restrict plane, int width, const TapRow * x, const TapRow * y)
{
  const int isStraight = x->indices[TAPS - 1] - x->indices[0] == TAPS - 1;
  Real      sum = 0;
#  define SUM_ROWS(INDEX)                                           \
    CLREG_UNROLL                                                    \
    for (int row = 0; row < TAPS; ++row)                            \
    {                                                               \
      __global const Real * line = plane + y->indices[row] * width; \
      Real                  along = 0;                              \
      CLREG_UNROLL                                                  \
      for (int tap = 0; tap < TAPS; ++tap)                          \
      {                                                             \
        along = fma(x->weights[tap], line[INDEX], along);           \
      }                                                             \
      sum = fma(y->weights[row], along, sum);                       \
    }
  // Away from the edges a row's loads share one address.
  if (isStraight)
  {
    plane += x->indices[0];
    SUM_ROWS(tap)
  }
  else
  {
    SUM_ROWS(x->indices[tap])
  }
  return sum;
}

CLREG_INLINE Real
SumOfTaps(__global const Real * restrict values, CLREG_TABLE Real * polynomials, IndexBox box, Point p)
{
  const TapRow x = TapRowAt(polynomials, p.x, box.first.x, box.last.x);
  const TapRow y = TapRowAt(polynomials, p.y, box.first.y, box.last.y);
  TapRow       z = TapRowAt(polynomials, p.z, box.first.z, box.last.z);
  const int    width = box.last.x - box.first.x + 1;
  const int    slice = width * (box.last.y - box.first.y + 1);
  const int    isFlat = box.first.z == box.last.z;
  Real         plane = 0;
  Real         sum = 0;
  // Shifting the row keeps it in registers without unrolling the loop, which would take too many.
#  pragma unroll 1
  for (int n = 0; n < TAPS; ++n)
  {
    if (n == 0 || !isFlat)
    {
      plane = SumOfPlane(values + z.indices[0] * slice, width, &x, &y);
    }
    sum = fma(z.weights[0], plane, sum);
    CLREG_UNROLL
    for (int tap = 1; tap < TAPS; ++tap)
    {
      z.weights[tap - 1] = z.weights[tap];
      z.indices[tap - 1] = z.indices[tap];
    }
  }
  return sum;
}
#endif
