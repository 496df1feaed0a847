#pragma once

#include "Cells.h"

// What a few frames show of all: the backdrop, and the size of the cells.
namespace clreg
{
Backdrop
BackdropOf(const Executor & executor, const std::vector<ImageView> & frames);

/** The smallest and largest, in physical units. Nothing if no cell of any size was seen. */
std::optional<std::array<double, 2>>
RadiiOfCells(const Executor & executor, const std::vector<ImageView> & frames, Backdrop backdrop, Polarity polarity);
} // namespace clreg
