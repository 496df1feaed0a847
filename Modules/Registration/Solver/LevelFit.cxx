#include "Solver/LevelFit.h"

#include "Solver/LevelObserver.h"

#include <algorithm>
#include <deque>

namespace clreg
{
namespace
{
constexpr double SlowingShareOfLink = 0.55; // Of its iterations.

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

  /** Leaves the state's gradient with these terms alone. */
  CostValues
  Differentiate(const CompiledChain<float> & link, Wanted wanted) const
  {
    const Pair &   pair = m_State.pair;
    LinkGradient & gradient = m_State.gradient;
    WarpThroughLink(pair.executor, m_State.field, link, m_State.fixed, pair.moving.At(m_State.shrink).image,
                    gradient.warp.warped, gradient.warp.gradients);
    gradient.Clear();
    return DifferentiateTerms(m_Terms, wanted);
  }

private:
  LinkState              m_State;
  std::vector<BoundTerm> m_Terms;
};
} // namespace

Workspace::Workspace(const Executor & executor, const std::vector<std::vector<Slab>> & levels)
{
  std::size_t voxels = 0;
  std::size_t fieldFloats = 0;
  for (const std::vector<Slab> & slabs : levels)
  {
    for (const Slab & slab : slabs)
    {
      voxels = std::max<std::size_t>(voxels, CountOf(slab.grid.voxels));
      fieldFloats = std::max<std::size_t>(fieldFloats, 3 * CountOf(Field::PaddedSize(slab.grid.voxels)));
      fieldFloats = std::max(fieldFloats, SplineTranspose::ScratchFloats(executor, slab.grid.axes));
    }
  }
  field = executor.Allocate(fieldFloats);
  scratch = executor.Allocate(fieldFloats);
  selected = executor.Allocate(voxels);
  warped = executor.Allocate(voxels);
  gradients = SplineTranspose::AllocateGradients(executor, voxels);
}

LevelFit::LevelFit(
  const Pair & pair, const Level & level, const Slab & slab, Workspace workspace, PackedChain & chain, Place place)
  : m_Pair(pair)
  , m_Level(level)
  , m_Slab(slab)
  , m_Chain(chain)
  , m_Place(place)
  , m_Work(std::move(workspace))
  , m_Field(slab.voxels, m_Work.field, pair.moving.At(level.shrink).image.indexToWorld, LinearPartOf(chain))
  , m_Transpose(pair.executor, slab.grid.axes)
  , m_Stepper(pair.executor, slab.grid.points)
{
  m_Field.firstVoxel = slab.firstSlice * slab.voxels.size.x * slab.voxels.size.y;
  FillField(pair.executor, m_Field, chain, place.isSmooth, m_Work.scratch);
}

class LevelFit::LinkObjective final : public Objective
{
public:
  LinkObjective(LevelFit & fit, const Optimizer & optimizer, const std::vector<Term> & terms, const Field * reverse)
    : link(fit.LinkFrom(fit.m_Slab.voxels.indexToWorld,
                        fit.m_Pair.executor.Zeros(4 * CountOf(fit.m_Slab.grid.points.padded))))
    , m_Fit(fit)
    , m_Optimizer(optimizer)
    , m_Gradient(fit.m_Pair.executor,
                 fit.m_Transpose,
                 { fit.m_Work.warped, fit.m_Work.gradients, fit.m_Work.scratch,
                   static_cast<int>(CountOf(fit.m_Slab.grid.voxels)) })
    , m_Groups(ByImages(fit.m_Pair, terms))
    , m_Projection(
        fit.m_Pair.executor, fit.m_Pair.guides->rigidRegions, fit.m_Slab.grid, fit.m_Chain, fit.m_Place.isFine)
    , m_Step(fit.m_Slab.grid.Step(fit.m_Pair.guides->axis))
  {
    for (const TermGroup & group : m_Groups)
    {
      const Buffer selected =
        m_Comparisons.empty() ? fit.m_Work.selected : fit.m_Pair.executor.Allocate(m_Gradient.warp.voxels);
      m_Comparisons.emplace_back(group.terms,
                                 LinkState{ group.pair, fit.m_Chain, fit.m_Field, fit.m_Slab.grid, link.controlPoints,
                                            m_Gradient, selected, fit.m_Level.shrink, reverse });
    }
  }

