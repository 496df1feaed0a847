#pragma once

#include "IO/Contours.h"

#include <functional>

// From a region of a plane to contours. Their z is 0.
namespace clreg
{
/** Samples of a region at whole x and y from 0. All beyond them is outside. */
struct SampledRegion
{
  int                       width = 0;
  int                       height = 0;
  std::vector<std::uint8_t> samples{};

  /** Between the samples. Without it, the outline runs halfway. */
  std::function<bool(double x, double y)> contains{};
};

/** By marching squares. Outer contours have a positive area, and holes a negative one. */
std::vector<Contour>
OutlinesOf(const SampledRegion & region);

/** Joins each hole to the contour around it by a channel of no width, as PS3.3, C.8.8.6.3 has it. Programs that add
 * contours up and those that take them by the even-odd rule then see the same. */
std::vector<Contour>
WithKeyholes(const std::vector<Contour> & outlines);

/** The loops between a contour's repeated points, so that each hole is a contour again. */
std::vector<Contour>
WithoutKeyholes(const Contour & contour);

/** Whether the edge from a to b crosses the ray from the point towards lower x. */
inline bool
IsCrossedLeftOf(const Vector & a, const Vector & b, const Vector & point)
{
  return (a[1] <= point[1]) != (b[1] <= point[1]) &&
         a[0] + (point[1] - a[1]) / (b[1] - a[1]) * (b[0] - a[0]) <= point[0];
}

/** By the even-odd rule. */
bool
Encloses(const Contour & contour, const Vector & point);
} // namespace clreg
