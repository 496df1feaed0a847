#include "Terms/Terms.h"

// Minus the mean squared distance between the landmarks, in the level's voxels. They are few, so the host does the
// work, and waits for the device at each iteration.
namespace clreg
{
namespace
{
class SampledLandmarks : public SampledMetric
{
public:
  explicit SampledLandmarks(const SampleState & state)
    : SampledMetric(state.pair.executor, { {}, 1 }, state.moving.image, {}, 1)
    , m_Blocks(state.samples.Blocks())
    , m_Sources(PointsThrough(m_Executor, *state.before, state.pair.guides->landmarks[0]))
    , m_Targets(state.pair.guides->landmarks[1])
    , m_Weights(m_Moving.indexToWorld.Scales())
  {
    std::transform(m_Sources.begin(), m_Sources.end(), m_Sources.begin(), state.worldToFrame);
    std::transform(m_Targets.begin(), m_Targets.end(), m_Targets.begin(), m_Moving.indexToWorld.Inverse());
    const double voxel = GeometricMean(m_Weights, state.pair.moving.lengths);
    for (double & weight : m_Weights)
    {
      weight = std::pow(weight / voxel, 2) / static_cast<double>(m_Sources.size());
    }
  }

  void
  Evaluate(const Buffer & maps) override
  {
    const AffineMap    map = ToAffineMap(m_Executor.Download<PointMap<float>>(maps, 1).front());
    std::vector<float> gradient(std::size_t{ 12 } * m_Blocks);
    m_Value = 0;
    for (std::size_t n = 0; n < m_Sources.size(); ++n)
    {
      const Vector miss = Difference(m_Targets[n], map(m_Sources[n]));
      for (int entry = 0; entry < 12; ++entry)
      {
        const double pull = m_Weights[entry / 4] * miss[entry / 4];
        gradient[entry] += static_cast<float>(2 * pull * (entry % 4 < 3 ? m_Sources[n][entry % 4] : 1));
        m_Value -= entry % 4 == 0 ? pull * miss[entry / 4] : 0;
      }
    }
    m_Gradient = m_Executor.Upload(gradient);
  }

  std::vector<SampledFit>
  Fits() const override
  {
    return { { m_Value, static_cast<double>(m_Sources.size()) } };
  }

  const Buffer &
  Gradient() const override
  {
    return m_Gradient;
  }

private:
  int    m_Blocks;
  Points m_Sources;
  Points m_Targets;
  Vector m_Weights;
  Buffer m_Gradient;
  double m_Value = 0;
};

// Each landmark wants the link to move it by what it still misses, taken back through the chain's linear part.
BoundTerm
LandmarksForLink(const Term & term, const LinkState & link)
{
  const auto & [sources, targets] = link.pair.guides->landmarks;
  const AffineMap toKnots = link.grid.knotToWorld.Inverse();
  const AffineMap back = (toKnots * link.field.linearPart.Inverse()).WithoutOffset();
  Points          wanted = PointsThrough(link.pair.executor, link.chain, sources);
  Points          places(sources.size());
  std::transform(sources.begin(), sources.end(), places.begin(), toKnots);
  std::transform(targets.begin(), targets.end(), wanted.begin(), wanted.begin(),
                 [&](const Vector & target, const Vector & moved) { return back(Difference(target, moved)); });
  Vector weights = link.grid.knotToWorld.Scales();
  for (double & weight : weights)
  {
    weight = 2 * term.weight * std::pow(weight / (link.shrink * link.pair.finestSpacing), 2) *
             static_cast<double>(CountOf(link.grid.voxels)) / static_cast<double>(sources.size());
  }
  const auto misses = [&link, places, wanted]
  {
    const ControlGrid        grid = link.grid.points;
    const std::vector<float> values = link.pair.executor.Download(link.controlPoints, 4 * CountOf(grid.padded));
    Points                   left = wanted;
    for (std::size_t n = 0; n < places.size(); ++n)
    {
      ForEachControlPointOf(
        link.grid, places[n],
        [&](Extent at, double weight)
        {
          const float * value = &values[PaddedOffset(grid, at)];
          left[n] = Difference(left[n], { weight * value[0], weight * value[1], weight * value[2] });
        });
    }
    return left;
  };
  const auto total = [misses, weights]
  {
    double sum = 0;
    for (const Vector & miss : misses())
    {
      sum -= (weights[0] * miss[0] * miss[0] + weights[1] * miss[1] * miss[1] + weights[2] * miss[2] * miss[2]) / 2;
    }
    return sum;
  };
  const auto addGradient = [&link, places, misses, weights]
  {
    const Executor &   executor = link.pair.executor;
    const Extent       free = link.grid.points.free;
    const Points       left = misses();
    std::vector<float> sum(4 * CountOf(free));
    for (std::size_t n = 0; n < places.size(); ++n)
    {
      ForEachControlPointOf(link.grid, places[n],
                            [&](Extent at, double weight)
                            {
                              for (int axis = 0; axis < 3; ++axis)
                              {
                                sum[4 * ((at.z * free.y + at.y) * free.x + at.x) + axis] +=
                                  static_cast<float>(weight * weights[axis] * left[n][axis]);
                              }
                            });
    }
    AddWeighted(executor, link.gradient.ByControlPoint(), 1, executor.Upload(sum), 1, static_cast<int>(sum.size()));
  };
  return Penalty(term, link, total, addGradient);
}
} // namespace

TermKind
LandmarksTerm()
{
  const auto forSamples = [](const Term & term, const SampleState & state)
  { return Similarity(term, state, std::make_shared<SampledLandmarks>(state)); };
  return { "landmarks", {}, {}, LandmarksForLink, forSamples, TermInput::Landmarks };
}
} // namespace clreg
