#pragma once

#include "IO/Contours.h"

#include <cmath>

namespace clreg
{
/** Contours of one plane, with their edges sorted into bands along y. */
class PlaneRegion
{
public:
  PlaneRegion() = default;
  explicit PlaneRegion(const std::vector<const Contour *> & contours);

  bool
  Contains(const Vector & point) const;

  /** To the nearest edge, in the plane. */
  double
  DistanceTo(const Vector & point) const;

private:
  std::ptrdiff_t
  BandOf(double y) const;

  Vector                                          m_Low{ HUGE_VAL, HUGE_VAL, HUGE_VAL };
  Vector                                          m_High{ -HUGE_VAL, -HUGE_VAL, -HUGE_VAL };
  double                                          m_BandHeight = 1;
  std::vector<std::vector<std::array<Vector, 2>>> m_Bands;
};

/** What a stack of contours encloses. Between two planes, their signed distances are blended (Raya and Udupa 1990). An
 * island or a hole that the next plane lacks reaches halfway to it, as planning systems count it, so that thin ones
 * keep their volume. */
class Solid
{
public:
  explicit Solid(const ContourStack & stack);

  bool
  Contains(const Vector & point) const;

  Vector low{ HUGE_VAL, HUGE_VAL, HUGE_VAL };
  Vector high{ -HUGE_VAL, -HUGE_VAL, -HUGE_VAL };

  /** The spacing of samples that keeps its area to within a percent, and meets its least contour. */
  double detail = HUGE_VAL;

private:
  /** A plane's contours, by whether the next one on that side continues them. */
  struct Face
  {
    PlaneRegion continued;
    PlaneRegion ended;
    bool        isJoined = false;
  };

  struct Slab
  {
    double              height, low, high;
    PlaneRegion         whole;
    std::array<Face, 2> faces{}; // Below and above.
  };

  std::vector<Slab> m_Slabs;
};
} // namespace clreg
