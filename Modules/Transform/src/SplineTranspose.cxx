#include "Transform/SplineTranspose.h"

#include "SplineTransposeProgram.h"

#include <algorithm>

namespace clreg
{
namespace
{
using Taps = SplineTranspose::Taps;

std::vector<Taps>
TapsOf(GridAxis axis)
{
  std::vector<Taps> taps(axis.controlPoints);
  for (int controlPoint = 0; controlPoint < axis.controlPoints; ++controlPoint)
  {
    taps[controlPoint].first = FirstVoxelUnder(axis, controlPoint);
    for (int voxel = taps[controlPoint].first; voxel <= LastVoxelUnder(axis, controlPoint); ++voxel)
    {
      taps[controlPoint].weights.push_back(VoxelWeight(axis, voxel, controlPoint));
    }
  }
  return taps;
}

// Sums one slice's weighted vectors over the rows under a control point, into three rows.
CLREG_VECTORIZED void
GatherRows(const Taps &   taps,
           const float *  weights,
           const float *  gradients,
           std::ptrdiff_t plane,
           std::ptrdiff_t width,
           float *        sums)
{
  std::fill_n(sums, 3 * width, 0.0F);
  std::ptrdiff_t row = taps.first * width;
  for (const float tap : taps.weights)
  {
    CLREG_SIMD
    for (std::ptrdiff_t x = 0; x < width; ++x)
    {
      const float weight = tap * weights[row + x];
      sums[x] += weight * gradients[row + x];
      sums[x + width] += weight * gradients[row + x + plane];
      sums[x + 2 * width] += weight * gradients[row + x + 2 * plane];
    }
    row += width;
  }
}

CLREG_VECTORIZED void
GatherSlices(const Taps & taps, const float * first, std::ptrdiff_t stride, std::ptrdiff_t count, float * sums)
{
  std::fill_n(sums, count, 0.0F);
  const float * slice = first + taps.first * stride;
  for (const float tap : taps.weights)
  {
    CLREG_SIMD
    for (std::ptrdiff_t n = 0; n < count; ++n)
    {
      sums[n] += tap * slice[n];
    }
    slice += stride;
  }
}

CLREG_VECTORIZED void
GatherColumns(
  const std::vector<Taps> & alongX, const float * rows, std::ptrdiff_t width, float * vectors, float * controlPoints)
{
  CLREG_SIMD
  for (std::ptrdiff_t x = 0; x < width; ++x)
  {
    vectors[4 * x] = rows[x];
    vectors[4 * x + 1] = rows[x + width];
    vectors[4 * x + 2] = rows[x + 2 * width];
    vectors[4 * x + 3] = 0;
  }
  for (const Taps & taps : alongX)
  {
    std::array<float, 4> sum{};
    const float *        vector = vectors + std::ptrdiff_t{ 4 } * taps.first;
    for (const float tap : taps.weights)
    {
#pragma omp simd
      for (int axis = 0; axis < 4; ++axis)
      {
        sum[axis] += tap * vector[axis];
      }
      vector += 4;
    }
    controlPoints = std::copy(sum.begin(), sum.end(), controlPoints);
  }
}
} // namespace

SplineTranspose::SplineTranspose(const Executor & executor, const std::array<GridAxis, 3> & axes)
  : m_Executor(executor)
  , m_Axes(axes)
  , m_Gradient(executor.Allocate(4 * CountOf({ axes[0].controlPoints, axes[1].controlPoints, axes[2].controlPoints })))
{
  if (!executor.OnDevice())
  {
    m_Taps = { TapsOf(axes[0]), TapsOf(axes[1]), TapsOf(axes[2]) };
  }
}

std::size_t
SplineTranspose::ScratchFloats(const Executor & executor, const std::array<GridAxis, 3> & axes)
{
  const auto [x, y, z] = axes;
  return executor.OnDevice() ? 4 * CountOf({ x.voxels, y.voxels, z.controlPoints })
                             : 3 * CountOf({ x.voxels, y.controlPoints, z.voxels });
}

const Buffer &
SplineTranspose::Apply(const Buffer & weights, const Buffer & gradients, const Buffer & scratch) const
{
  if (!m_Executor.OnDevice())
  {
    ApplyOnHost(HostData(weights), HostData(gradients), HostData(scratch));
    return m_Gradient;
  }
  const Remainder left = BeginOnDevice(weights, gradients, scratch);
  m_Executor.Launch({ SplineTransposeProgram, "GatherInPlanes" },
                    OverGroups(DivideUp(left.rule.y.controlPoints, left.rule.rows), m_Axes[2].controlPoints), left.rule,
                    left.planes, m_Gradient);
  return m_Gradient;
}

SplineTranspose::Remainder
SplineTranspose::BeginOnDevice(const Buffer & weights, const Buffer & gradients, const Buffer & scratch) const
{
  constexpr int groupItems = 256;
  const auto [x, y, z] = m_Axes;
  const int slice = x.voxels * y.voxels;
  const int run = m_Executor.RunLength({ x.voxels, y.voxels, z.controlPoints }, 16, 4);
  m_Executor.Launch({ SplineTransposeProgram, "GatherAlongZ" },
                    OverItems(slice, DivideUp(z.controlPoints, run))
                      .EachReading(std::size_t{ 4 } * (run + 3) * DivideUp(z.voxels, z.controlPoints)),
                    weights, gradients, slice, z, run, scratch);
  return { { x, y, std::max(groupItems / std::max(x.voxels, x.controlPoints), 1) }, scratch, m_Gradient };
}

// Along y first: the rows under a control point are still in the cache for the next.
void
SplineTranspose::ApplyOnHost(const float * weights, const float * gradients, float * scratch) const
{
  const Extent         voxels{ m_Axes[0].voxels, m_Axes[1].voxels, m_Axes[2].voxels };
  const Extent         controlPoints{ m_Axes[0].controlPoints, m_Axes[1].controlPoints, m_Axes[2].controlPoints };
  const std::ptrdiff_t width = voxels.x;
  const auto           alongY = [&](std::ptrdiff_t line)
  {
    const std::ptrdiff_t slice = line / controlPoints.y * voxels.y * width;
    GatherRows(m_Taps[1][line % controlPoints.y], weights + slice, gradients + slice, CountOf(voxels), width,
               scratch + 3 * width * line);
  };
  const auto alongZAndX = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    std::vector<float> rows(3 * width);
    std::vector<float> vectors(4 * width);
    for (std::ptrdiff_t line = begin; line < end; ++line)
    {
      GatherSlices(m_Taps[2][line / controlPoints.y], scratch + 3 * width * (line % controlPoints.y),
                   3 * width * controlPoints.y, 3 * width, rows.data());
      GatherColumns(m_Taps[0], rows.data(), width, vectors.data(), HostData(m_Gradient) + 4 * line * controlPoints.x);
    }
  };
  m_Executor.ParallelForRows({ voxels.x, controlPoints.y, voxels.z }, OneByOne(alongY));
  m_Executor.ParallelForRows({ voxels.x, controlPoints.y, controlPoints.z }, alongZAndX);
}
} // namespace clreg
