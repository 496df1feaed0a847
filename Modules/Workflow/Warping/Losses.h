#pragma once

#include "IO/ImageFile.h"
#include "clregBackend.h"
#include "clregChain.h"

#include <functional>

// Warnings of what an output does not keep. Each is empty if there is nothing to say.
namespace clreg
{
/** Counts what a pixel type loses, over all the parts of an output. */
class TypeLosses
{
public:
  explicit TypeLosses(PixelType type)
    : m_Type(type)
  {
  }

  /** `exact` gives the part's values as doubles, and is called only if the type cannot hold all of the source's.
   * Without it, the source's own are counted. */
  TypeLosses &
  Add(const Image & source, const std::function<Image()> & exact = {});

  std::string
  Warning() const;

private:
  PixelType   m_Type;
  std::size_t m_Clipped = 0;
  bool        m_AreRounded = false;
  bool        m_HasFractions = false;
  bool        m_HasLargeValues = false;
};

/** The type itself if it holds these values, and else the narrowest that does. */
PixelType
TypeHolding(PixelType type, double lowest, double highest, bool areWhole);

/** If an image has been resampled into nothing but the value for outside. */
std::string
EmptyWarning(
  const Execution & execution, const Image & image, const Chain & chain, const Image & output, double outside);

/** If the chain's first field or B-spline reaches none of the grid or, without one, of the points. */
std::string
MissedFieldWarning(const Chain & chain, const std::vector<Vector> & points, const Image * grid);

/** Whether each of the grid's voxels lands on one of the image's. */
bool
LandsOnVoxels(const Image & image, const Chain & chain, const Image & grid);
} // namespace clreg