  // The first pair comes last, so that the others' sum can be added to its own.
  CostValues
  Differentiate(Wanted wanted) override
  {
    const Executor & executor = m_Fit.m_Pair.executor;
    const auto       floats = static_cast<int>(4 * CountOf(m_Step.grid.free));
    const Buffer     others = m_Groups.size() > 1 ? executor.Zeros(floats) : Buffer();
    double           costOfOthers = 0;
    for (auto other = m_Comparisons.begin() + 1; other != m_Comparisons.end(); ++other)
    {
      costOfOthers += other->Differentiate(link, wanted == Wanted::Cost ? wanted : Wanted::Nothing).cost;
      AddWeighted(executor, others, 1, m_Gradient.ByControlPoint(), 1, floats);
    }
    const CostValues own = m_Comparisons.front().Differentiate(link, wanted);
    if (others)
    {
      AddWeighted(executor, m_Gradient.ByControlPoint(), 1, others, 1, floats);
    }
    return { own.similarity, own.cost + costOfOthers };
  }

  bool
  Step(int iteration) override
  {
    m_Step.adam = AdamStepAt(m_Optimizer, m_Fit.m_Steps++,
                             StepLengthAt(m_Fit.m_Level, iteration, m_Fit.m_Pair.finestSpacing, SlowingShareOfLink));
    m_Fit.m_Stepper.Step(m_Gradient.ForStep(), m_Gradient.deferred, m_Step, link.controlPoints);
    m_Projection.Apply(m_Step, link.controlPoints);
    return true;
  }

  CompiledChain<float> link;

private:
  LevelFit &             m_Fit;
  const Optimizer &      m_Optimizer;
  LinkGradient           m_Gradient;
  std::vector<TermGroup> m_Groups;
  RigidProjection        m_Projection;
  ControlPointStep       m_Step;
  std::deque<Comparison> m_Comparisons;
};

void
LevelFit::AddLink(const Stage & stage, const std::vector<Term> & terms, const LevelFit * reverse, bool isLast)
{
  const Buffer controlPoints = [&]
  {
    LinkObjective objective(*this, stage.optimizer, terms, reverse != nullptr ? &reverse->m_Field : nullptr);
    Descend(objective, m_Level.iterations,
            LevelObserver(m_Pair.monitor, stage, m_Level, static_cast<double>(CountOf(m_Slab.grid.voxels)), isLast));
    return objective.link.controlPoints;
  }();
  SplineLayout layout = m_Slab.whole;
  layout.firstControlPoint = m_Place.firstControlPoint;
  m_Slab.Keep(m_Pair.executor, controlPoints, m_Chain.controlPoints, layout.firstControlPoint);
  m_Chain.steps.insert(m_Chain.steps.begin(), layout);
  m_Place.firstControlPoint += static_cast<int>(CountOf(layout.size));
  if (!isLast)
  {
    ComposeLink(m_Pair.executor, m_Field, LinkFrom(m_Field.paddedToWorld, controlPoints), m_Work.scratch);
    std::swap(m_Field.positions, m_Work.scratch);
  }
}

CompiledChain<float>
LevelFit::LinkFrom(const AffineMap & indexToWorld, const Buffer & controlPoints) const
{
  CompiledChain<float> link =
    Compile<float>({ { m_Slab.grid.layout }, controlPoints }, indexToWorld, indexToWorld.Inverse());
  link.isAligned = true; // By construction, whatever rounding left off the diagonal.
  return link;
}
} // namespace clreg
