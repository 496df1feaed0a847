#pragma once

#include "GICOV.h"

namespace clreg
{
/** Fills `maps`, and returns the dilation of their strengths, which a peak equals. */
Buffer
ScoreAndDilate(const Executor & executor, const PixelBuffer & input, const Rings & rings, ScoreMaps & maps);

double
UsualThreshold(Backdrop backdrop);

/** Strongest first. Waits for the device. */
std::vector<Cell>
FindCells(const Executor &    executor,
          const PixelBuffer & pixels,
          const ImageView &   grid,
          Rings               rings,
          Polarity            polarity,
          double              threshold);
} // namespace clreg
