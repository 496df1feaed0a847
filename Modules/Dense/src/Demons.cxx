#include "clregDemons.h"

#include "Compute/Voxels.h"
#include "DemonsMath.h"
#include "DemonsProgram.h"
#include "FieldGrid.h"
#include "Intensity/Pointwise.h"
#include "Iterate.h"
#include "Metric/GridMetric.h"

#include <numeric>

namespace clreg
{
namespace
{
constexpr double LeastDenominator = 1e-9;

// All but Thirion's warp into the moving image's own type, whose highest value marks what lies outside.
DemonsWarp
WarpOf(const DemonsSetup & setup)
{
  const AffineMap toWorld = setup.moving.BufferToWorld();
  const bool      truncates = setup.kind != DemonsKind::Thirion && IsInteger(setup.moving.type);
  const auto      highest = [](auto pixel) { return static_cast<double>(std::numeric_limits<decltype(pixel)>::max()); };
  return { ToPointMap<float>(toWorld.Inverse() * setup.fixed.BufferToWorld()),
           { ExtentOf(setup.moving.region.size), {}, {}, HalfStepsOn(toWorld) },
           truncates ? 1 : 0,
           truncates ? static_cast<float>(VisitPixelType(setup.moving.type, highest)) : CLREG_UNSEEN };
}

class Demons
{
public:
  Demons(const Executor & executor, const DemonsSetup & setup)
    : m_Setup(setup)
    , m_Grid(executor, setup.fixed, setup.dimension)
    , m_Fixed(ToFloat(executor, setup.fixed).values)
    , m_Moving(ToFloat(executor, setup.moving).values)
    , m_Field(m_Grid.Load(setup.initial))
    , m_Warp(WarpOf(setup))
  {
    m_Progress.readField = [this](const OutputView & field) { m_Grid.Store(m_Field, field); };
  }

  const DemonsProgress &
  Progress() const
  {
    return m_Progress;
  }

  void
  Take(const DemonsStep & step)
  {
    const bool smoothsFirst = m_Setup.kind == DemonsKind::Thirion;
    m_Field = m_Grid.Smooth(m_Field, smoothsFirst ? step.fieldTaps : AxisTaps());
    const Buffer update = m_Grid.Smooth(Update(step), step.updateTaps);
    m_Field = m_Setup.kind == DemonsKind::Diffeomorphic ? m_Grid.Compose(1, Exponential(update, step), 1, m_Field, true)
                                                        : m_Grid.Mix({}, m_Field, 1, update);
    m_Field = m_Grid.Smooth(m_Field, smoothsFirst ? AxisTaps() : step.fieldTaps);
    ++m_Progress.iterations;
  }

private:
  DemonsForce
  ForceOf(const DemonsStep & step) const
  {
    const bool   isThirion = m_Setup.kind == DemonsKind::Thirion;
    const Vector spacing = m_Grid.toWorld.Scales();
    const double meanSquare =
      std::inner_product(spacing.begin(), spacing.begin() + m_Setup.dimension, spacing.begin(), 0.0) /
      m_Setup.dimension;
    const double longest = isThirion ? 0.5 : step.longestMove;
    const auto   perSpacing = [](const AffineMap & grid) { return AffineMap::Scaling(grid.Scales()).Inverse(); };
    const auto   directionOf = [&](const AffineMap & grid) { return grid.WithoutOffset() * perSpacing(grid); };

    // The others take the moving image's gradient along its own axes for one along the fixed image's.
    const AffineMap & moving = m_Setup.moving.indexToWorld;
    const AffineMap   turn = isThirion ? AffineMap() : directionOf(m_Grid.toWorld) * directionOf(moving).Inverse();
    const auto        shareOf = [&step](DemonsGradient one) {
      return step.gradient == one ? 1.0F : step.gradient == DemonsGradient::Symmetric ? 0.5F : 0.0F;
    };
    return { RoundedMap<float>(directionOf(m_Grid.toWorld) * perSpacing(m_Grid.toWorld)),
             RoundedMap<float>(turn * perSpacing(moving)),
             RoundedMap<float>(m_Grid.toWorld.Inverse()),
             shareOf(DemonsGradient::Fixed),
             shareOf(DemonsGradient::WarpedMoving),
             step.gradient == DemonsGradient::MappedMoving ? 1.0F : 0.0F,
             static_cast<float>(longest > 0 ? 1 / (4 * longest * longest * meanSquare) : 0),
             static_cast<float>(step.leastDifference),
             static_cast<float>(LeastDenominator / (isThirion ? 1 : 4)) };
  }

  Buffer
  Update(const DemonsStep & step)
  {
    const Executor & executor = m_Grid.executor;
    const Buffer     warped = executor.Allocate(CountOf(m_Grid.size));
    Buffer           update = executor.Allocate<Quad>(CountOf(m_Grid.size));
    ForEachVoxel<WarpDemon>(executor, { DemonsProgram, "WarpDemons" }, m_Grid.size, m_Warp, m_Moving, m_Field, warped);
    const VoxelTotals totals = SumOverVoxels<PushDemon>(executor, { DemonsProgram, "PushDemons" }, m_Grid.size, m_Warp,
                                                        ForceOf(step), m_Fixed, m_Moving, warped, m_Field, update);
    if (totals.second > 0)
    {
      m_Progress.meanSquare = totals.first / totals.second;
      m_Progress.rmsChange = std::sqrt(totals.third / totals.second);
    }
    return update;
  }

  // By scaling and squaring, from moves of at most a quarter of a spacing.
  Buffer
  Exponential(Buffer velocity, const DemonsStep & step) const
  {
    double squarings = 0;
    if (!step.isFirstOrder && step.longestMove > 0)
    {
      squarings = std::ceil(2 + std::log2(step.longestMove));
    }
    else if (!step.isFirstOrder)
    {
      const Vector spacing = m_Grid.toWorld.Scales();
      const double finest = *std::min_element(spacing.begin(), spacing.begin() + m_Setup.dimension);
      squarings = std::floor(3 + std::log2(m_Grid.LengthsUnder(m_Grid.toWorld, velocity).longest / finest));
    }
    const auto count = static_cast<int>(Clamp(squarings, 0.0, 30.0));
    for (int n = 0; n < count; ++n)
    {
      const double scale = n == 0 ? std::ldexp(1.0, -count) : 1;
      velocity = m_Grid.Compose(scale, velocity, scale, velocity, true);
    }
    return velocity;
  }

  const DemonsSetup & m_Setup;
  FieldGrid           m_Grid;
  Buffer              m_Fixed;
  Buffer              m_Moving;
  Buffer              m_Field;
  DemonsWarp          m_Warp;
  DemonsProgress      m_Progress;
};
} // namespace

BackendReport
RunDemons(const Execution &                                                        execution,
          const DemonsSetup &                                                      setup,
          const std::function<std::optional<DemonsStep>(const DemonsProgress &)> & next)
{
  return Iterate<Demons>(execution, FieldWorkload(setup.fixed, 4e-8 * static_cast<double>(setup.iterations), 3), setup,
                         next);
}
} // namespace clreg
