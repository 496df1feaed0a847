#include "Metric/ShiftScores.h"

#include "ShiftScoresProgram.h"
#include "Voxel.h"

#include <Eigen/Dense>

namespace clreg
{
namespace
{
EdgeCell
EdgeCellOf(const Eigen::Matrix3f & t, int entries)
{
  EdgeCell cell{ { t(0, 0) - t(1, 1), 2 * t(0, 1), (2 * t(2, 2) - t(0, 0) - t(1, 1)) / std::sqrt(3.0F), 2 * t(1, 2),
                   2 * t(2, 0) },
                 0,
                 0 };
  cell.square = std::inner_product(cell.tensor, cell.tensor + entries, cell.tensor, 0.0F);
  return cell;
}

constexpr int ShiftLanes = 16;

template <int VEntries>
CLREG_VECTORIZED void
ScoreLanes(const EdgeCell * first, const EdgeCell * end, const float * moving, Offset plane, int count, float * scores)
{
  float sums[ShiftLanes] = {};
  float variances[ShiftLanes] = {};
  for (; first != end; ++first)
  {
    const EdgeCell cell = *first;
    _Pragma("GCC unroll 1") for (int n = 0; n < ShiftLanes; ++n)
    {
      MatchCell(&cell, moving + n, plane, VEntries, sums + n, variances + n);
    }
  }
  for (std::ptrdiff_t n = 0; n < count; ++n)
  {
    scores[2 * n] = sums[n];
    scores[2 * n + 1] = variances[n];
  }
}

std::vector<float>
SumsUnderShifts(const Executor &              executor,
                const ShiftRule &             rule,
                const std::vector<int> &      starts,
                const std::vector<EdgeCell> & cells,
                const std::vector<float> &    planes)
{
  const auto groups = static_cast<int>(starts.size() - 1);
  const auto shifts = static_cast<int>(CountOf(rule.shifts));
  const auto count = std::size_t{ 2 } * groups * shifts;
  if (executor.OnDevice())
  {
    const Buffer sums = executor.Allocate(count);
    executor.Launch({ ShiftScoresProgram, "ScoreShifts" },
                    OverItems(shifts, groups).EachReading(sizeof(EdgeCell) * cells.size() / groups), rule, groups,
                    executor.Upload(starts), executor.Upload(cells), executor.Upload(planes), sums);
    return executor.Download(sums, count);
  }
  std::vector<float> sums(count);
  const int          rows = rule.shifts.y * rule.shifts.z;
  const auto         scoreRow = [&](std::ptrdiff_t n)
  {
    const std::ptrdiff_t row = n % rows;
    for (int x = 0; x < rule.shifts.x; x += ShiftLanes)
    {
      (rule.entries == CLREG_TENSOR_ENTRIES
         ? ScoreLanes<CLREG_TENSOR_ENTRIES>
         : ScoreLanes<CLREG_TENSOR_ENTRIES_IN_A_PLANE>)(cells.data() + starts[n / rows],
                                                        cells.data() + starts[n / rows + 1],
                                                        &planes[(row / rule.shifts.y * rule.size.y +
                                                                 row % rule.shifts.y) *
                                                                  rule.size.x +
                                                                x],
                                                        CountOf(rule.size), std::min(ShiftLanes, rule.shifts.x - x),
                                                        &sums[2 * (n * rule.shifts.x + x)]);
    }
  };
  executor.ParallelFor(std::ptrdiff_t{ groups } * rows, 8, OneByOne(scoreRow));
  return sums;
}
} // namespace

ShiftScores::ShiftScores(const PooledEdges & moving, const Index & first, Extent counts)
  : m_Moving(moving)
  , m_First(first)
  , m_Counts(counts)
{
}

void
ShiftScores::AddGroup(const PooledEdges & fixed, const std::vector<std::size_t> & cells, const AffineMap & map)
{
  const AffineMap toCells = m_Moving.cellToWorld.Inverse() * map;
  const AffineMap rotation = (toCells * fixed.cellToWorld).Orientation();
  Eigen::Matrix3f turn;
  for (int entry = 0; entry < 9; ++entry)
  {
    turn(entry / 3, entry % 3) = static_cast<float>(rotation.rows[entry / 3][entry % 3]);
  }
  for (const std::size_t cell : cells)
  {
    const Vector at = toCells(fixed.CentreOf(cell));
    Index        place{};
    bool         meets = true;
    for (int axis = 0; axis < 3; ++axis)
    {
      place[axis] = static_cast<std::int64_t>(std::floor(at[axis] + 0.51)) + m_First[axis];
      meets = meets && place[axis] < AlongAxis(m_Moving.size, axis) && place[axis] > -AlongAxis(m_Counts, axis);
    }
    if (meets)
    {
      m_Places.push_back(place);
      m_Cells.push_back(EdgeCellOf(turn * Eigen::Matrix3f(fixed.tensors[cell].data()) * turn.transpose(),
                                   m_Moving.size.z > 1 ? CLREG_TENSOR_ENTRIES : CLREG_TENSOR_ENTRIES_IN_A_PLANE));
    }
  }
  m_Starts.push_back(static_cast<int>(m_Cells.size()));
}

std::vector<float>
ShiftScores::Scores(const Executor & executor) const
{
  // The moving planes are padded with zeros as far as any cell reaches.
  Index low{};
  Index high = IndexOf(m_Moving.size);
  for (const Index & place : m_Places)
  {
    for (int axis = 0; axis < 3; ++axis)
    {
      low[axis] = std::min(low[axis], place[axis]);
      high[axis] = std::max(high[axis], place[axis] + AlongAxis(m_Counts, axis));
    }
  }
  const ShiftRule rule{ ExtentOf({ high[0] - low[0], high[1] - low[1], high[2] - low[2] }), m_Counts,
                        m_Moving.size.z > 1 ? CLREG_TENSOR_ENTRIES : CLREG_TENSOR_ENTRIES_IN_A_PLANE };
  const auto      offsetOf = [&](const Index & at)
  { return static_cast<int>(((at[2] - low[2]) * rule.size.y + at[1] - low[1]) * rule.size.x + at[0] - low[0]); };
  const std::ptrdiff_t plane = CountOf(rule.size);
  std::vector<float>   planes((rule.entries + 1) * plane + ShiftLanes);
  for (int n = 0; n < static_cast<int>(m_Moving.tensors.size()); ++n)
  {
    const EdgeCell cell = EdgeCellOf(Eigen::Matrix3f(m_Moving.tensors[n].data()), rule.entries);
    const int      row = n / m_Moving.size.x;
    const int      offset = offsetOf({ n % m_Moving.size.x, row % m_Moving.size.y, row / m_Moving.size.y });
    planes[offset] = cell.square;
    for (int entry = 0; entry < rule.entries; ++entry)
    {
      planes[offset + (entry + 1) * plane] = cell.tensor[entry];
    }
  }
  std::vector<EdgeCell> cells = m_Cells;
  for (std::size_t n = 0; n < cells.size(); ++n)
  {
    cells[n].offset = offsetOf(m_Places[n]);
  }
  const auto               shifts = static_cast<std::size_t>(CountOf(m_Counts));
  std::vector<float>       scores((m_Starts.size() - 1) * shifts);
  const std::vector<float> sums =
    cells.empty() ? std::vector<float>(2 * scores.size()) : SumsUnderShifts(executor, rule, m_Starts, cells, planes);
  // A sliver of overlap has too few cells for its own variance to be trusted.
  for (std::size_t first = 0; first < scores.size(); first += shifts)
  {
    float most = 1e-30F;
    for (std::size_t n = first; n < first + shifts; ++n)
    {
      most = std::max(most, sums[2 * n + 1]);
    }
    for (std::size_t n = first; n < first + shifts; ++n)
    {
      scores[n] = sums[2 * n] / std::sqrt(sums[2 * n + 1] + most / 10);
    }
  }
  return scores;
}
} // namespace clreg
