#include "Metric/GradientFields.h"

#include "Compute/Voxels.h"
#include "GradientFieldsProgram.h"

#include <numeric>

namespace clreg
{
namespace
{
Volume
WithLeftOutMarked(const Executor & executor, const GradientFields::Image & image)
{
  Volume marked = image.values;
  if (image.mask)
  {
    marked.values = executor.Allocate(CountOf(marked.size));
    ForEachVoxel<MarkLeftOutAt>(executor, { GradientFieldsProgram, "MarkLeftOut" }, marked.size, image.values.values,
                                image.mask, marked.values);
  }
  return marked;
}

// Waits for the device.
GradientRule
GradientRuleOf(const Executor & executor, const Volume & image)
{
  constexpr int    samples = 8192;
  constexpr double leastStep = 1e-4; // Between neighbours. It keeps rounding errors from counting as edges.
  const Vector     spacings = image.indexToWorld.Scales();
  const Extent     size = image.size;
  GradientRule     rule{ size, {}, 0, std::min({ size.x, size.y, size.z }) > 2 ? 1.0F / 3 : 0.5F };
  std::transform(spacings.begin(), spacings.end(), rule.perSpacing, [](double one) { return 1 / one; });
  const Lattice     lattice = LatticeOver({}, { size.x - 1.0, size.y - 1.0, size.z - 1.0 }, samples);
  const VoxelTotals totals =
    SumOverVoxels<GradientLengthAt>(executor, { GradientFieldsProgram, "SumGradientLengths" },
                                    { static_cast<int>(CountOf(lattice.cells)), 1, 1 }, rule, lattice, image.values);
  rule.floorSquare =
    static_cast<float>(std::pow(totals.first / std::max(totals.second, 1.0) + leastStep / spacings[0], 2));
  return rule;
}

using MatchSumsOfBlock = std::array<float, CLREG_MATCH_SUMS>;

template <int VSlices>
CLREG_VECTORIZED MatchSumsOfBlock
MatchBlock(const GradientRule    rule,
           const PointMap<float> map,
           const float *         samples,
           const float *         normals,
           std::ptrdiff_t        plane,
           int                   count,
           const float *         moving)
{
  const NormalMap turn = NormalMapOf(&map, &rule);
  float           lanes[CLREG_MATCH_SUMS * BlockSize] = {};
  for (int first = 0; first < count; first += BlockSize)
  {
    const int used = std::min(BlockSize, count - first);
    CLREG_SIMD
    for (int n = 0; n < used; ++n)
    {
      MatchNormals(&rule, VSlices, &map, &turn, samples + first + n, normals + first + n, plane, moving, lanes + n,
                   BlockSize);
    }
  }
  MatchSumsOfBlock sums{};
  for (std::ptrdiff_t entry = 0; entry < CLREG_MATCH_SUMS; ++entry)
  {
    sums[entry] = std::accumulate(lanes + entry * BlockSize, lanes + (entry + 1) * BlockSize, 0.0F);
  }
  return sums;
}
} // namespace

GradientFields::GradientFields(const Executor &  executor,
                               Samples           samples,
                               const Image &     fixed,
                               const AffineMap & indexToFrame,
                               const Image &     moving,
                               double            share,
                               int               mapCount)
  : SampledMetric(executor, std::move(samples), WithLeftOutMarked(executor, moving), {}, mapCount)
  , m_Rule(GradientRuleOf(executor, m_Moving))
  , m_Scale(static_cast<float>(1 / (share * m_Samples.count * (1 - m_Rule.chance))))
  , m_Normals(executor.Allocate(std::size_t{ 3 } * m_Samples.count))
  , m_Scores(executor.Allocate(2 * m_MapCount * Blocks()))
{
  const Volume marked = WithLeftOutMarked(executor, fixed);
  ForEachVoxel<DrawNormalAt>(executor, { GradientFieldsProgram, "DrawNormals" }, { m_Samples.count, 1, 1 },
                             GradientRuleOf(executor, marked), m_Samples.lattice,
                             ToPointMap<float>(indexToFrame.Inverse().Transposed()), marked.values, m_Normals);
}

void
GradientFields::Evaluate(const Buffer & maps)
{
  if (m_Executor.OnDevice())
  {
    m_Executor.Launch({ GradientFieldsProgram, "SumMatches" }, OverGroups(Blocks(), static_cast<int>(m_MapCount)),
                      m_Rule, m_Samples.planes, m_Normals, m_Samples.count, m_Moving.values, maps, m_Scale, m_Partials,
                      m_Scores);
    return;
  }
  const auto sumBlock = [&](std::ptrdiff_t block)
  {
    const auto             first = static_cast<int>(block % Blocks()) * CLREG_SAMPLES_PER_BLOCK;
    const MatchSumsOfBlock sums =
      (m_Moving.size.z > 1 ? MatchBlock<3> : MatchBlock<1>)(m_Rule, HostData<PointMap<float>>(maps)[block / Blocks()],
                                                            HostData(m_Samples.planes) + first,
                                                            HostData(m_Normals) + first, m_Samples.count,
                                                            std::min(CLREG_SAMPLES_PER_BLOCK, m_Samples.count - first),
                                                            HostData(m_Moving.values));
    std::transform(sums.begin(), sums.begin() + 12, HostData(m_Partials) + 12 * block,
                   [this](float sum) { return m_Scale * sum; });
    std::copy(sums.begin() + 12, sums.end(), HostData(m_Scores) + 2 * block);
  };
  m_Executor.ParallelFor(m_MapCount * Blocks(), 2, OneByOne(sumBlock));
}

std::vector<SampledFit>
GradientFields::Fits() const
{
  const std::vector<float> scores = m_Executor.Download(m_Scores, 2 * m_MapCount * Blocks());
  std::vector<SampledFit>  fits(m_MapCount);
  for (std::size_t block = 0; block < scores.size() / 2; ++block)
  {
    fits[block / Blocks()].value += m_Scale * scores[2 * block];
    fits[block / Blocks()].samples += scores[2 * block + 1];
  }
  return fits;
}
} // namespace clreg
