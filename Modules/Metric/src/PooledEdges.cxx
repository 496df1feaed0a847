#include "Metric/PooledEdges.h"

#include "Voxel.h"

#include <Eigen/Dense>

namespace clreg
{
namespace
{
// By central differences, along each of the image's axes that has them. 0 beside a voxel that does not count.
std::vector<Eigen::Vector3f>
GradientsOf(const Executor & executor, const Volume & image, const Buffer & mask, std::vector<float> & counts)
{
  const Extent             size = image.size;
  const std::vector<float> values = executor.Download(image.values, CountOf(size));
  const std::vector<float> heeded = mask ? executor.Download(mask, values.size()) : std::vector(values.size(), 1.0F);
  const Vector             spacings = image.indexToWorld.Scales();
  std::vector<Eigen::Vector3f> gradients(values.size(), Eigen::Vector3f::Zero());
  counts = heeded;
  for (int axis = 0; axis < 3; ++axis)
  {
    const int  stride = StrideAlong(size, axis);
    const int  length = AlongAxis(size, axis);
    const auto perSpacing = static_cast<float>(1 / spacings[axis]);
    for (int first = 0; length > 2 && first < static_cast<int>(values.size()); first += stride * length)
    {
      std::fill_n(&counts[first], stride, 0.0F);
      std::fill_n(&counts[first + stride * (length - 1)], stride, 0.0F);
      for (int n = first + stride; n < first + stride * (length - 1); ++n)
      {
        gradients[n][axis] = (values[n + stride] - values[n - stride]) * perSpacing;
        counts[n] *= heeded[n + stride] * heeded[n - stride];
      }
    }
  }
  return gradients;
}

// Spreads each voxel over the two nearest cells along an axis.
template <typename T>
std::vector<T>
PooledAlong(const std::vector<T> & values, Extent & size, int axis, int cells, double cellsPerVoxel, const T & zero)
{
  const int      stride = StrideAlong(size, axis);
  const int      length = AlongAxis(size, axis);
  std::vector<T> pooled(values.size() / length * cells, zero);
  for (int line = 0; line < static_cast<int>(values.size()) / stride; ++line)
  {
    const double place = line % length * cellsPerVoxel;
    const int    lower = static_cast<int>(place);
    const auto   share = static_cast<float>(place - lower);
    const int    first = (line / length * cells + lower) * stride;
    const int    next = lower + 1 < cells ? first + stride : first;
    for (int n = 0; n < stride; ++n)
    {
      pooled[first + n] += (1 - share) * values[line * stride + n];
      pooled[next + n] += share * values[line * stride + n];
    }
  }
  (axis == 0 ? size.x : axis == 1 ? size.y : size.z) = cells;
  return pooled;
}
} // namespace

PooledEdges::PooledEdges(const Executor & executor, const Volume & image, const Buffer & mask, double spacing)
  : size(image.size)
  , cellToWorld(AffineMap::Translation(image.indexToWorld({})) * image.indexToWorld.Orientation() *
                AffineMap::Scaling({ spacing, spacing, spacing }))
{
  std::vector<float>                 counts;
  const std::vector<Eigen::Vector3f> gradients = GradientsOf(executor, image, mask, counts);
  const float                        counted = std::max(std::accumulate(counts.begin(), counts.end(), 0.0F), 1.0F);
  float                              floor = 1e-9F;
  for (std::size_t n = 0; n < counts.size(); ++n)
  {
    floor += counts[n] * gradients[n].norm() / counted;
  }
  std::vector<Eigen::Matrix3f> sums(counts.size());
  Eigen::Matrix3f              mean = Eigen::Matrix3f::Zero();
  for (std::size_t n = 0; n < counts.size(); ++n)
  {
    sums[n] = counts[n] / (gradients[n].squaredNorm() + floor * floor) * gradients[n] * gradients[n].transpose();
    mean += sums[n];
  }
  for (std::size_t n = 0; n < counts.size(); ++n)
  {
    sums[n] -= counts[n] / counted * mean;
  }
  for (int axis = 0; axis < 3; ++axis)
  {
    const double cellsPerVoxel = image.indexToWorld.Scales()[axis] / spacing;
    const int    cells = static_cast<int>(std::lround((AlongAxis(size, axis) - 1) * cellsPerVoxel)) + 1;
    sums = PooledAlong<Eigen::Matrix3f>(sums, size, axis, cells, cellsPerVoxel, Eigen::Matrix3f::Zero());
  }
  for (const Eigen::Matrix3f & sum : sums)
  {
    std::copy_n(sum.data(), sum.size(), tensors.emplace_back().begin());
  }
}

Vector
PooledEdges::CentreOf(std::size_t cell) const
{
  const auto n = static_cast<int>(cell);
  const int  row = n / size.x;
  const int  slice = row / size.y;
  return cellToWorld({ 1.0 * (n % size.x), 1.0 * (row % size.y), 1.0 * slice });
}
} // namespace clreg
