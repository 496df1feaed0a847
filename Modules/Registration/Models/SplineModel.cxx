#include "Models/SplineModel.h"

#include "Optimizers/Adam.h"
#include "Terms/Terms.h"
#include "Transform/MapGrid.h"
#include "clregErrors.h"

#include <algorithm>
#include <deque>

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

/** The terms on one pair of images, while a link is fitted. They refer to its state, so it must not move. */
class Comparison
{
public:
  Comparison(const std::vector<Term> & terms, LinkState state)
    : m_State(std::move(state))
  {
    const Pair & pair = m_State.pair;
    SelectCovered(pair.executor, pair.fixed.At(m_State.shrink), m_State.field, pair.moving.At(m_State.shrink),
                  m_State.fixed);
    for (const Term & term : terms)
    {
      m_Terms.push_back(KindOf(term).forLink(term, m_State));
    }
  }

  static Buffer
  StatisticsFor(const TermGroup & group, std::size_t voxels)
  {
    const auto needsThem = [](const Term & term) { return KindOf(term).metric == Metric::LocalCorrelation; };
    return std::any_of(group.terms.begin(), group.terms.end(), needsThem) ? group.pair.executor.Allocate(3 * voxels)
                                                                          : Buffer();
  }

  LinkGradient
  GradientAt(const CompiledChain<float> & link,
             const SplineTranspose &      transpose,
             const LinkGradient::Warp &   warp,
             bool                         keepsValue) const
  {
    const Pair & pair = m_State.pair;
    WarpThroughLink(pair.executor, m_State.field, link, m_State.fixed, pair.moving.At(m_State.shrink).image,
                    warp.warped, warp.gradients);
    LinkGradient gradient(pair.executor, transpose, warp, keepsValue);
    for (const LinkTerm & addTo : m_Terms)
    {
      addTo(gradient);
    }
    return gradient;
  }

private:
  LinkState             m_State;
  std::vector<LinkTerm> m_Terms;
};

class LevelFit
{
public:
  LevelFit(const Pair &     pair,
           const Level &    level,
           const LinkGrid & grid,
           Workspace        workspace,
           PackedChain &    chain,
           bool             isFine)
    : m_Pair(pair)
    , m_IsFine(isFine)
    , m_Level(level)
    , m_Grid(grid)
    , m_Chain(chain)
    , m_Fixed(pair.fixed.At(level.shrink))
    , m_Moving(pair.moving.At(level.shrink))
    , m_Work(std::move(workspace))
    , m_Field(m_Fixed.image, m_Work.field, m_Moving.image.indexToWorld, LinearPartOf(chain))
    , m_Transpose(pair.executor, grid.axes)
    , m_Next(MakeRoom(pair.executor, chain, level.links * CountOf(grid.layout.size)))
  {
    MapGrid(pair.executor, Compile<float>(chain, m_Field.paddedToWorld, m_Moving.image.indexToWorld.Inverse()),
            m_Field.layout.padded, m_Field.positions);
  }

  // Puts one more link at the front of the chain and, if anything will read it, into the field.
  void
  AddLink(const std::vector<Term> & terms, const Optimizer & optimizer, const LevelFit * reverse, bool isLast)
  {
    constexpr std::size_t pointBytes = 4 * sizeof(float);
    const Buffer          controlPoints = FitLink(terms, optimizer, reverse != nullptr ? &reverse->m_Field : nullptr);
    SplineLayout          layout = m_Grid.layout;
    layout.firstControlPoint = m_Next;
    m_Pair.executor.Copy(m_Chain.controlPoints, m_Next * pointBytes, controlPoints, CountOf(layout.size) * pointBytes);
    m_Chain.steps.insert(m_Chain.steps.begin(), layout);
    m_Next += static_cast<int>(CountOf(layout.size));
    if (!isLast)
    {
      ComposeLink(m_Pair.executor, m_Field, LinkFrom(m_Field.paddedToWorld, controlPoints), m_Work.scratch);
      std::swap(m_Field.positions, m_Work.scratch);
    }
  }

private:
  Buffer
  FitLink(const std::vector<Term> & planned, const Optimizer & optimizer, const Field * reverse)
  {
    const Executor &           executor = m_Pair.executor;
    const CompiledChain<float> link =
      LinkFrom(m_Fixed.image.indexToWorld, executor.Zeros(4 * CountOf(m_Grid.points.padded)));
    const LinkGradient::Warp     warp{ m_Work.warped, m_Work.gradients, m_Work.scratch,
                                   static_cast<int>(CountOf(m_Grid.voxels)) };
    const std::vector<TermGroup> groups = ByImages(m_Pair, planned);
    std::deque<Comparison>       comparisons;
    for (const TermGroup & group : groups)
    {
      const bool isFirst = comparisons.empty();
      comparisons.emplace_back(group.terms,
                               LinkState{ group.pair, m_Chain, m_Field, m_Grid, link.controlPoints,
                                          isFirst ? m_Work.selected : executor.Allocate(warp.voxels),
                                          isFirst ? m_Work.statistics : Comparison::StatisticsFor(group, warp.voxels),
                                          m_Work.scratch, m_Level.shrink, reverse });
    }
    const RigidProjection projection(executor, m_Pair.guides->rigidRegions, m_Grid, m_Chain, m_IsFine);
    const Buffer          moments = executor.Zeros(8 * CountOf(m_Grid.points.free));
    const auto            floats = static_cast<int>(4 * CountOf(m_Grid.points.free));
    ControlPointStep      step = m_Grid.Step(m_Pair.guides->axis);
    for (int n = 0; n < m_Level.iterations; ++n)
    {
      // The first pair comes last, since the monitor may ask for its value.
      const Buffer others = groups.size() > 1 ? executor.Zeros(floats) : Buffer();
      for (auto other = comparisons.begin() + 1; other != comparisons.end(); ++other)
      {
        AddWeighted(executor, others, 1, other->GradientAt(link, m_Transpose, warp, false).ByControlPoint(), 1, floats);
      }
      LinkGradient gradient = comparisons.front().GradientAt(link, m_Transpose, warp, m_Pair.monitor.WantsMetric());
      if (others)
      {
        AddWeighted(executor, gradient.ByControlPoint(), 1, others, 1, floats);
      }
      const double slowing = std::min(1.0, 2.0 * (m_Level.iterations - n) / m_Level.iterations);
      step.adam = AdamStepAt(optimizer, n, m_Level.step * m_Level.shrink * m_Pair.finestSpacing * slowing);
      StepControlPoints(executor, gradient.ByControlPoint(), step, moments, link.controlPoints);
      projection.Apply(step, link.controlPoints);
      m_Pair.monitor.EndIteration(TransformKind::BSpline, m_Level.shrink, MetricOf(planned), warp.voxels,
                                  [&] { return gradient.Value(); });
    }
    return link.controlPoints;
  }

