#include "SplineStage.h"

#include "Field.h"
#include "LocalCorrelation.h"
#include "MapGrid.h"
#include "Optimizers.h"
#include "SplineTranspose.h"
#include "Statistics.h"

namespace clreg
{
namespace
{
// A link has as few as ten iterations, so its momentum must fade sooner than Adam's usual 0.9.
constexpr AdamSettings Adam{ 0.7, 0.99, 1e-12 };
constexpr double       StepInVoxels = 0.25;
constexpr double       Smoothness = 0.35;
constexpr float        VarianceFloor = 1e-4F;

// Sized for the finest level, and shared by all.
struct Workspace
{
  Buffer field;
  Buffer scratch; // As large as the field, with which it swaps.
  Buffer selected;
  Buffer statistics;
  Buffer warped;
  Buffer slopes;
  Buffer correlations;
};

class LevelFit
{
public:
  LevelFit(
    const Pair & pair, const SplineRound & round, const LinkGrid & grid, Workspace workspace, const PackedChain & chain)
    : m_Pair(pair)
    , m_Round(round)
    , m_Grid(grid)
    , m_Fixed(pair.fixed.At(round.shrink))
    , m_Moving(pair.moving.At(round.shrink))
    , m_Work(std::move(workspace))
    , m_Field(m_Fixed.image, m_Work.field)
    , m_Transpose(pair.executor, grid.axes)
  {
    MapGrid(pair.executor, Compile<float>(chain, m_Field.paddedToWorld, m_Moving.image.indexToWorld.Inverse()),
            m_Field.layout.padded, m_Field.positions);
  }

  // Returns the knots of the next link.
  Buffer
  FitLink()
  {
    const Executor & executor = m_Pair.executor;
    SelectCovered(executor, m_Fixed, m_Field, m_Moving, m_Work.selected);
    const LocalCorrelation metric(executor, m_Work.selected, m_Fixed.image.size, VarianceFloor, m_Work.statistics);
    const KnotMoments      moments{ executor.Zeros(4 * CountOf(m_Grid.step.free)),
                               executor.Zeros(4 * CountOf(m_Grid.step.free)) };
    CompiledChain<float>   link = LinkFrom(m_Fixed.image.indexToWorld, executor.Zeros(4 * CountOf(m_Grid.layout.size)));
    Buffer                 moved = executor.Zeros(4 * CountOf(m_Grid.layout.size));
    KnotStep               step = m_Grid.step;
    for (int n = 0; n < m_Round.iterations; ++n)
    {
      WarpThroughLink(executor, m_Field, link, m_Work.selected, m_Moving.image, m_Work.warped, m_Work.slopes);
      metric.Differentiate(m_Work.warped, m_Work.scratch, m_Work.correlations);
      const double slowing = std::min(1.0, 2.0 * (m_Round.iterations - n) / m_Round.iterations);
      step.adam = Adam.StepAt(n, StepInVoxels * m_Round.shrink * m_Pair.schedule.finestSpacing * slowing);
      StepKnots(executor, m_Transpose.Apply(m_Work.warped, m_Work.slopes, m_Work.scratch), step, link.knots, moments,
                moved);
      std::swap(link.knots, moved);
      m_Pair.monitor.EndIteration("bspline", m_Round.shrink, CostOf(m_Round, m_Pair.fixed),
                                  [this] { return MeanCorrelation(); });
    }
    return link.knots;
  }

  void
  Absorb(const Buffer & knots)
  {
    ComposeLink(m_Pair.executor, m_Field, LinkFrom(m_Field.paddedToWorld, knots), m_Work.scratch);
    std::swap(m_Field.positions, m_Work.scratch);
  }

private:
  CompiledChain<float>
  LinkFrom(const AffineMap & indexToWorld, const Buffer & knots) const
  {
    CompiledChain<float> link = Compile<float>({ { m_Grid.layout }, knots }, indexToWorld, indexToWorld.Inverse());
    link.isAligned = true; // By construction, whatever rounding left off the diagonal.
    return link;
  }

  double
  MeanCorrelation() const
  {
    const Summary summary = Summarize(m_Pair.executor, { m_Work.correlations, m_Fixed.image.size, {} }, m_Fixed.mask);
    return summary.sum / std::max<double>(summary.count, 1);
  }

  const Pair &        m_Pair;
  const SplineRound & m_Round;
  const LinkGrid &    m_Grid;
  const Level &       m_Fixed;
  const Level &       m_Moving;
  Workspace           m_Work;
  Field               m_Field;
  SplineTranspose     m_Transpose;
};
} // namespace

SplineStage::SplineStage(const Pair & pair, int dimension)
  : m_Pair(pair)
{
  for (const SplineRound & round : pair.schedule.splines)
  {
    m_Grids.emplace_back(pair.fixed.At(round.shrink).image, dimension, round.knotSpacing, Smoothness);
  }
}

std::size_t
SplineStage::KnotCount() const
{
  std::size_t count = 0;
  for (std::size_t n = 0; n < m_Grids.size(); ++n)
  {
    count += m_Pair.schedule.splines[n].links * CountOf(m_Grids[n].layout.size);
  }
  return count;
}

void
SplineStage::Fit(PackedChain & chain, int firstKnot) const
{
  if (m_Grids.empty())
  {
    return;
  }
  const Executor &  executor = m_Pair.executor;
  const Extent      finest = m_Pair.fixed.At(1).image.size;
  const std::size_t voxels = CountOf(finest);
  std::size_t       fieldFloats = 3 * CountOf(Field::PaddedSize(finest));
  for (const LinkGrid & grid : m_Grids)
  {
    fieldFloats = std::max(fieldFloats, SplineTranspose::ScratchFloats(executor, grid.axes));
  }
  const Workspace workspace{ executor.Allocate(fieldFloats),
                             executor.Allocate(fieldFloats),
                             executor.Allocate(voxels),
                             executor.Allocate(3 * voxels),
                             executor.Allocate(voxels),
                             executor.Allocate(3 * voxels),
                             m_Pair.monitor.WantsMetric() ? executor.Allocate(voxels) : Buffer() };

  constexpr std::size_t knotBytes = 4 * sizeof(float);
  for (std::size_t n = 0; n < m_Grids.size(); ++n)
  {
    const SplineRound & round = m_Pair.schedule.splines[n];
    LevelFit            level(m_Pair, round, m_Grids[n], workspace, chain);
    for (int link = 0; link < round.links; ++link)
    {
      const Buffer knots = level.FitLink();
      SplineLayout layout = m_Grids[n].layout;
      layout.firstKnot = firstKnot;
      executor.Copy(chain.knots, firstKnot * knotBytes, knots, CountOf(layout.size) * knotBytes);
      chain.steps.insert(chain.steps.begin(), layout);
      firstKnot += static_cast<int>(CountOf(layout.size));
      if (link + 1 < round.links)
      {
        level.Absorb(knots);
      }
    }
    m_Pair.monitor.EndStage("bspline 1/" + std::to_string(round.shrink));
  }
}
} // namespace clreg
