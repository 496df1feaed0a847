#include "Models/SplineModel.h"

#include "Optimizers/Adam.h"
#include "Terms/Terms.h"
#include "Transform/MapGrid.h"

namespace clreg
{
namespace
{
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

Workspace
WorkspaceFor(const Executor & executor, const std::vector<LinkGrid> & grids)
{
  std::size_t voxels = 0;
  std::size_t fieldFloats = 0;
  for (const LinkGrid & grid : grids)
  {
    voxels = std::max<std::size_t>(voxels, CountOf(grid.voxels));
    fieldFloats = std::max<std::size_t>(fieldFloats, 3 * CountOf(Field::PaddedSize(grid.voxels)));
    fieldFloats = std::max(fieldFloats, SplineTranspose::ScratchFloats(executor, grid.axes));
  }
  return { executor.Allocate(fieldFloats), executor.Allocate(fieldFloats), executor.Allocate(voxels),
           executor.Allocate(3 * voxels),  executor.Allocate(voxels),      executor.Allocate(3 * voxels) };
}

class LevelFit
{
public:
  LevelFit(
    const Pair & pair, const Level & level, const LinkGrid & grid, Workspace workspace, const PackedChain & chain)
    : m_Pair(pair)
    , m_Level(level)
    , m_Grid(grid)
    , m_Chain(chain)
    , m_Fixed(pair.fixed.At(level.shrink))
    , m_Moving(pair.moving.At(level.shrink))
    , m_Work(std::move(workspace))
    , m_Field(m_Fixed.image, m_Work.field)
    , m_Transpose(pair.executor, grid.axes)
  {
    MapGrid(pair.executor, Compile<float>(chain, m_Field.paddedToWorld, m_Moving.image.indexToWorld.Inverse()),
            m_Field.layout.padded, m_Field.positions);
  }

  // Returns the control points of the next link.
  Buffer
  FitLink(const std::vector<Term> & planned, const Optimizer & optimizer)
  {
    const Executor & executor = m_Pair.executor;
    SelectCovered(executor, m_Fixed, m_Field, m_Moving, m_Work.selected);
    const CompiledChain<float> link =
      LinkFrom(m_Fixed.image.indexToWorld, executor.Zeros(4 * CountOf(m_Grid.points.padded)));
    const LinkState       state{ m_Pair,          m_Chain,           m_Field,       m_Grid, link.controlPoints,
                           m_Work.selected, m_Work.statistics, m_Work.scratch };
    std::vector<LinkTerm> terms(planned.size());
    std::transform(planned.begin(), planned.end(), terms.begin(),
                   [&](const Term & term) { return KindOf(term).forLink(term, state); });

    const LinkGradient::Warp warp{ m_Work.warped, m_Work.gradients, m_Work.scratch,
                                   static_cast<int>(CountOf(m_Grid.voxels)) };
    const Buffer             moments = executor.Zeros(8 * CountOf(m_Grid.points.free));
    ControlPointStep         step = m_Grid.Step();
    for (int n = 0; n < m_Level.iterations; ++n)
    {
      WarpThroughLink(executor, m_Field, link, m_Work.selected, m_Moving.image, warp.warped, warp.gradients);
      LinkGradient gradient(executor, m_Transpose, warp, m_Pair.monitor.WantsMetric());
      for (const LinkTerm & addTo : terms)
      {
        addTo(gradient);
      }
      const double slowing = std::min(1.0, 2.0 * (m_Level.iterations - n) / m_Level.iterations);
      step.adam = AdamStepAt(optimizer, n, m_Level.step * m_Level.shrink * m_Pair.finestSpacing * slowing);
      StepControlPoints(executor, gradient.ByControlPoint(), step, moments, link.controlPoints);
      m_Pair.monitor.EndIteration(TransformKind::BSpline, m_Level.shrink, MetricOf(planned), warp.voxels,
                                  [&] { return gradient.Value(); });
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

  const Pair &        m_Pair;
  const Level &       m_Level;
  const LinkGrid &    m_Grid;
  const PackedChain & m_Chain;
  const ImageLevel &  m_Fixed;
  const ImageLevel &  m_Moving;
  Workspace           m_Work;
  Field               m_Field;
  SplineTranspose     m_Transpose;
};
} // namespace

void
FitSplines(const Pair & pair, const Stage & stage, PackedChain & chain)
{
  std::vector<LinkGrid> grids;
  std::size_t           added = 0;
  for (const Level & level : stage.levels)
  {
    added +=
      level.links *
      CountOf(grids.emplace_back(pair.fixed.At(level.shrink).image, pair.dimension, level.gridSpacing).layout.size);
  }
  int             next = MakeRoom(pair.executor, chain, added);
  const Workspace workspace = WorkspaceFor(pair.executor, grids);

  constexpr std::size_t pointBytes = 4 * sizeof(float);
  for (std::size_t n = 0; n < grids.size(); ++n)
  {
    const Level & level = stage.levels[n];
    LevelFit      fit(pair, level, grids[n], workspace, chain);
    for (int link = 0; link < level.links; ++link)
    {
      const Buffer controlPoints = fit.FitLink(TermsOn(stage, level), stage.optimizer);
      SplineLayout layout = grids[n].layout;
      layout.firstControlPoint = next;
      pair.executor.Copy(chain.controlPoints, next * pointBytes, controlPoints, CountOf(layout.size) * pointBytes);
      chain.steps.insert(chain.steps.begin(), layout);
      next += static_cast<int>(CountOf(layout.size));
      if (link + 1 < level.links)
      {
        fit.Absorb(controlPoints);
      }
    }
    pair.monitor.EndLevel(stage.model, level.shrink);
  }
}
} // namespace clreg
