#include "Diagnostics/Warnings.h"

#include "Compute/Text.h"
#include "Transform/MapGrid.h"

#include <Eigen/Dense>
#include <algorithm>

namespace clreg
{
namespace
{
constexpr int    ProbesAcross = 24;
constexpr double LeastOverlap = 0.3;
constexpr double LeastAlignment = 0.12;
constexpr double LargestScale = 1.5;
constexpr double LargestVolumeChange = 8;

// Any two outlines can be laid roughly along each other, so a weak alignment counts only if it peaks.
constexpr double WeakAlignment = 0.45;
constexpr double LeastSharpness = 0.3;

Eigen::VectorXd
StretchesOf(const AffineMap & map, int dimension)
{
  Eigen::Matrix3d matrix = Eigen::Matrix3d::Identity();
  for (int entry = 0; entry < dimension * dimension; ++entry)
  {
    matrix(entry / dimension, entry % dimension) = map.rows[entry / dimension][entry % dimension];
  }
  return Eigen::JacobiSVD<Eigen::Matrix3d>(matrix).singularValues();
}
} // namespace

std::array<double, 2>
VolumeChangeUnder(const Pair & pair, const PackedChain & chain, const AffineMap & linearPart)
{
  const ImageLevel & level = pair.fixed.At(1);
  const Index        voxels = IndexOf(level.image.size);
  const Vector       lengths = (level.image.indexToWorld.Inverse() * pair.fixed.boxToWorld).Scales();
  Index              size{};
  Vector             steps{};
  for (int axis = 0; axis < 3; ++axis)
  {
    size[axis] = voxels[axis] > 1 ? ProbesAcross : 1;
    steps[axis] = voxels[axis] > 1 ? lengths[axis] / (ProbesAcross - 1) : 1;
  }
  const AffineMap probeToWorld = AffineMap::Translation(pair.fixed.boxToWorld({})) *
                                 level.image.indexToWorld.WithoutOffset() * AffineMap::Scaling(steps);
  const std::ptrdiff_t count = CountOf(ExtentOf(size));
  const Buffer         mapped = pair.executor.Allocate(3 * count);
  MapGrid(pair.executor, Compile<float>(chain, probeToWorld, (linearPart * probeToWorld).Inverse()), ExtentOf(size),
          mapped);
  const std::vector<float> field = pair.executor.Download(mapped, 3 * count);

  std::vector<double> changes(count);
  for (std::ptrdiff_t n = 0; n < count; ++n)
  {
    AffineMap      derivatives;
    std::ptrdiff_t step = 1;
    for (int axis = 0; axis < 3; step *= size[axis++])
    {
      const std::ptrdiff_t first = n / step % size[axis] > 0 ? n - step : n;
      for (int row = 0; row < 3 && size[axis] > 1; ++row)
      {
        derivatives.rows[row][axis] = field[row * count + first + step] - field[row * count + first];
      }
    }
    changes[n] = derivatives.Determinant();
  }
  const auto ranked = [&changes](std::ptrdiff_t rank)
  {
    std::nth_element(changes.begin(), changes.begin() + rank, changes.end());
    return changes[rank];
  };
  return { ranked(count / 100), ranked(count - 1 - count / 100) };
}

void
AddWarnings(RegistrationReport & report, const AffineMap & linearPart, int dimension)
{
  std::vector<std::string> & warnings = report.warnings;
  if (report.overlap < LeastOverlap)
  {
    warnings.push_back("low overlap: only " + std::to_string(std::lround(100 * report.overlap)) +
                       "% of the smaller image lies in the other");
  }
  if (report.edgeAlignment < LeastAlignment ||
      (report.edgeAlignment < WeakAlignment && report.edgeSharpness < LeastSharpness))
  {
    warnings.push_back("the images look unrelated or misaligned: their edges agree to " +
                       Figure(report.edgeAlignment, 2) + ", where chance gives 0 and a copy 1" +
                       (report.edgeAlignment < LeastAlignment ? "" : ", and nearly as well when shifted"));
  }
  if (report.similarityAfter < LeastKeptSimilarity * report.similarityBefore)
  {
    warnings.push_back("the similarity got worse: mutual information fell from " + Figure(report.similarityBefore, 2) +
                       " to " + Figure(report.similarityAfter, 2));
  }
  const Eigen::VectorXd stretches = StretchesOf(linearPart, dimension);
  if (stretches.maxCoeff() > LargestScale || stretches.minCoeff() < 1 / LargestScale)
  {
    warnings.push_back("implausible scale: lengths change by factors from " + Figure(stretches.minCoeff(), 2) + " to " +
                       Figure(stretches.maxCoeff(), 2));
  }
  if (report.volumeChange[0] < 1 / LargestVolumeChange || report.volumeChange[1] > LargestVolumeChange)
  {
    warnings.push_back("implausible volume change: the deformation's factors range from " +
                       Figure(report.volumeChange[0], 2) + " to " + Figure(report.volumeChange[1], 2));
  }
}
} // namespace clreg
