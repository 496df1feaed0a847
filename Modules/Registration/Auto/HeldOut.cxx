#include "Auto/HeldOut.h"

#include "Auto/Tuning.h"
#include "Compute/Voxels.h"
#include "ProbeProgram.h"
#include "Registration/HeldOutBlocks.h"

namespace clreg
{
namespace
{
Extent
BlocksOf(const Pair & pair)
{
  const double side =
    std::pow(pair.MostSharedRoom() / pair.fixed.room / Tuned.choices.blocks, 1.0 / pair.dimension) * pair.fixed.breadth;
  const Index voxels = IndexOf(pair.fixed.At(JudgingShrink(pair)).image.size);
  Index       blocks{};
  for (int axis = 0; axis < 3; ++axis)
  {
    // More would be mostly empty, where a mask or a small moving image lets little count.
    const std::int64_t most = std::min<std::int64_t>((voxels[axis] + 1) / 2, pair.dimension == 2 ? 128 : 32);
    blocks[axis] = std::clamp<std::int64_t>(std::llround(pair.fixed.lengths[axis] / side), 1, most);
  }
  return ExtentOf(blocks);
}

void
MaskBlocks(Pair & pair, int shrink, Extent blocks, bool keepsHeldOut)
{
  ImageLevel & level = pair.fixed.levels.at(shrink);
  level.mask = MaskOfBlocks(pair.executor, level.image.size, level.mask, blocks, keepsHeldOut);
}

// The first is of all blocks, and then each is left out in turn. The floor keeps noise from counting near 0 and 1.
std::vector<double>
LogOddsOf(const std::vector<Overlay::EdgeSums> & blocks)
{
  const auto logOdds = [](const Overlay::EdgeSums & sums)
  {
    const double alignment = std::clamp(AlignmentOf(sums), 0.0, 1.0);
    return std::log((alignment + Tuned.choices.slight) / (1 - alignment + Tuned.choices.slight / 10));
  };
  Overlay::EdgeSums total{};
  for (const Overlay::EdgeSums & block : blocks)
  {
    std::transform(total.begin(), total.end(), block.begin(), total.begin(), std::plus());
  }
  std::vector<double> values{ logOdds(total) };
  for (Overlay::EdgeSums rest : blocks)
  {
    const bool isEmpty = rest[SumOfWeights] == 0;
    std::transform(total.begin(), total.end(), rest.begin(), rest.begin(), std::minus());
    values.push_back(isEmpty ? values.front() : logOdds(rest));
  }
  return values;
}
} // namespace

Buffer
MaskOfBlocks(const Executor & executor, Extent size, const Buffer & mask, Extent blocks, bool keepsHeldOut)
{
  Buffer kept = executor.Allocate(CountOf(size));
  ForEachVoxel<MaskBlocksAt>(executor, { ProbeProgram, "MaskBlocks" }, size, blocks, keepsHeldOut ? 1 : 0, mask, kept);
  return kept;
}

// The error is the jackknife's, over blocks, since the voxels of one block are far from independent.
Gain::Gain(const HeldOutScore & score, const HeldOutScore & other)
  : ofInformation(std::log((score.information + Tuned.choices.slight) / (other.information + Tuned.choices.slight)))
{
  std::vector<double> gains(score.edges.front().size() + 1);
  for (std::size_t level = 0; level < score.edges.size(); ++level)
  {
    const std::vector<double> own = LogOddsOf(score.edges[level]);
    const std::vector<double> others = LogOddsOf(other.edges[level]);
    for (std::size_t n = 0; n < gains.size(); ++n)
    {
      gains[n] += (own[n] - others[n]) / static_cast<double>(score.edges.size());
    }
  }
  ofEdges = gains.front();
  error = std::sqrt(std::accumulate(gains.begin(), gains.end(), 0.0,
                                    [this](double sum, double gain) { return sum + std::pow(gain - ofEdges, 2); }));
}

double
Gain::Whole() const
{
  return Tuned.choices.edgeShare * ofEdges + (1 - Tuned.choices.edgeShare) * ofInformation;
}

HeldOut::HeldOut(const Pair & pair)
  : training(pair)
  , m_Pair(pair)
  , m_Testing(pair)
  , m_Blocks(BlocksOf(pair))
{
  training.guides = std::make_shared<Guides>();
  for (int shrink = FineJudgingShrink(pair); shrink <= pair.coarsestShrink; shrink *= 2)
  {
    MaskBlocks(training, shrink, m_Blocks, false);
  }
  MaskBlocks(m_Testing, FineJudgingShrink(pair), m_Blocks, true);
}

HeldOutScore
HeldOut::ScoreOf(const PackedChain & chain) const
{
  HeldOutScore score{ {}, m_Testing.SimilarityUnder(chain, FineJudgingShrink(m_Pair)).mutual };
  for (int shrink = FineJudgingShrink(m_Pair); shrink <= JudgingShrink(m_Pair); shrink *= 2)
  {
    score.edges.push_back(Overlay(m_Pair, chain, shrink).SumEdgesOfHeldOut(m_Blocks));
  }
  return score;
}
} // namespace clreg
