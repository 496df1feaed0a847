#pragma once

#include "Intensity/Statistics.h"
#include "clregRegistration.h"

#include <map>

namespace clreg
{
inline constexpr int MostShrink = 1 << 20;

struct ImageLevel
{
  Volume image; ///< In [0, 1].
  Buffer mask;  ///< Empty where every voxel counts.
};

/** Over the axes whose length is not 0. */
double
GeometricMean(const Vector & values, const Vector & lengths);

/** An image made ready for registration, with its pyramid. It never changes, so any number of registrations on its
 * backend can share it. */
class PreparedImage
{
public:
  /** A moving image's levels follow those of its `fixed` image, and serve any other of that Spacing() and depth.
   * `pixels`, if given, is the image as Fetch returned it. */
  PreparedImage(const Executor &          executor,
                const RegistrationImage & input,
                const PreparedImage *     fixed = nullptr,
                const Buffer &            pixels = {});

  /** Of the finest level. The others have 2, 4 ... CoarsestShrink() times as much. */
  double
  Spacing() const
  {
    return m_Spacing;
  }

  int
  CoarsestShrink() const
  {
    return m_Levels.rbegin()->first;
  }

  const ImageLevel &
  At(int shrink) const
  {
    return m_Levels.at(shrink);
  }

  /** Takes the unit cube to the box around the voxels that count. It is flat along an axis of one voxel. */
  const AffineMap &
  BoxToWorld() const
  {
    return m_BoxToWorld;
  }

  /** From the first voxel to the last, along each axis. */
  const Vector &
  Lengths() const
  {
    return m_Lengths;
  }

  /** The side of a square or cube with as much room as the voxels that count. */
  double
  Breadth() const
  {
    return m_Breadth;
  }

  /** Of the voxels that count, in cubic millimetres. */
  double
  Room() const
  {
    return m_Room;
  }

  /** The values that 0 and 1 stand for. */
  Interval
  Range() const
  {
    return m_Range;
  }

  /** The value of empty space, in the image's own units. */
  double
  Background() const
  {
    return m_Background;
  }

private:
  void
  BuildPyramid(const Executor & executor, Volume image, const Buffer & mask, int mostShrink);

  double                    m_Spacing = 1;
  Vector                    m_Lengths{};
  std::map<int, ImageLevel> m_Levels;
  AffineMap                 m_BoxToWorld;
  double                    m_Breadth = 0;
  double                    m_Room = 0;
  Interval                  m_Range;
  double                    m_Background = 0;
};
} // namespace clreg
