#include "Solver/LinearFit.h"

#include "Images/Contrast.h"
#include "Images/Inputs.h"
#include "Images/Starts.h"
#include "Solver/Adam.h"
#include "Solver/LevelObserver.h"
#include "Transform/MapGrid.h"

#include <algorithm>

namespace clreg
{
namespace
{
// Where a chain takes the middle of the fixed image. Waits for the device if the chain bends.
Vector
MiddleAfter(const Pair & pair, const PackedChain & chain)
{
  const Vector    middle = pair.fixed.boxToWorld({ 0.5, 0.5, 0.5 });
  const AffineMap byLinearPart = AffineMap::Translation(LinearPartOf(chain)(middle));
  if (!chain.controlPoints)
  {
    return byLinearPart({});
  }
  const Buffer place = pair.executor.Allocate(3);
  MapGrid(pair.executor, Compile<float>(chain, AffineMap::Translation(middle), byLinearPart.Inverse()), { 1, 1, 1 },
          place);
  const std::vector<float> rest = pair.executor.Download(place, 3);
  return byLinearPart({ rest[0], rest[1], rest[2] });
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

class LinearObjective final : public Objective
{
public:
  LinearObjective(const Problem & problem, const Level & level, const std::vector<AffineMap> & starts)
    : m_Pair(problem.stage.flattens ? WithoutShading(problem.pair, level.shrink) : problem.pair)
    , m_Stage(problem.stage)
    , m_Level(level)
    , m_Gradient(m_Pair.executor, static_cast<int>(starts.size()))
  {
    const Volume &  moving = m_Pair.moving.At(1).image;
    const AffineMap axes = moving.indexToWorld.Orientation();
    m_SourceToWorld = AffineMap::Translation(MiddleAfter(m_Pair, problem.before)) * axes;
    m_TargetToWorld = AffineMap::Translation(CentreOf(moving)) * axes;
    m_Step = { {},
               ToPointMap<float>(m_Pair.moving.At(level.shrink).image.indexToWorld.Inverse() * m_TargetToWorld),
               static_cast<float>(RadiusOf(m_Pair)),
               m_Stage.model != TransformKind::Affine ? 1 : 0,
               FrozenParameters(moving.size, m_Stage.model) };
    BindTerms(problem.before);
    UploadPoses(starts);
  }

  CostValues
  Differentiate(Wanted wanted) override
  {
    m_Gradient.Clear();
    return DifferentiateTerms(m_Terms, wanted);
  }

  bool
  Step(int iteration) override
  {
    m_Step.adam = AdamStepAt(m_Stage.optimizer, iteration, StepLengthAt(m_Level, iteration, m_Pair.moving.spacing, 1));
    StepPoses(m_Pair.executor, m_Gradient.ByEntry(m_Samples.Blocks()), m_Samples.Blocks(), m_Step, m_Gradient.count,
              m_Poses, m_Gradient.maps);
    return true;
  }

  // `fit` must still have the starts as its maps.
  void
  ReadInto(Fit & fit) const
  {
    const std::vector<Pose> poses = m_Pair.executor.Download<Pose>(m_Poses, m_Gradient.count);
    fit.similarities = m_Gradient.Fits();
    fit.drawnSamples = m_Samples.count;
    for (int n = 0; n < m_Gradient.count; ++n)
    {
      if (fit.similarities[n].samples >= FewestSamples)
      {
        fit.maps[n] = m_TargetToWorld * Exact(ToAffineMap(poses[n].map), m_Stage.model, fit.maps[n], m_Pair.dimension) *
                      m_SourceToWorld.Inverse();
      }
    }
  }

private:
  void
  BindTerms(const PackedChain & before)
  {
    const AffineMap worldToFrame = m_SourceToWorld.Inverse();
    for (const auto & [images, terms] : ByImages(m_Pair, TermsOn(m_Stage, m_Level)))
    {
      m_Samples = images.SamplesOn(m_Level.shrink, m_Level.samples, before, worldToFrame);
      for (const Term & term : terms)
      {
        m_Terms.push_back(KindOf(term).forSamples(term, { images, m_Samples, images.moving.At(m_Level.shrink),
                                                          m_Gradient, &before, worldToFrame, m_Level.shrink }));
      }
    }
  }

  void
  UploadPoses(const std::vector<AffineMap> & starts)
  {
    std::vector<Pose>            poses(m_Gradient.count);
    std::vector<PointMap<float>> toIndices(m_Gradient.count);
    for (int n = 0; n < m_Gradient.count; ++n)
    {
      poses[n].map = ToPointMap<float>(m_TargetToWorld.Inverse() * starts[n] * m_SourceToWorld);
      toIndices[n] = ComposeMaps(&m_Step.toIndex, &poses[n].map);
    }
    m_Poses = m_Pair.executor.Upload(poses);
    m_Pair.executor.Write(m_Gradient.maps, toIndices.data(), toIndices.size() * sizeof(PointMap<float>));
  }

  // Poses act between frames centred on the images, so that rotating and shifting are nearly independent. Both have
  // the moving image's axes, so that a thin axis is a row and a column of the pose.
  AffineMap m_SourceToWorld;
  AffineMap m_TargetToWorld;

  Pair                   m_Pair;
  const Stage &          m_Stage;
  const Level &          m_Level;
  MapGradient            m_Gradient;
  Samples                m_Samples; // All images' lie in the same places.
  std::vector<BoundTerm> m_Terms;
  PoseStep               m_Step{};
  Buffer                 m_Poses;
};
} // namespace

void
FitLinearLevel(const Problem & problem, const Level & level, Fit & fit)
{
  LinearObjective objective(problem, level, fit.maps);
  Descend(objective, level.iterations,
          LevelObserver(problem.pair.monitor, problem.stage, level, level.samples, problem.isTimed));
  objective.ReadInto(fit);
}
} // namespace clreg
