#include "Solver/LinearFit.h"

#include "Images/Contrast.h"
#include "Images/Inputs.h"
#include "Images/Starts.h"
#include "Terms/Terms.h"

#include <algorithm>

namespace clreg
{
namespace
{
// Where the linear steps of a chain take the middle of the fixed image.
Vector
MiddleAfter(const Pair & pair, const PackedChain & chain)
{
  Vector middle = pair.fixed.boxToWorld({ 0.5, 0.5, 0.5 });
  for (const auto & step : chain.steps)
  {
    const auto * map = std::get_if<AffineMap>(&step);
    middle = map != nullptr ? (*map)(middle) : middle;
  }
  return middle;
}

// The deviation of the fixed image's points along an axis, which weighs a turn against a shift.
double
RadiusOf(const Pair & pair)
{
  const Vector lengths = pair.fixed.boxToWorld.Scales();
  const auto   dimension =
    static_cast<double>(std::count_if(lengths.begin(), lengths.end(), [](double length) { return length > 0; }));
  return (lengths[0] + lengths[1] + lengths[2]) / (dimension * std::sqrt(12.0));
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
} // namespace

LinearFit::LinearFit(const Problem & problem, const Level & level, const std::vector<AffineMap> & starts)
  : m_Pair(problem.stage.flattens ? WithoutShading(problem.pair, level.shrink) : problem.pair)
  , m_Model(problem.stage.model)
  , m_Count(static_cast<int>(starts.size()))
{
  const Volume &  moving = m_Pair.moving.At(1).image;
  const AffineMap axes = moving.indexToWorld.Orientation();
  m_SourceToWorld = AffineMap::Translation(MiddleAfter(m_Pair, problem.before)) * axes;
  m_TargetToWorld = AffineMap::Translation(CentreOf(moving)) * axes;
  m_Step = { {},
             ToPointMap<float>(m_Pair.moving.At(level.shrink).image.indexToWorld.Inverse() * m_TargetToWorld),
             static_cast<float>(RadiusOf(m_Pair)),
             m_Model != TransformKind::Affine ? 1 : 0,
             FrozenParameters(moving.size, m_Model) };
  AddTerms(problem, level);

  std::vector<Pose>            poses(m_Count);
  std::vector<PointMap<float>> toIndices(m_Count);
  for (int n = 0; n < m_Count; ++n)
  {
    poses[n].map = ToPointMap<float>(m_TargetToWorld.Inverse() * starts[n] * m_SourceToWorld);
    toIndices[n] = ComposeMaps(&m_Step.toIndex, &poses[n].map);
  }
  m_Poses = m_Pair.executor.Upload(poses);
  m_Maps = m_Pair.executor.Upload(toIndices);
  Descend(*this, { problem.stage, level, m_Pair.moving.spacing, 1, static_cast<double>(level.samples) },
          m_Pair.monitor);
}

void
LinearFit::AddTerms(const Problem & problem, const Level & level)
{
  const AffineMap worldToFrame = m_SourceToWorld.Inverse();
  for (const auto & [images, terms] : ByImages(m_Pair, TermsOn(problem.stage, level)))
  {
    m_Samples = images.SamplesOn(level.shrink, level.samples, problem.before, worldToFrame);
    for (const Term & term : terms)
    {
      m_Terms.push_back(term);
      m_Metrics.push_back(KindOf(term).forSamples(
        term, { images, m_Samples, images.moving.At(level.shrink), m_Count, &problem.before, worldToFrame }));
    }
  }
}

// Adam ignores the gradient's scale, so a term alone needs no weight.
void
LinearFit::Differentiate(bool /*keepsValue*/)
{
  for (std::size_t n = 0; n < m_Metrics.size(); ++n)
  {
    m_Metrics[n]->Evaluate(m_Maps);
    if (m_Metrics.size() > 1 && n == m_Weights.size())
    {
      m_Weights.push_back(m_Terms[n].weight / m_Metrics[n]->GradientScale());
    }
  }
  m_Gradient = m_Metrics[0]->Gradient();
  for (std::size_t n = 1; n < m_Metrics.size(); ++n)
  {
    AddWeighted(m_Pair.executor, m_Gradient, n == 1 ? m_Weights[0] : 1, m_Metrics[n]->Gradient(), m_Weights[n],
                12 * m_Count * m_Samples.Blocks());
  }
}

void
LinearFit::Step(const AdamStep & step)
{
  m_Step.adam = step;
  StepPoses(m_Pair.executor, m_Gradient, m_Samples.Blocks(), m_Step, m_Count, m_Poses, m_Maps);
}

double
LinearFit::Similarity() const
{
  const std::vector<SampledFit> fits = m_Metrics[0]->Fits();
  return std::max_element(fits.begin(), fits.end(), [](SampledFit a, SampledFit b) { return a.value < b.value; })
    ->value;
}

void
LinearFit::ReadInto(Fit & fit) const
{
  const std::vector<Pose> poses = m_Pair.executor.Download<Pose>(m_Poses, m_Count);
  fit.similarities = m_Metrics[0]->Fits();
  fit.drawnSamples = m_Samples.count;
  for (int n = 0; n < m_Count; ++n)
  {
    if (fit.similarities[n].samples >= FewestSamples)
    {
      fit.maps[n] = m_TargetToWorld * Exact(ToAffineMap(poses[n].map), m_Model, fit.maps[n], m_Pair.dimension) *
                    m_SourceToWorld.Inverse();
    }
  }
}
} // namespace clreg
