#include "Transform/ControlPointGather.h"

#include "ControlPointGatherProgram.h"

#include <cstring>

namespace clreg
{
namespace
{

constexpr int MostBatchPoints = 256;

// A row of four control points is sixteen floats side by side.
CLREG_VECTORIZED void
SumBatch(const Quad * fractions, const Quad * vectors, int count, Extent controlPoints, int order, Quad * sums)
{
  alignas(64) float weights[3][4][MostBatchPoints];
  for (int controlPoint = 0; controlPoint < 4; ++controlPoint)
  {
    for (int n = 0; n < count; ++n)
    {
      weights[0][controlPoint][n] = WeightOnAxis(order, controlPoints.x, controlPoint, fractions[n].x);
      weights[1][controlPoint][n] = WeightOnAxis(order, controlPoints.y, controlPoint, fractions[n].y);
      weights[2][controlPoint][n] = WeightOnAxis(order, controlPoints.z, controlPoint, fractions[n].z);
    }
  }
  alignas(64) float spread[MostBatchPoints][16];
  for (int n = 0; n < count; ++n)
  {
    for (int controlPoint = 0; controlPoint < 4; ++controlPoint)
    {
      const float weight = weights[0][controlPoint][n];
      const Quad  share{ weight * vectors[n].x, weight * vectors[n].y, weight * vectors[n].z, weight * vectors[n].w };
      std::memcpy(&spread[n][4 * controlPoint], &share, sizeof(share));
    }
  }
  for (std::ptrdiff_t z = 0; z < 4; ++z)
  {
    alignas(64) float rows[4][16] = {};
    for (int n = 0; n < count; ++n)
    {
      CLREG_UNROLL
      for (int y = 0; y < 4; ++y)
      {
        const float weight = weights[1][y][n] * weights[2][z][n];
        CLREG_SIMD
        for (int lane = 0; lane < 16; ++lane)
        {
          rows[y][lane] += weight * spread[n][lane];
        }
      }
    }
    std::memcpy(sums + 16 * z, rows, sizeof(rows));
  }
}
} // namespace

ControlPointGather::ControlPointGather(const Executor &         executor,
                                       const SplineLayout &     layout,
                                       const std::vector<int> & firstPoints,
                                       Buffer                   fractions)
  : m_Layout(layout)
  , m_Fractions(std::move(fractions))
{
  std::vector<int> firstBatches;
  std::vector<int> batchStarts;
  for (std::size_t cell = 0; cell + 1 < firstPoints.size(); ++cell)
  {
    firstBatches.push_back(static_cast<int>(batchStarts.size()));
    for (int first = firstPoints[cell]; first < firstPoints[cell + 1]; first += MostBatchPoints)
    {
      batchStarts.push_back(first);
    }
  }
  m_BatchCount = static_cast<int>(batchStarts.size());
  firstBatches.push_back(m_BatchCount);
  batchStarts.push_back(firstPoints.back());
  m_FirstBatches = executor.Upload(firstBatches);
  m_FirstPoints = executor.Upload(batchStarts);
}

Buffer
ControlPointGather::Apply(const Executor & executor, const Buffer & vectors) const
{
  const Extent controlPoints = m_Layout.size;
  const int    order = m_Layout.order;
  const auto   controlPointCount = static_cast<int>(CountOf(controlPoints));
  const Buffer sums = executor.Allocate<Quad>(std::size_t{ BatchControlPoints } * m_BatchCount);
  Buffer       totals = executor.Allocate<Quad>(controlPointCount);
  if (executor.OnDevice())
  {
    executor.Launch({ ControlPointGatherProgram, "SumBatches" },
                    OverItems(BatchControlPoints * std::max(m_BatchCount, 1)), m_Fractions, vectors, m_FirstPoints,
                    m_BatchCount, controlPoints, order, sums);
    executor.Launch({ ControlPointGatherProgram, "GatherControlPoints" }, OverItems(controlPointCount), sums,
                    m_FirstBatches, controlPoints, order, totals);
    return totals;
  }
  const int * firsts = HostData<int>(m_FirstPoints);
  const auto  sumBatch = [&](std::ptrdiff_t batch)
  {
    SumBatch(HostData<Quad>(m_Fractions) + firsts[batch], HostData<Quad>(vectors) + firsts[batch],
             firsts[batch + 1] - firsts[batch], controlPoints, order,
             HostData<Quad>(sums) + batch * BatchControlPoints);
  };
  const auto gather = [&](std::ptrdiff_t controlPoint)
  {
    const auto n = static_cast<int>(controlPoint);
    HostData<Quad>(totals)[n] = GatherControlPoint(
      HostData<Quad>(sums), HostData<int>(m_FirstBatches), CellsOf(controlPoints, order),
      { n % controlPoints.x, n / controlPoints.x % controlPoints.y, n / controlPoints.x / controlPoints.y });
  };
  executor.ParallelFor(m_BatchCount, 8, OneByOne(sumBatch));
  executor.ParallelFor(controlPointCount, 64, OneByOne(gather));
  return totals;
}
} // namespace clreg
