#pragma once

#include "Compute/Executor.h"
#include "Compute/Volume.h"
#include "clregResample.h"

namespace clreg
{
/** The grid, without values, that has the same corner voxels and about this spacing. No axis gains voxels or is cut
 * below 8. */
Volume
CoarserGrid(const Volume & volume, double spacing);

/** Samples `volume` on `grid` by physical position, with 0 outside. */
Volume
OntoGrid(const Executor & executor, const Volume & volume, const Volume & grid, Interpolation interpolation);

/** Smooths away what a coarser grid cannot hold, then samples on it. */
Volume
Shrink(const Executor & executor, const Volume & volume, const Volume & grid);
} // namespace clreg