  CompiledChain<float>
  LinkFrom(const AffineMap & indexToWorld, const Buffer & controlPoints) const
  {
    CompiledChain<float> link =
      Compile<float>({ { m_Grid.layout }, controlPoints }, indexToWorld, indexToWorld.Inverse());
    link.isAligned = true; // By construction, whatever rounding left off the diagonal.
    return link;
  }

  const Pair &       m_Pair;
  bool               m_IsFine;
  const Level &      m_Level;
  const LinkGrid &   m_Grid;
  PackedChain &      m_Chain;
  const ImageLevel & m_Fixed;
  const ImageLevel & m_Moving;
  Workspace          m_Work;
  Field              m_Field;
  SplineTranspose    m_Transpose;
  int                m_Next; // The chain's first unused control point.
};
} // namespace

void
FitSplines(const Pair & pair, const Stage & stage, PackedChain & chain)
{
  const Pair            swapped = pair.Swapped();
  const double          scale = swapped.finestSpacing / pair.finestSpacing;
  std::vector<LinkGrid> grids;
  std::vector<LinkGrid> reverseGrids;
  for (const Level & level : stage.levels)
  {
    if (IsSymmetric(stage, level))
    {
      if (chain.controlPoints || reverseGrids.size() < grids.size())
      {
        throw InputError(stage.name + ": consistency cannot follow a deformation that was fitted without it");
      }
      reverseGrids.emplace_back(swapped.fixed.At(level.shrink).image, pair.dimension,
                                AffineMap::Scaling({ scale, scale, scale })(level.gridSpacing));
    }
    grids.emplace_back(pair.fixed.At(level.shrink).image, pair.dimension, level.gridSpacing);
  }
  const Workspace workspace = WorkspaceFor(pair.executor, grids);
  const Workspace reverseWorkspace = reverseGrids.empty() ? Workspace() : WorkspaceFor(pair.executor, reverseGrids);

  PackedChain reverseChain{ { LinearPartOf(chain).Inverse() }, {} };
  for (std::size_t n = 0; n < grids.size(); ++n)
  {
    const Level &             level = stage.levels[n];
    const std::vector<Term>   terms = TermsOn(stage, level);
    LevelFit                  fit(pair, level, grids[n], workspace, chain, n + 2 >= grids.size());
    std::unique_ptr<LevelFit> reverse;
    if (n < reverseGrids.size())
    {
      reverse = std::make_unique<LevelFit>(swapped, level, reverseGrids[n], reverseWorkspace, reverseChain, false);
    }
    for (int link = 0; link < level.links; ++link)
    {
      if (reverse)
      {
        const Monitor::Aside aside(pair.monitor);
        reverse->AddLink(Reversed(terms), stage.optimizer, &fit, false);
      }
      fit.AddLink(terms, stage.optimizer, reverse.get(), !reverse && link + 1 == level.links);
    }
    pair.monitor.EndLevel(stage.model, level.shrink);
  }
}

void
AddIdleLink(const Pair & pair, PackedChain & chain)
{
  constexpr double  widest = std::numeric_limits<double>::max();
  SplineLayout      layout = LinkGrid(pair.fixed.At(1).image, pair.dimension, { widest, widest, widest }).layout;
  const std::size_t floats = 4 * CountOf(layout.size);
  layout.firstControlPoint = MakeRoom(pair.executor, chain, CountOf(layout.size));
  pair.executor.Copy(chain.controlPoints, 4 * sizeof(float) * layout.firstControlPoint, pair.executor.Zeros(floats),
                     floats * sizeof(float));
  chain.steps.insert(chain.steps.begin(), layout);
}
} // namespace clreg
