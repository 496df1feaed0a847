#include "Quality/Assess.h"

#include "Images/Starts.h"
#include "Quality/IntensityLine.h"
#include "Quality/Relation.h"
#include "Quality/Verdict.h"
#include "Quality/VolumeChange.h"

namespace clreg
{
namespace
{
constexpr double UnmovedWithin = 0.01; // In voxels of the level that judges linear maps.

// A deformation can make any edges parallel, so they are compared under a linear map.
Relation
EdgesUnder(const Pair & pair, const Survey & survey, const AffineMap & linear, bool hasMasks)
{
  const PackedChain chain{ { linear }, {} };
  const Relation    judged = RelationUnder(pair, chain, JudgingShrink(pair), true);
  // On a coarse level an outline can fit in the wrong place, so the search must agree.
  const bool     isAtBest = pair.VoxelsBetween(linear, survey.best, JudgingShrink(pair)) < SamePosition;
  const Relation masked = isAtBest ? RelationAboveNoise(pair, chain, judged).value_or(judged) : judged;
  // A tight mask leaves out the very edges that show the fit.
  const Relation unmasked = hasMasks ? RelationUnder(pair, chain, JudgingShrink(pair), true, false) : judged;
  return unmasked.alignment > masked.alignment
           ? Relation{ masked.overlap, unmasked.alignment, masked.agreement, unmasked.peak, unmasked.voxels }
           : masked;
}

std::optional<StartKind>
GuessAt(const Pair & pair, const AffineMap & linear)
{
  const auto isAt = [&](const AffineMap & map)
  { return pair.VoxelsBetween(linear, map, JudgingShrink(pair)) < UnmovedWithin; };
  return isAt({})                     ? std::optional(StartKind::Headers)
         : isAt(BetweenCentres(pair)) ? std::optional(StartKind::Centres)
                                      : std::nullopt;
}

void
CompareWithSurvey(
  const Pair & pair, const Survey & survey, const AffineMap & place, double alignment, Findings & findings)
{
  const bool isAtBest = pair.VoxelsBetween(place, survey.best, JudgingShrink(pair)) < SamePosition &&
                        alignment > MostRunnerUpRatio * survey.alignment;
  findings.areSmooth = survey.areSmooth;
  findings.runnerUpRatio = isAtBest ? survey.runnerUpRatio : survey.alignment / std::max(alignment, 0.01);
  findings.unmirroredAlignment = std::max(survey.alignment, alignment);
  findings.mirroredAlignment = findings.linear.Determinant() > 0 ? survey.mirroredAlignment : 0;
}

// Shading can lend the headers more mutual information than the place that the edges single out.
bool
IsSingledOut(const Pair & pair, const Findings & findings, double alignment)
{
  return findings.runnerUpRatio < MostRunnerUpRatio &&
         alignment >
           2 * std::max(RelationUnder(pair, { { AffineMap() }, {} }, JudgingShrink(pair)).alignment, LeastAlignment);
}
} // namespace

bool
Assess(const Pair &         pair,
       const GuideSource &  guides,
       const Survey &       survey,
       const PackedChain &  transform,
       bool                 hasMasks,
       RegistrationReport & report)
{
  Findings findings{ LinearPartOf(transform), pair.dimension };
  findings.isGuided = guides.guidance.HasGuides();
  findings.isConstant = pair.IsConstant();
  Relation edges = EdgesUnder(pair, survey, findings.linear, hasMasks);
  findings.guess = GuessAt(pair, findings.linear);
  AffineMap place = findings.linear;
  if (transform.controlPoints && edges.alignment < (findings.guess ? WeakAlignment : LeastAlignment))
  {
    // The deformation may hold what a linear stage usually does.
    const AffineMap nearest = NearestAffineUnder(pair, transform);
    const Relation  under = EdgesUnder(pair, survey, nearest, hasMasks);
    if (under.alignment > (edges.alignment < LeastAlignment ? WeakAlignment : edges.alignment))
    {
      place = nearest;
      edges = under;
    }
  }
  CompareWithSurvey(pair, survey, place, edges.alignment, findings);

  const Information after = pair.SimilarityUnder(transform);
  const Information byHeaders = pair.SimilarityUnder({});
  report.similarityBefore = byHeaders.mutual;
  report.similarityAfter = after.mutual;
  const bool hasLost = IsComparable(byHeaders, after) && after.mutual < byHeaders.mutual;
  findings.similarityByHeaders = hasLost && !IsSingledOut(pair, findings, edges.alignment) ? byHeaders.mutual : 0;
  findings.correlation = [&] { return IntensityLineUnder(pair, { { findings.linear }, {} }).correlation; };
  if (transform.controlPoints)
  {
    report.volumeChange = VolumeChangeUnder(pair, transform);
    findings.similarityUndeformed = pair.SimilarityUnder({ { findings.linear }, {} }).mutual;
    findings.deformedAlignment = [&]
    { return RelationUnder(pair, transform, std::max(pair.coarsestShrink / 4, 1)).alignment; };
  }
  findings.voxels = edges.voxels;
  report.overlap = edges.overlap;
  report.contrastAgreement = edges.agreement;
  report.edgeAlignment = edges.alignment;
  report.edgeSharpness = edges.alignment > 0 ? edges.peak / edges.alignment : 0;
  for (const RigidRegion & region : guides.rigidRegions)
  {
    findings.bends.emplace_back(region.label, BendOf(pair.executor, transform, region, pair.dimension));
  }
  Judge(findings, report);
  return after.samples > 0;
}
} // namespace clreg
