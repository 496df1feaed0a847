#pragma once

#include "clregTemplate.h"

namespace clreg
{
using Values = std::vector<float>;

/** Waves in an ellipsoid, seen through the map, on a small grid whose axes all differ. */
FloatImage
Specimen(const AffineMap & map = {});

Vector
SpecimenPoint(std::size_t voxel);

/** A small turn and shift. */
AffineMap
SpecimenMove();

/** A smooth B-spline over the specimen. */
Spline
SpecimenBend();

/** The specimen as another scan of it would be. */
inline FloatImage
MovedSpecimen()
{
  return Specimen(SpecimenMove());
}

/** Room for an output on the specimen's grid. */
class Canvas
{
public:
  explicit Canvas(int components = 1);

  OutputView
  Out();
  ImageView
  In() const;

  Values values;

private:
  int m_Components;
};

/** How far the chain moves each voxel of the specimen, worked out on the CPU. */
Values
MovesOf(const Chain & chain);

/** All the values, scaled so that no part can hide the errors of another. A part's own scale counts too. */
Values
Balanced(const std::vector<Values> & parts);
} // namespace clreg
