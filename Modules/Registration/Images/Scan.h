#ifndef clregScan_h
#define clregScan_h

#include "Intensity/Statistics.h"
#include "clregRegistration.h"

#include <map>

namespace clreg
{
struct Level
{
  Volume image; ///< In [0, 1].
  Buffer mask;  ///< Empty where every voxel counts.
};

/** An image made ready for registration. */
class Scan
{
public:
  /** `pixels`, if given, is the image as Executor::Borrow returned it. */
  Scan(const Executor & executor, const RegistrationImage & input, const Buffer & pixels = {});

  /** Replaces the full-size image by levels of 1, 2, 4 ... `coarsestShrink` times `finestSpacing`. */
  void
  BuildPyramid(const Executor & executor, double finestSpacing, int coarsestShrink);

  const Level &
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
  std::map<int, Level> m_Levels;
  AffineMap            m_BoxToWorld;
  double               m_Breadth = 0;
  double               m_Room = 0;
  Interval             m_Range;
  double               m_Background = 0;
};
} // namespace clreg

#endif
