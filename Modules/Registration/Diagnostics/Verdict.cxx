#include "Diagnostics/Verdict.h"

#include "Compute/Text.h"
#include "Images/Inputs.h"

#include <Eigen/Dense>

// docs/accuracy.md has the rates at which these limits catch wrong results and spare right ones.
namespace clreg
{
namespace
{
constexpr double LeastOverlap = 0.3;
constexpr double AlignmentByChance = 0.08;
constexpr double AlignmentThatBacksHeaders = 0.15;
constexpr double LargestUnevenness = 1.15; // Between the stretches of a wrong spacing.
constexpr double MentionedScale = 1.27;
constexpr double LargestScale = 1.5;
constexpr double LargestVolumeChange = 8;
constexpr double LargestBend = 0.01;

// Any two outlines can be laid roughly along each other. So a weak alignment counts only if it peaks and has no rival,
// or if a deformation makes more of it than it can of unrelated images. None redeems one that is next to chance.
constexpr double WeakAlignment = 0.45;
constexpr double LeastSharpness = 0.25;
constexpr double MostRivalry = 0.7;
constexpr double ConvincingAlignment = 0.55;

Eigen::VectorXd
StretchesOf(const AffineMap & map, int dimension)
{
  Eigen::Matrix3d matrix = Eigen::Matrix3d::Zero();
  for (int entry = 0; entry < dimension * dimension; ++entry)
  {
    matrix(entry / dimension, entry % dimension) = map.rows[entry / dimension][entry % dimension];
  }
  return Eigen::JacobiSVD<Eigen::Matrix3d>(matrix).singularValues().head(dimension);
}

bool
IsWeak(const Findings & findings, const RegistrationReport & report)
{
  return report.edgeAlignment < (findings.deformedAlignment < ConvincingAlignment ? WeakAlignment : LeastAlignment);
}

void
JudgeEdges(const Findings & findings, RegistrationReport & report)
{
  const std::string unrelated = "the images look unrelated or misaligned: their edges agree to " +
                                Figure(report.edgeAlignment, 2) + ", where chance gives 0 and a copy 1";
  if (!IsWeak(findings, report) || findings.isConstant)
  {
    return;
  }
  if (findings.isGuided)
  {
    if (report.edgeAlignment < LeastAlignment)
    {
      report.Doubt("the images say too little to confirm the result, which rests on the guides");
    }
  }
  else if (report.edgeAlignment < LeastAlignment)
  {
    report.Doubt(unrelated, report.edgeAlignment < AlignmentByChance ? Verdict::Failed : Verdict::Doubtful);
  }
  else if (findings.isGuess)
  {
    // Headers that no fit could better are a second witness. The centres are none.
    if (report.start != NameOf(StartKind::Headers) || report.edgeAlignment < AlignmentThatBacksHeaders)
    {
      report.Doubt("the images say too little to confirm the result, which rests on their " + report.start);
    }
  }
  else if (report.edgeSharpness < LeastSharpness || findings.rivalry > MostRivalry)
  {
    report.Doubt(unrelated + ", and nearly as well " +
                 (findings.rivalry > MostRivalry ? "in another position" : "when shifted"));
  }
}

void
JudgeScale(const Findings & findings, RegistrationReport & report)
{
  const Eigen::VectorXd stretches = StretchesOf(findings.fitted, findings.dimension);
  const double          mean = MeanScaleOf(findings.fitted, findings.dimension);
  const std::string     factors =
    "lengths change by factors from " + Figure(stretches.minCoeff(), 2) + " to " + Figure(stretches.maxCoeff(), 2);
  const bool isScaled = std::max(mean, 1 / mean) > MentionedScale;
  const bool isStretched = stretches.maxCoeff() > LargestScale || stretches.minCoeff() < 1 / LargestScale;
  if ((isScaled || isStretched) && IsWeak(findings, report) &&
      stretches.maxCoeff() > LargestUnevenness * stretches.minCoeff())
  {
    report.Doubt("implausible scale: " + factors);
  }
  else if (isScaled || isStretched)
  {
    report.warnings.push_back("the images differ in scale, so a header's spacing may be wrong: " + factors);
  }
}
} // namespace

void
Judge(const Findings & findings, RegistrationReport & report)
{
  if (findings.isMirrored)
  {
    report.Doubt(
      "the images fit much better mirrored, so a header probably has left and right, or another axis, reversed");
  }
  if (report.overlap < LeastOverlap)
  {
    report.Doubt("low overlap: only " + std::to_string(std::lround(100 * report.overlap)) +
                 "% of the smaller image lies in the other");
  }
  JudgeEdges(findings, report);
  if (findings.overlappedBefore && !findings.isConstant &&
      report.similarityAfter < LeastKeptSimilarity * report.similarityBefore)
  {
    report.Doubt("the similarity got worse: mutual information fell from " + Figure(report.similarityBefore, 2) +
                 " to " + Figure(report.similarityAfter, 2));
  }
  JudgeScale(findings, report);
  for (const auto & [label, bend] : findings.bends)
  {
    if (bend > LargestBend)
    {
      report.Doubt("rigid region " + Figure(label, 0) + " is bent by " + Figure(100 * bend, 1) +
                   "% of its width; regions that move apart need a few voxels between them");
    }
  }
  if (report.volumeChange[0] < 1 / LargestVolumeChange || report.volumeChange[1] > LargestVolumeChange)
  {
    report.Doubt("implausible volume change: the deformation's factors range from " +
                 Figure(report.volumeChange[0], 2) + " to " + Figure(report.volumeChange[1], 2));
  }
}
} // namespace clreg
