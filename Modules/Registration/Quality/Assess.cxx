#include "Quality/Assess.h"

#include "Images/Starts.h"
#include "Quality/Relation.h"
#include "Quality/Verdict.h"
#include "Quality/VolumeChange.h"

namespace clreg
{
namespace
{
// In voxels of the level that judges linear maps.
constexpr double SamePosition = 2;
constexpr double UnmovedWithin = 0.01;
constexpr double FarFromAGuess = 1.5;

// A deformation can make any edges parallel, so they are compared under a linear map.
Relation
EdgesUnder(const Pair & pair, const AffineMap & linear, bool hasMasks)
{
  const PackedChain chain{ { linear }, {} };
  const Relation    masked = RelationUnder(pair, chain, JudgingShrink(pair), true);
  // A tight mask leaves out the very edges that show the fit.
  const Relation unmasked = hasMasks ? RelationUnder(pair, chain, JudgingShrink(pair), true, false) : masked;
  return unmasked.alignment > masked.alignment
           ? Relation{ masked.overlap, unmasked.alignment, masked.agreement, unmasked.peak }
           : masked;
}

void
CompareWithSurvey(const Pair & pair, const Survey & survey, double alignment, Findings & findings)
{
  const auto voxelsTo = [&](const AffineMap & map)
  { return pair.VoxelsBetween(findings.linear, map, JudgingShrink(pair)); };
  const double fromBest = voxelsTo(survey.best);
  if (fromBest > FarFromAGuess && std::min(voxelsTo({}), voxelsTo(BetweenCentres(pair))) < UnmovedWithin)
  {
    findings.guess = voxelsTo({}) < UnmovedWithin ? StartKind::Headers : StartKind::Centres;
  }
  const bool isAtBest = fromBest < SamePosition;
  findings.runnerUpRatio = isAtBest ? survey.runnerUpRatio : survey.alignment / std::max(alignment, 0.01);
  findings.unmirroredAlignment = isAtBest ? survey.alignment : std::max(survey.alignment, alignment);
  findings.mirroredAlignment = findings.linear.Determinant() > 0 ? survey.mirroredAlignment : 0;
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
  Relation edges = EdgesUnder(pair, findings.linear, hasMasks);
  CompareWithSurvey(pair, survey, edges.alignment, findings);

  const Information after = pair.SimilarityUnder(transform);
  const Information byHeaders = pair.SimilarityUnder({});
  report.similarityBefore = byHeaders.mutual;
  report.similarityAfter = after.mutual;
  findings.similarityByHeaders = IsComparable(byHeaders, after) ? byHeaders.mutual : 0;
  if (transform.controlPoints)
  {
    report.volumeChange = VolumeChangeUnder(pair, transform);
    findings.similarityUndeformed = pair.SimilarityUnder({ { findings.linear }, {} }).mutual;
    findings.deformedAlignment = [&] { return RelationUnder(pair, transform, FineJudgingShrink(pair)).alignment; };
    if (edges.alignment < LeastAlignment) // The deformation may hold what a linear stage usually does.
    {
      const Relation nearest = EdgesUnder(pair, NearestAffineUnder(pair, transform), hasMasks);
      edges = nearest.alignment > WeakAlignment ? nearest : edges;
    }
  }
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
