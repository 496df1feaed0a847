#pragma once

#include "Compute/Executor.h"
#include "SeriesMath.h"
#include "clregTemplate.h"

#include <Eigen/Dense>

namespace clreg
{
/** The strongest edges of a blurred reference, and how they respond to a small move. */
class EdgeSamples
{
public:
  /** `blur` is a Gaussian's sigma, in millimetres. */
  EdgeSamples(const Executor & host, const FloatImage & reference, double blur, TransformKind model);

  /** The move of the reference, in the samples' frame, that best explains the residuals behind these sums. */
  AffineMap
  MoveFor(const float * sums) const;

  std::vector<EdgeSample> samples;      ///< Their values have a mean of 0 and a deviation of 1.
  AffineMap               frameToWorld; ///< In the frame, they lie about 1 from the origin.
  double                  blur;
  double                  mean = 0;
  double                  deviation = 0;

private:
  TransformKind                 m_Model;
  Eigen::Matrix<double, 12, 12> m_Solver;
};

/** In voxels. */
Vector
SigmasFor(double blur, const AffineMap & indexToWorld);

/** The voxels at each end of an axis whose blurred values cannot be trusted. */
Extent
MarginsOf(Extent size);

/** Coarsest first. */
std::vector<double>
BlursFor(const FloatImage & reference);
} // namespace clreg
