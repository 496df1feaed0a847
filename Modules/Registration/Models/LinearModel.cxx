#include "Models/LinearModel.h"

#include "Images/Contrast.h"
#include "Images/Inputs.h"
#include "Initialization/Starts.h"
#include "Optimizers/Adam.h"
#include "Terms/Terms.h"

#include <algorithm>

namespace clreg
{
namespace
{
// Poses act between frames centred on the images, so that rotating and shifting are nearly independent. Both have the
// moving image's axes, so that a thin axis is a row and a column of the pose.
struct Frames
{
  AffineMap sourceToWorld;
  AffineMap targetToWorld;
  double    radius = 0;
};

Frames
FramesOf(const Pair & pair, const PackedChain & initial)
{
  Vector centre = pair.fixed.boxToWorld({ 0.5, 0.5, 0.5 });
  for (const auto & step : initial.steps)
  {
    const auto * map = std::get_if<AffineMap>(&step);
    centre = map != nullptr ? (*map)(centre) : centre;
  }
  const Volume &  moving = pair.moving.At(1).image;
  const AffineMap axes = moving.indexToWorld.Orientation();
  const Vector    lengths = pair.fixed.boxToWorld.Scales();
  const auto      dimension =
    static_cast<double>(std::count_if(lengths.begin(), lengths.end(), [](double length) { return length > 0; }));
  return { AffineMap::Translation(centre) * axes, AffineMap::Translation(CentreOf(moving)) * axes,
           (lengths[0] + lengths[1] + lengths[2]) / (dimension * std::sqrt(12.0)) };
}

// A single slice must stay in its plane, and a few slices cannot tell a scale or shear across them.
int
FrozenParameters(Extent movingSize, TransformKind kind)
{
  const bool    isRigid = kind != TransformKind::Affine;
  constexpr int fewestToScale = 4;
  const Index   size = IndexOf(movingSize);
  int           frozen = 0;
  for (int entry = 0; entry < 12; ++entry)
  {
    const int  row = entry / 4;
    const int  column = entry % 4;
    const bool leavesPlane = column == 3 ? size[row] == 1 : size[(row + 1) % 3] == 1 || size[(row + 2) % 3] == 1;
    const bool isFrozen = isRigid || column == 3 ? leavesPlane : std::min(size[row], size[column]) < fewestToScale;
    const bool isFree = entry == 1 && isRigid ? kind == TransformKind::Similarity
                                              : !isFrozen && (column == 3 || kind != TransformKind::Translation);
    frozen |= isFree ? 0 : 1 << entry;
  }
  return frozen;
}

// Takes out what rounding added to a pose. A rigid one keeps the scale that it started with.
AffineMap
Exact(const AffineMap & pose, TransformKind kind, const AffineMap & start, int dimension)
{
  const double found = MeanScaleOf(kind == TransformKind::Similarity ? pose : start, dimension);
  const double scale = kind == TransformKind::Similarity || std::abs(found - 1) > 1e-3 ? found : 1;
  return kind == TransformKind::Affine
           ? pose
           : AffineMap::Translation(pose({})) * pose.Orientation() * AffineMap::Scaling({ scale, scale, scale });
}

/** The weighted sum of a level's terms. */
class Objective
{
public:
  Objective(const Pair &        pair,
            const Stage &       stage,
            const Level &       level,
            const PackedChain & before,
            const AffineMap &   worldToFrame,
            int                 maps)
    : m_Executor(pair.executor)
  {
    for (const auto & [images, terms] : ByImages(pair, TermsOn(stage, level)))
    {
      samples = images.SamplesOn(level.shrink, level.samples, before, worldToFrame);
      for (const Term & term : terms)
      {
        m_Terms.push_back(term);
        m_Metrics.push_back(KindOf(term).forSamples(
          term, { images, samples, images.moving.At(level.shrink), maps, &before, worldToFrame }));
      }
    }
    m_Floats = 12 * maps * samples.Blocks();
  }

  Samples samples; ///< All images' lie in the same places.

