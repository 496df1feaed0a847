#ifndef clregGradients_h
#define clregGradients_h

#include "Compute/Pixels.h"
#include "Rings.h"

namespace clreg
{
/** Rodinia's score has none, and takes the gradients of the image as it is. */
inline bool
HasVarianceFloor(const Rings & rings)
{
  return rings.scoring.squares == 0;
}

/** What the rings sample. A device keeps a voxel's components together, and the host a plane of each. `lengths` is
 * optional, and takes floats. */
Buffer
GradientsOf(const Executor & executor, const PixelBuffer & input, const Rings & rings, const Buffer & lengths);

/** How far from its voxel a gradient reads. */
Index
GradientReach(const Rings & rings);

/** A histogram of the gradients' lengths. */
class LengthCensus
{
public:
  LengthCensus();

  void
  Add(const Executor & executor, const PixelBuffer & lengths);

  /** The variance that no ring is taken to be below. */
  float
  VarianceFloor() const;

private:
  std::vector<std::uint32_t> m_Counts;
};
} // namespace clreg

#endif
