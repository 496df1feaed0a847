#pragma once

#include "IO/StructureFile.h"

// InputErrors do not name the file.
namespace clreg
{
/** Contours in one plane, and the slab that they count for: halfway to the next slices that were scanned. */
struct ContourPlane
{
  double               height = 0;
  double               low = 0;
  double               high = 0;
  std::vector<Contour> contours{};
};

/** From the lowest. */
using ContourStack = std::vector<ContourPlane>;

/** A file's contours, in millimetres along axes of which the third is their normal. */
struct ContourStacks
{
  /** Takes the axes of `grid`, if its slices are parallel to the contours. Throws if nothing shows their thickness. */
  ContourStacks(const StructureFile & file, const Image * grid);

  std::vector<ContourStack> ofRois;
  AffineMap                 toAxes;
  bool                      isOnGrid = false;
  double                    finestStep = 1;
};

/** Twice the area, along the normal. */
Vector
AreaOf(const Contour & contour);

/** Until it holds the points. */
void
WidenBox(const Contour & points, Vector & low, Vector & high);

/** Appends the voxels of one slice whose centres lie in the contours, by the even-odd rule. Those are in its voxels. */
void
FillSlice(const std::vector<Contour> & contours, const Index & size, std::int64_t slice, Runs & runs);

/** The header of a grid with pixels of 0.5 mm or more, and a margin. */
Image
GridAround(const ContourStacks & stacks);

/** Each slice takes the plane in whose slab it lies. The grid has the stacks' axes. */
Runs
VoxelsOf(const ContourStack & stack, const AffineMap & axesToIndex, const Index & size);
} // namespace clreg