  // Adam ignores the gradient's scale, so a term alone needs no weight.
  const Buffer &
  GradientAt(const Buffer & maps)
  {
    for (std::size_t n = 0; n < m_Metrics.size(); ++n)
    {
      m_Metrics[n]->Evaluate(maps);
      if (m_Metrics.size() > 1 && n == m_Weights.size())
      {
        m_Weights.push_back(m_Terms[n].weight / m_Metrics[n]->GradientScale());
      }
    }
    const Buffer & sum = m_Metrics[0]->Gradient();
    for (std::size_t n = 1; n < m_Metrics.size(); ++n)
    {
      AddWeighted(m_Executor, sum, n == 1 ? m_Weights[0] : 1, m_Metrics[n]->Gradient(), m_Weights[n], m_Floats);
    }
    return sum;
  }

  std::vector<SampledFit>
  Fits() const
  {
    return m_Metrics[0]->Fits();
  }

  double
  BestValue() const
  {
    const std::vector<SampledFit> fits = Fits();
    return std::max_element(fits.begin(), fits.end(), [](SampledFit a, SampledFit b) { return a.value < b.value; })
      ->value;
  }

private:
  const Executor &                            m_Executor;
  std::vector<Term>                           m_Terms;
  int                                         m_Floats = 0;
  std::vector<std::unique_ptr<SampledMetric>> m_Metrics;
  std::vector<double>                         m_Weights; // As of the first iteration, so that the host waits only once.
};
} // namespace

LinearFits
FitMaps(const Pair &             pair,
        const Stage &            stage,
        const Level &            level,
        const PackedChain &      before,
        std::vector<AffineMap> & maps)
{
  const auto         count = static_cast<int>(maps.size());
  const Frames       frames = FramesOf(pair, before);
  const ImageLevel & moving = pair.moving.At(level.shrink);
  const Metric       metric = MetricOf(TermsOn(stage, level));
  Objective          objective(pair, stage, level, before, frames.sourceToWorld.Inverse(), count);
  const Samples &    samples = objective.samples;
  PoseStep           step{ {},
                 ToPointMap<float>(moving.image.indexToWorld.Inverse() * frames.targetToWorld),
                 static_cast<float>(frames.radius),
                 stage.model != TransformKind::Affine ? 1 : 0,
                 FrozenParameters(pair.moving.At(1).image.size, stage.model) };

  std::vector<Pose>            poses(count);
  std::vector<PointMap<float>> toIndices(count);
  for (int n = 0; n < count; ++n)
  {
    poses[n].map = ToPointMap<float>(frames.targetToWorld.Inverse() * maps[n] * frames.sourceToWorld);
    toIndices[n] = ComposeMaps(&step.toIndex, &poses[n].map);
  }
  const Buffer poseBuffer = pair.executor.Upload(poses);
  const Buffer mapBuffer = pair.executor.Upload(toIndices);
  for (int n = 0; n < level.iterations; ++n)
  {
    step.adam = AdamStepAt(stage.optimizer, n,
                           level.step * level.shrink * pair.moving.spacing * (level.iterations - n) / level.iterations);
    StepPoses(pair.executor, objective.GradientAt(mapBuffer), samples.Blocks(), step, count, poseBuffer, mapBuffer);
    pair.monitor.EndIteration(stage.model, level.shrink, metric, level.samples, [&] { return objective.BestValue(); });
  }

  poses = pair.executor.Download<Pose>(poseBuffer, count);
  for (int n = 0; n < count; ++n)
  {
    maps[n] = frames.targetToWorld * Exact(ToAffineMap(poses[n].map), stage.model, maps[n], pair.dimension) *
              frames.sourceToWorld.Inverse();
  }
  return { objective.Fits(), samples.count };
}

bool
FitLinear(const Pair & pair, const Stage & stage, Deformation & total)
{
  for (std::size_t n = 0; n < stage.levels.size(); ++n)
  {
    std::vector<AffineMap> maps{ total.linear };
    const Level &          level = stage.levels[n];
    const bool             overlaps =
      FitMaps(stage.flattens ? Flattened(pair, level.shrink) : pair, stage, level, total.settled, maps)
        .fits[0]
        .samples >= FewestSamples;
    if (!overlaps && n == 0 && !stage.continues)
    {
      return false;
    }
    // Unrelated images can drift apart, which earns a warning and no error.
    total.linear = overlaps ? maps[0] : total.linear;
    pair.monitor.EndLevel(stage.model, level.shrink);
  }
  return true;
}
} // namespace clreg
