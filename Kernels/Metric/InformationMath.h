// Mutual information from a joint histogram. A sample falls in one fixed bin and is shared linearly between two moving
// bins, in integers so that the order of counting does not matter. The histogram is smoothed afterwards.
#ifndef clregInformationMath_h
#define clregInformationMath_h
#include "Logarithm.h"
#include "SampleMath.h"
CLREG_NAMESPACE_BEGIN

#define CLREG_BINS 32                         // The most that a histogram can use.
#define CLREG_CELLS (CLREG_BINS * CLREG_BINS) // Cell = fixed bin * CLREG_BINS + moving bin.
#define CLREG_SAMPLE_WEIGHT 4096              // Up to 2^20 - 1 samples fit in 32 bits.
#define CLREG_SAMPLES_PER_BLOCK 1024          // The gradient has one partial sum for each block.

CLREG_STRUCT(Information)
{
  float mutual;       // In nats.
  float jointEntropy; // In nats.
  float samples;      // That were counted.
};

CLREG_STRUCT(JointBin)
{
  int cell;
  int upperWeight; // What goes to the next cell.
};

CLREG_INLINE JointBin
JointBinOf(float fixed, float moving, int bins)
{
  const float    position = Clamp(moving, 0.0F, 1.0F) * (float)(bins - 1);
  const int      lower = (int)AtMost(position, (float)(bins - 2));
  const int      row = (int)Clamp(fixed * (float)bins, 0.0F, (float)(bins - 1));
  const JointBin bin = { row * CLREG_BINS + lower, (int)Floor((position - (float)lower) * CLREG_SAMPLE_WEIGHT + 0.5F) };
  return bin;
}

// (1, 4, 1) / 6 along both axes. With the edges repeated it keeps the total and is its own transpose.
CLREG_INLINE float
SmoothedCell(CLREG_LOCAL const float * table, int cell)
{
  const int   row = cell / CLREG_BINS;
  const int   column = cell % CLREG_BINS;
  const int   left = column > 0 ? -1 : 0;
  const int   right = column < CLREG_BINS - 1 ? 1 : 0;
  const int   up = row > 0 ? cell - CLREG_BINS : cell;
  const int   down = row < CLREG_BINS - 1 ? cell + CLREG_BINS : cell;
  const float corners = table[up + left] + table[up + right] + table[down + left] + table[down + right];
  const float sides = table[up] + table[down] + table[cell + left] + table[cell + right];
  return (corners + 4 * sides + 16 * table[cell]) * (1.0F / 36);
}

// The first CLREG_BINS lines are rows, the rest columns.
CLREG_INLINE float
LineSum(CLREG_LOCAL const float * table, int line)
{
  float sum = 0;
  for (int n = 0; n < CLREG_BINS; ++n)
  {
    // Starting each row at its own column keeps work-items on different memory banks.
    sum += table[line < CLREG_BINS ? line * CLREG_BINS + (n + line) % CLREG_BINS : n * CLREG_BINS + line - CLREG_BINS];
  }
  return sum;
}

// Empty cells get a finite logarithm, and no weight.
CLREG_INLINE float
LogOfShare(float count, float total)
{
  return LogOfPositive(AtLeast(count / total, 1e-12F));
}

// `jointSum` is the sum over the cells of -count * LogOfShare(count).
CLREG_INLINE Information
InformationFrom(CLREG_LOCAL const float * lines, CLREG_LOCAL const float * logLines, float jointSum, float counted)
{
  float marginalSum = 0;
  for (int line = 0; line < 2 * CLREG_BINS; ++line)
  {
    marginalSum -= lines[line] * logLines[line];
  }
  const float       total = AtLeast(counted, 1.0F);
  const Information information = { (marginalSum - jointSum) / total, jointSum / total, counted / CLREG_SAMPLE_WEIGHT };
  return information;
}

// The derivative of mutual information by the moving value of a sample in `cell`, from smoothed log ratios.
CLREG_INLINE float
InformationDerivative(CLREG_LOCAL const float * logRatios, int cell, float total, int bins)
{
  const int next = cell % CLREG_BINS < CLREG_BINS - 1 ? cell + 1 : cell;
  return (logRatios[next] - logRatios[cell]) * ((float)(bins - 1) * CLREG_SAMPLE_WEIGHT / total);
}

// Without a table of derivatives, what is stored is the derivative itself.
CLREG_INLINE float
SampleDerivative(CLREG_GLOBAL const float * derivatives, float stored)
{
  return !derivatives ? stored : (stored < 0 ? 0 : derivatives[(int)stored]);
}

// The derivative of mutual information times the `samples` of its histogram.
CLREG_INLINE float
VoxelDerivative(CLREG_GLOBAL const float * derivatives, int bins, float samples, float fixed, float moving)
{
  const float derivative = samples * derivatives[JointBinOf(fixed, moving, bins).cell];
  return fixed >= 0 ? derivative : 0;
}

CLREG_NAMESPACE_END
#endif
