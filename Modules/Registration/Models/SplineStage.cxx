#include "Models/SplineStage.h"

#include "Metric/DenseInformation.h"
#include "Metric/GlobalMoments.h"
#include "Metric/LocalCorrelation.h"
#include "Metric/SelfSimilarity.h"
#include "Models/Field.h"
#include "Models/LinkGrid.h"
#include "Optimizers/Optimizers.h"
#include "Transform/MapGrid.h"
#include "Transform/SplineTranspose.h"

namespace clreg
{
namespace
{
// A link has as few as six iterations, so its momentum must fade sooner than Adam's usual 0.9.
constexpr AdamSettings Adam{ 0.6, 0.99, 1e-12 };

// Sized for the finest level, and shared by all.
struct Workspace
{
  Buffer field;
  Buffer scratch; // As large as the field, with which it swaps.
  Buffer selected;
  Buffer statistics;
  Buffer warped;
  Buffer gradients;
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

  // Returns the control points of the next link.
  Buffer
  FitLink()
  {
    const Executor & executor = m_Pair.executor;
    SelectCovered(executor, m_Fixed, m_Field, m_Moving, m_Work.selected);
    const std::unique_ptr<VoxelMetric> metric = NewMetric();
    const ControlPointMoments          moments{ executor.Zeros(4 * CountOf(m_Grid.step.free)),
                                       executor.Zeros(4 * CountOf(m_Grid.step.free)) };
    CompiledChain<float> link = LinkFrom(m_Fixed.image.indexToWorld, executor.Zeros(4 * CountOf(m_Grid.layout.size)));
    Buffer               moved = executor.Zeros(4 * CountOf(m_Grid.layout.size));
    ControlPointStep     step = m_Grid.step;
    for (int n = 0; n < m_Round.iterations; ++n)
    {
      WarpThroughLink(executor, m_Field, link, m_Work.selected, m_Moving.image, m_Work.warped, m_Work.gradients);
      metric->Differentiate(m_Work.warped, m_Pair.monitor.WantsMetric());
      const double slowing = std::min(1.0, 2.0 * (m_Round.iterations - n) / m_Round.iterations);
      step.adam = Adam.StepAt(n, m_Round.stepInVoxels * m_Round.shrink * m_Pair.schedule.finestSpacing * slowing);
      StepControlPoints(executor, m_Transpose.Apply(m_Work.warped, m_Work.gradients, m_Work.scratch), step,
                        link.controlPoints, moments, moved);
      std::swap(link.controlPoints, moved);
      m_Pair.monitor.EndIteration(TransformKind::BSpline, m_Round.shrink, m_Round.metric, CostOf(m_Round, m_Pair.fixed),
                                  [&] { return metric->Value(); });
    }
    return link.controlPoints;
  }

  void
  Absorb(const Buffer & controlPoints)
  {
    ComposeLink(m_Pair.executor, m_Field, LinkFrom(m_Field.paddedToWorld, controlPoints), m_Work.scratch);
    std::swap(m_Field.positions, m_Work.scratch);
  }

private:
  CompiledChain<float>
  LinkFrom(const AffineMap & indexToWorld, const Buffer & controlPoints) const
  {
    CompiledChain<float> link =
      Compile<float>({ { m_Grid.layout }, controlPoints }, indexToWorld, indexToWorld.Inverse());
    link.isAligned = true; // By construction, whatever rounding left off the diagonal.
    return link;
  }

  std::unique_ptr<VoxelMetric>
  NewMetric() const
  {
    const Executor & executor = m_Pair.executor;
    const Extent     size = m_Fixed.image.size;
    switch (m_Round.metric)
    {
      case Metric::LocalCorrelation:
        return std::make_unique<LocalCorrelation>(executor, m_Work.selected, size, m_Round.correlation,
                                                  m_Work.statistics, m_Work.scratch);
      case Metric::MutualInformation:
        return std::make_unique<DenseInformation>(executor, m_Work.selected, size, m_Round.bins);
      case Metric::SelfSimilarity:
        return std::make_unique<SelfSimilarity>(executor, m_Work.selected, size);
      default:
        return std::make_unique<GlobalMoments>(executor, m_Work.selected, static_cast<int>(CountOf(size)),
                                               m_Pair.RuleFor(m_Round.metric));
    }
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

Workspace
WorkspaceFor(const Pair & pair, const std::vector<SplineRound> & rounds, const std::vector<LinkGrid> & grids)
{
  const Executor & executor = pair.executor;
  std::size_t      voxels = 0;
  std::size_t      fieldFloats = 0;
  for (std::size_t n = 0; n < rounds.size(); ++n)
  {
    const Extent size = pair.fixed.At(rounds[n].shrink).image.size;
    voxels = std::max<std::size_t>(voxels, CountOf(size));
    fieldFloats = std::max<std::size_t>(fieldFloats, 3 * CountOf(Field::PaddedSize(size)));
    fieldFloats = std::max(fieldFloats, SplineTranspose::ScratchFloats(executor, grids[n].axes));
  }
  return { executor.Allocate(fieldFloats), executor.Allocate(fieldFloats), executor.Allocate(voxels),
           executor.Allocate(3 * voxels),  executor.Allocate(voxels),      executor.Allocate(3 * voxels) };
}
} // namespace

void
FitSplines(const Pair & pair, const std::vector<SplineRound> & rounds, int dimension, PackedChain & chain)
{
  std::vector<LinkGrid> grids;
  std::size_t           newControlPoints = 0;
  for (const SplineRound & round : rounds)
  {
    grids.emplace_back(pair.fixed.At(round.shrink).image, dimension, round.knotSpacing, round.smoothness);
    newControlPoints += round.links * CountOf(grids.back().layout.size);
  }
  int             firstControlPoint = MakeRoom(pair.executor, chain, newControlPoints);
  const Workspace workspace = WorkspaceFor(pair, rounds, grids);

  constexpr std::size_t controlPointBytes = 4 * sizeof(float);
  for (std::size_t n = 0; n < grids.size(); ++n)
  {
    const SplineRound & round = rounds[n];
    LevelFit            level(pair, round, grids[n], workspace, chain);
    for (int link = 0; link < round.links; ++link)
    {
      const Buffer controlPoints = level.FitLink();
      SplineLayout layout = grids[n].layout;
      layout.firstControlPoint = firstControlPoint;
      pair.executor.Copy(chain.controlPoints, firstControlPoint * controlPointBytes, controlPoints,
                         CountOf(layout.size) * controlPointBytes);
      chain.steps.insert(chain.steps.begin(), layout);
      firstControlPoint += static_cast<int>(CountOf(layout.size));
      if (link + 1 < round.links)
      {
        level.Absorb(controlPoints);
      }
    }
    pair.monitor.EndStage("bspline 1/" + std::to_string(round.shrink));
  }
}
} // namespace clreg
