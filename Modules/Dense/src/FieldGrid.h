#pragma once

#include "Compute/BackendChoice.h"
#include "VectorFieldMath.h"
#include "clregGaussians.h"
#include "clregInvertField.h"

namespace clreg
{
/** For a job that holds at least so many fields on the grid. Throws an InputError if that is too large. */
Workload
FieldWorkload(const ImageView & grid, double coreSecondsPerVoxel, int fields);

/** The algebra of the displacement fields on one grid, each a buffer in the form of VectorFieldMath.h. */
class FieldGrid
{
public:
  /** The view's pixels are not read. `firstIndex` is ITK's. */
  FieldGrid(const Executor & on, const ImageView & grid, int dimension, const Index & firstIndex = {});

  /** Zeros for none. */
  Buffer
  Load(const std::optional<ImageView> & field) const;

  void
  Store(const Buffer & field, const OutputView & output) const;

  /** `second` may be empty. */
  Buffer
  Mix(const AffineMap & ofFirst, const Buffer & first, double ofSecond, const Buffer & second, bool clearsRim = false)
    const;

  /** Through the first and then the second, each scaled. Beyond the grid the second is 0, unless it extends. */
  Buffer
  Compose(double ofFirst, const Buffer & first, double ofSecond, const Buffer & second, bool extends) const;

  /** Edge voxels repeat outwards. */
  Buffer
  Smooth(const Buffer & field, const AxisTaps & taps) const;

  struct Lengths
  {
    double longest;
    double norm; ///< Of all the vectors as one.
  };

  Lengths
  LengthsUnder(const AffineMap & map, const Buffer & field) const;

  /** Refines `inverse` in place. */
  InversionErrors
  Invert(const Buffer & field, const InversionSettings & settings, const Buffer & inverse) const;

  const Executor & executor;
  const Extent     size;
  const AffineMap  indexToWorld;
  const AffineMap  toWorld = indexToWorld.WithoutOffset();

  /** Stock ITK's measure of a move: each of the world's components over the spacing of the same number. */
  const AffineMap toSpacings = AffineMap::Scaling(toWorld.Scales()).Inverse() * toWorld;

private:
  Buffer
  Allocate() const
  {
    return executor.Allocate<Quad>(CountOf(size));
  }

  FieldRim m_Rim;
};

inline AffineMap
UniformScaling(double factor)
{
  return AffineMap::Scaling({ factor, factor, factor });
}
} // namespace clreg
