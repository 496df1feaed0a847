#pragma once

#include "Compute/Pixels.h"
#include "Edges.h"

namespace clreg
{
/** Convolves floats or doubles, one or four to a voxel, along one axis with an odd number of symmetric taps. Doubles
 * are summed in stock ITK's order. `edges` is RepeatedEdges or MirroredEdges. */
PixelBuffer
Convolve(const Executor & executor, const PixelBuffer & input, int axis, const std::vector<double> & taps, int edges);
} // namespace clreg
