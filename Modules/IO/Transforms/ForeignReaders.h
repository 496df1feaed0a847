#pragma once

#include "IO/ForeignTransforms.h"
#include "clregChain.h"

#include <functional>

// InputErrors do not name the file.
namespace clreg
{
AffineMap
FlirtMap(const AffineMap & matrix, const Image & fixed, const Image & moving);

/** A field or spline coefficients, as three volumes. `sense` is "relative" or "absolute", if that is known. */
Chain
FnirtChain(const Image &       volumes,
           const std::string & path,
           const std::string & sense,
           const Image &       fixed,
           const Image &       moving);

/** From a field's indices to its vectors, by least squares. Not finite if an axis has one voxel. */
AffineMap
NearestAffineTo(const Image & field);

AffineMap
SumOf(AffineMap a, const AffineMap & b);

/** Whether it neither mirrors nor flattens. */
bool
CouldAlignImages(const AffineMap & map);

/** Throws if neither the file nor its numbers tell. */
bool
HoldsPositions(const Image & field);

/** Of such a field, or of NiftyReg's control points. */
Chain::value_type
StepOfPositions(const Image & field);

AffineMap
LtaMap(const std::string & text);

/** Four rows of four numbers, of which the last are 0 0 0 1. */
AffineMap
MatrixIn(const std::string & text);

std::string
MatrixText(const AffineMap & matrix, const std::string & separator, const std::string & rowEnd);

/** A field on the same grid, with `change(index, vector)` in each voxel. */
Image
WithEachVector(const Image & field, const std::function<Vector(const Vector &, const Vector &)> & change);

Vector
Difference(const Vector & a, const Vector & b);

/** A B-spline whose control points are the field's voxels. Two more at each end continue it, or else are zero. */
Spline
SplineOfField(const Image & field, int order, bool continues);
} // namespace clreg
