#pragma once

#include "Compute/Executor.h"
#include "clregBiasField.h"

// Scalar B-splines of any order whose domain is an image's box of voxel centres.
namespace clreg
{
/** Every `stride`th voxel, centred in the image. */
struct SampledAxis
{
  int length = 1; ///< Of the image.
  int stride = 1;

  int
  Count() const
  {
    return DivideUp(length, stride);
  }
  int
  VoxelOf(int sample) const
  {
    return (length - 1) % stride / 2 + sample * stride;
  }
};
using SampledAxes = std::array<SampledAxis, 3>;

/** A linear map between images that is a banded matrix along each axis. */
class SeparableMap
{
public:
  struct Entry
  {
    int    output;
    int    input;
    double weight;
  };

  /** An output's entries have inputs that follow each other. */
  SeparableMap(const Executor &                          executor,
               Extent                                    inputSize,
               Extent                                    outputSize,
               const std::array<std::vector<Entry>, 3> & entries);

  Buffer
  operator()(const Executor & executor, Buffer input) const;

private:
  Extent                m_InputSize;
  Extent                m_OutputSize;
  std::array<Buffer, 3> m_Rows;
  std::array<Buffer, 3> m_Weights;
};

enum class SplineMapKind
{
  Values,      ///< From the control points to the samples.
  Numerators,  ///< From weighted values at the samples to the sums of a fit (Lee, Wolberg and Shin 1997),
  Denominators ///< and from the weights alone.
};

SeparableMap
SplineMap(const Executor & executor, SplineMapKind kind, const SampledAxes & axes, const BiasLattice & lattice);

/** The same spline, with twice the spans. */
BiasLattice
Refined(const Executor & executor, const BiasLattice & lattice);
} // namespace clreg
