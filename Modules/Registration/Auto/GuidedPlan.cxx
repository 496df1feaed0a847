#include "Auto/GuidedPlan.h"

#include "Auto/Place.h"
#include "Auto/Planner.h"
#include "Auto/Tuning.h"
#include "Quality/Verdict.h"
#include "Terms/Terms.h"

#include <Eigen/Dense>

namespace clreg
{
namespace
{
// Whether the points lie far enough from one line, or in 2-D from one point, to tell a turn.
bool
DetermineRotation(const Points & points, const Pair & pair)
{
  Eigen::Matrix3d covariance = Eigen::Matrix3d::Zero();
  Eigen::Vector3d mean = Eigen::Vector3d::Zero();
  for (const Vector & point : points)
  {
    const Eigen::Vector3d near(Difference(point, points[0]).data());
    mean += near / points.size();
    covariance += near * near.transpose() / points.size();
  }
  const double variance =
    Eigen::JacobiSVD<Eigen::Matrix3d>(covariance - mean * mean.transpose()).singularValues()[pair.dimension - 2];
  return std::sqrt(variance) > Tuned.guides.leastSpreadShare * pair.fixed.breadth;
}

double
MeanMiss(const Sides<Points> & anchors, const AffineMap & map)
{
  double sum = 0;
  for (std::size_t n = 0; n < anchors[0].size(); ++n)
  {
    sum += DistanceBetween(map(anchors[0][n]), anchors[1][n]);
  }
  return sum / static_cast<double>(anchors[0].size());
}

std::vector<Term>
ChannelTerms(const Stage & stage, const Pair & images, Metric metric, const PackedChain & chain)
{
  if (IsLinear(stage))
  {
    return { LinearTermFor(metric) };
  }
  const bool isOurChoice = metric == Metric::Auto;
  if (isOurChoice)
  {
    const bool areAlike = std::abs(RelationUnder(images, chain, FineJudgingShrink(images)).agreement) > LikeContrast;
    metric = areAlike ? Metric::LocalCorrelation : Metric::MutualInformation;
  }
  return SimilaritiesFor(metric, isOurChoice, IntensityLineUnder(images, chain));
}

// Channels add evidence as independent measurements would, so their weights are scaled to a unit sum of squares.
void
AddChannelTerms(Stage & stage, const Pair & pair, const GuideSource & source, Metric asked, const PackedChain & chain)
{
  double squares = 1;
  for (const auto & part : source.channels)
  {
    squares += part.weight * part.weight;
  }
  const double scale = 1 / std::sqrt(squares);
  for (Term & term : stage.terms)
  {
    term.weight *= KindOf(term).metric ? scale : 1;
  }
  for (std::size_t n = 0; n < source.channels.size(); ++n)
  {
    const Pair   images = pair.Showing(pair.guides->channels[n]);
    const Metric own = source.channels[n].channel->metric;
    for (Term term : images.IsConstant() ? std::vector<Term>()
                                         : ChannelTerms(stage, images, own != Metric::Auto ? own : asked, chain))
    {
      term.weight *= scale * source.channels[n].weight;
      term.channel = static_cast<int>(n) + 1;
      stage.terms.insert(stage.terms.end(), term.weight > 0 ? 1 : 0, term);
      for (Level & level : stage.levels)
      {
        if (term.name == "ssd" && term.weight > 0 && level.shrink > CoarsestShrinkWithSquares)
        {
          level.weights["ssd"] = 0;
        }
      }
    }
  }
}
} // namespace

Start
GuidedStart(const Inputs & inputs, const Pair & pair, const GuideSource & source, TransformKind model)
{
  const Sides<Points> & anchors = source.anchors;
  const bool            showRotation = DetermineRotation(anchors[0], pair);
  const bool            mayScale = model != TransformKind::Translation && model != TransformKind::Rigid;
  const TransformKind kind = !showRotation ? TransformKind::Translation : mayScale ? TransformKind::Similarity : model;
  const AffineMap     map = MapBetween(anchors[0], anchors[1], {}, kind, pair.dimension);
  if (!showRotation && !pair.IsConstant())
  {
    const Placement found = Place(inputs, pair, model).placement;
    if (found.relation.alignment > MostAlignmentByLuck &&
        MeanMiss(anchors, found.start.matrix) <
          MeanMiss(anchors, map) + 2 * Tuned.guides.leastSpreadShare * pair.moving.breadth)
    {
      return found.start;
    }
  }
  // A section that was mounted face down is mirrored, and no turn can match its guides.
  const AffineMap mirror = AffineMap::Scaling({ -1, 1, 1 });
  Points          mirrored(anchors[0].size());
  std::transform(anchors[0].begin(), anchors[0].end(), mirrored.begin(), mirror);
  const AffineMap reflection = MapBetween(mirrored, anchors[1], {}, kind, pair.dimension) * mirror;
  const bool      reflects =
    kind != TransformKind::Translation &&
    MeanMiss(anchors, map) > 2 * MeanMiss(anchors, reflection) + Tuned.guides.leastMissShare * pair.moving.breadth;
  return { StartKind::Matrix, reflects ? reflection : map, StartKind::Guides };
}

void
AddGuideTerms(Stage & stage, const Pair & pair, const GuideSource & source, Metric asked, const PackedChain & chain)
{
  AddChannelTerms(stage, pair, source, asked, chain);
  if (source.labelledRoom > 0)
  {
    const double room = std::max(pair.fixed.room / source.labelledRoom, 1.0);
    stage.terms.push_back(
      { "labels", IsLinear(stage) ? Tuned.guides.linearLabelWeight * room : Tuned.guides.splineLabelWeight });
  }
  if (!source.guidance.fixedPoints.empty())
  {
    const double trust = pair.IsConstant() ? 10 : 1; // With nothing else to go by.
    stage.terms.push_back({ "landmarks", trust * (IsLinear(stage) ? Tuned.guides.linearLandmarkWeight
                                                                  : Tuned.guides.splineLandmarkWeight) });
  }
  for (Term & term : stage.terms)
  {
    FillSettings(term);
  }
}

std::vector<std::string>
UnusedGuides(const Plan & plan, const GuideSource & source)
{
  std::map<std::string, bool> isUnused{ { "labels", source.labelledRoom > 0 },
                                        { "landmarks", !source.guidance.fixedPoints.empty() } };
  for (std::size_t n = 0; n < source.channels.size(); ++n)
  {
    isUnused["channel " + std::to_string(n + 1)] = source.channels[n].weight > 0;
  }
  for (const Stage & stage : plan.stages)
  {
    for (const Term & term : stage.terms)
    {
      isUnused[term.channel > 0 ? "channel " + std::to_string(term.channel) : term.name] = false;
    }
  }
  std::vector<std::string> warnings;
  for (const auto & [name, is] : isUnused)
  {
    warnings.insert(warnings.end(), is ? 1 : 0,
                    "no term of the plan uses " + (name[0] == 'c' ? name : "the guiding " + name));
  }
  return warnings;
}
} // namespace clreg
