#include "Models/LevelFit.h"

#include <algorithm>
#include <deque>

namespace clreg
{
namespace
{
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
  gradients = executor.Allocate(3 * voxels);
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

void
LevelFit::AddLink(const std::vector<Term> & terms, const Optimizer & optimizer, const LevelFit * reverse, bool isLast)
{
  const Buffer controlPoints = FitLink(terms, optimizer, reverse != nullptr ? &reverse->m_Field : nullptr);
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

Buffer
LevelFit::FitLink(const std::vector<Term> & planned, const Optimizer & optimizer, const Field * reverse)
{
  const Executor &         executor = m_Pair.executor;
  const LinkGrid &         grid = m_Slab.grid;
  CompiledChain<float>     link = LinkFrom(m_Slab.voxels.indexToWorld, executor.Zeros(4 * CountOf(grid.points.padded)));
  const LinkGradient::Warp warp{ m_Work.warped, m_Work.gradients, m_Work.scratch,
                                 static_cast<int>(CountOf(grid.voxels)) };
  const std::vector<TermGroup> groups = ByImages(m_Pair, planned);
  std::deque<Comparison>       comparisons;
  for (const TermGroup & group : groups)
  {
    comparisons.emplace_back(group.terms,
                             LinkState{ group.pair, m_Chain, m_Field, grid, link.controlPoints,
                                        comparisons.empty() ? m_Work.selected : executor.Allocate(warp.voxels),
                                        m_Work.scratch, m_Level.shrink, reverse });
  }
  const RigidProjection projection(executor, m_Pair.guides->rigidRegions, grid, m_Chain, m_Place.isFine);
  const auto            floats = static_cast<int>(4 * CountOf(grid.points.free));
  ControlPointStep      step = grid.Step(m_Pair.guides->axis);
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
    m_Stepper.Step(gradient.ByControlPoint(), gradient.leftToStep, step, link.controlPoints);
    projection.Apply(step, link.controlPoints);
    m_Pair.monitor.EndIteration(TransformKind::BSpline, m_Level.shrink, MetricOf(planned), warp.voxels,
                                [&] { return gradient.Value(); });
  }
  return link.controlPoints;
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
