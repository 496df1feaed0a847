#include "Quality/Verdict.h"

#include "Compute/Text.h"
#include "Images/Inputs.h"
#include "Quality/Relation.h"

#include <Eigen/Dense>

// docs/explanation/accuracy.md has the rates at which these limits catch wrong results and spare right ones.
namespace clreg
{
namespace
{
constexpr double AlignmentThatBacksHeaders = 0.15;
constexpr double LargestUnevenness = 1.15; // Between the stretches of a wrong spacing.
constexpr double LargestScale = 1.5;
constexpr double LargestVolumeChange = 8;
constexpr double LargestBend = 0.01;
constexpr double MirrorAdvantage = 1.3; // In the odds of its alignment. Two people's heads differ by less.

// Any two outlines can be laid roughly along each other. So a weak alignment counts only if no other place comes near
// it, if it peaks and has no close rival, or if a deformation makes more of it than it can of unrelated images.
constexpr double ConvincingAlignment = 0.55;

constexpr const char * ImplausibleScale = "implausible scale: ";
constexpr const char * GotWorse = "the similarity got worse: mutual information fell from ";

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

// A deformation proves nothing where the images fit better elsewhere, or are so smooth that it can align any edges.
bool
IsWeak(const Findings & findings, const RegistrationReport & report)
{
  const bool mayBeRedeemed = findings.deformedAlignment && report.edgeAlignment >= LeastAlignment &&
                             findings.runnerUpRatio < 1 / MostRunnerUpRatio && !findings.areSmooth;
  return report.edgeAlignment < WeakAlignment &&
         !(mayBeRedeemed && findings.deformedAlignment() >= ConvincingAlignment);
}

// Headers that no fit could better are a second witness, if the edges or the values bear them out. The centres are
// none.
bool
IsBackedByHeaders(const Findings & findings, const RegistrationReport & report)
{
  return findings.guess == StartKind::Headers && !findings.areSmooth &&
         (report.edgeAlignment >= AlignmentThatBacksHeaders || std::abs(findings.correlation()) > LikeContrast);
}

// Empty if there is none. It counts only if the alignment is weak.
std::string
DoubtOfEdges(const Findings & findings, const RegistrationReport & report)
{
  const std::string unconfirmed = "the images share too little detail to confirm the result, which relies on ";
  std::string       unrelated = "the images look unrelated or misaligned: their edges match with a score of " +
                          Figure(report.edgeAlignment, 2) + " (0 is chance, and 1 identical images)";
  if (findings.isGuided)
  {
    return report.edgeAlignment < LeastAlignment ? unconfirmed + "the guides" : "";
  }
  if (IsBackedByHeaders(findings, report) && findings.runnerUpRatio < 1 / MostRunnerUpRatio)
  {
    return {};
  }
  if (IsByChance(report.edgeAlignment, findings.voxels))
  {
    return unrelated;
  }
  if (findings.areSmooth)
  {
    return "the images are too smooth to confirm the result: with so few edges, a match may be luck";
  }
  if (findings.runnerUpRatio < DecisiveRunnerUpRatio && !findings.guess && report.edgeSharpness >= LeastSharpness / 2)
  {
    return {};
  }
  return report.edgeAlignment < LeastAlignment        ? unrelated
         : findings.guess                             ? unconfirmed + "their " + NameOf(*findings.guess)
         : findings.runnerUpRatio > MostRunnerUpRatio ? unrelated + ", and another position scores nearly as well"
         : report.edgeSharpness < LeastSharpness      ? unrelated + ", and a shifted image scores nearly as well"
                                                      : "";
}

void
JudgeEdges(const Findings & findings, RegistrationReport & report)
{
  const std::string doubt =
    findings.isConstant || report.edgeAlignment >= WeakAlignment ? "" : DoubtOfEdges(findings, report);
  if (!doubt.empty() && IsWeak(findings, report))
  {
    // Speckle can hide the edges of images whose values agree.
    const bool hasFailed = IsByChance(report.edgeAlignment, findings.voxels) && !findings.isGuided &&
                           std::abs(findings.correlation()) < LikeContrast;
    report.Doubt(doubt, hasFailed ? Verdict::Failed : Verdict::Doubtful);
  }
}

// Empty unless lengths change by much.
std::string
LargeScalesOf(const AffineMap & map, int dimension)
{
  const Eigen::VectorXd stretches = StretchesOf(map, dimension);
  const double          mean = MeanScaleOf(map, dimension);
  const bool            isLarge = std::max(mean, 1 / mean) > LargeScale || stretches.maxCoeff() > LargestScale ||
                       stretches.minCoeff() < 1 / LargestScale;
  return isLarge ? "lengths change by factors from " + Figure(stretches.minCoeff(), 2) + " to " +
                     Figure(stretches.maxCoeff(), 2)
                 : "";
}

void
JudgeScale(const Findings & findings, RegistrationReport & report)
{
  const Eigen::VectorXd stretches = StretchesOf(findings.linear, findings.dimension);
  const std::string     scales = LargeScalesOf(findings.linear, findings.dimension);
  if (!scales.empty() && stretches.maxCoeff() > LargestUnevenness * stretches.minCoeff() && IsWeak(findings, report))
  {
    report.Doubt(ImplausibleScale + scales);
  }
}

bool
HasReason(const RegistrationReport & report, const char * start)
{
  return std::any_of(report.reasons.begin(), report.reasons.end(),
                     [start](const std::string & reason) { return reason.rfind(start, 0) == 0; });
}
} // namespace

void
JudgeSimilarity(double before, RegistrationReport & report)
{
  if (report.similarityAfter < LeastKeptSimilarity * before && !HasReason(report, GotWorse))
  {
    report.Doubt(GotWorse + Figure(before, 2) + " to " + Figure(report.similarityAfter, 2));
  }
}

void
MentionScale(const AffineMap & fitted, int dimension, RegistrationReport & report)
{
  if (const std::string scales = LargeScalesOf(fitted, dimension);
      !scales.empty() && !HasReason(report, ImplausibleScale))
  {
    report.warnings.push_back("the images differ in scale, so a header's spacing may be wrong: " + scales);
  }
}

void
Judge(const Findings & findings, RegistrationReport & report)
{
  if (findings.mirroredAlignment > MostAlignmentByLuck &&
      OddsOf({ 0, findings.mirroredAlignment }) > MirrorAdvantage * OddsOf({ 0, findings.unmirroredAlignment }))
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
  if (!findings.isConstant)
  {
    if (report.similarityAfter < LeastKeptSimilarity * findings.similarityUndeformed)
    {
      report.Doubt("the deformation made the match worse: it lowered mutual information from " +
                   Figure(findings.similarityUndeformed, 2) + " to " + Figure(report.similarityAfter, 2) +
                   ", so an affine transform may be better");
    }
    JudgeSimilarity(findings.similarityByHeaders, report);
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
