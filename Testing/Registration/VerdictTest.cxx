#include "Quality/Verdict.h"
#include "BackendTest.h"
#include "Compute/Text.h"
#include "Shapes.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
// Of weakly but soundly aligned images, but for the change.
std::string
Judged(const std::function<void(Findings &, RegistrationReport &)> & change)
{
  Findings           findings{ Rotation(40, { 1, 2, 3 }) * AffineMap::Scaling({ 1.3, 0.8, 1 }) };
  RegistrationReport report;
  findings.runnerUpRatio = 0.6;
  findings.correlation = [] { return 0.2; };
  report.overlap = 1;
  report.edgeAlignment = 0.3;
  report.edgeSharpness = 0.5;
  change(findings, report);
  Judge(findings, report);
  EXPECT_EQ(report.reasons.empty(), report.verdict == Verdict::Good);
  return NameOf(report.verdict) + (": " + Joined(report.warnings, "; "));
}
} // namespace

TEST(Verdicts, NameEachSignOfFailure)
{
  using ::testing::IsSubstring;
  EXPECT_EQ(Judged([](auto &, auto &) {}), "good: ");
  EXPECT_EQ(Judged(
              [](Findings & found, auto &) {
                found.linear = AffineMap::Scaling({ 1.7, 0.9, 1 });
              }),
            "doubtful: implausible scale: lengths change by factors from 0.90 to 1.70");
  EXPECT_PRED_FORMAT2(IsSubstring, "doubtful: implausible volume change",
                      Judged(
                        [](auto &, RegistrationReport & report) {
                          report.volumeChange = { 0.05, 2 };
                        }));
  EXPECT_PRED_FORMAT2(IsSubstring, "a shifted image scores",
                      Judged([](auto &, RegistrationReport & report) { report.edgeSharpness = 0.1; }));
  EXPECT_PRED_FORMAT2(IsSubstring, "another position scores",
                      Judged([](Findings & found, auto &) { found.runnerUpRatio = 0.9; }));
  EXPECT_PRED_FORMAT2(IsSubstring, "doubtful: the images share too little detail",
                      Judged([](Findings & found, auto &) { found.guess = StartKind::Centres; }));
  EXPECT_PRED_FORMAT2(IsSubstring, "failed: the images look unrelated",
                      Judged([](auto &, RegistrationReport & report) { report.edgeAlignment = 0.03; }));
}

TEST(Verdicts, AFaintAlignmentCountsOnlyWithAnotherWitness)
{
  const auto faint = [](const std::function<void(Findings &)> & change)
  {
    const std::string verdict =
      Judged([&](Findings & found, RegistrationReport & report) { report.edgeAlignment = 0.1, change(found); });
    return verdict.substr(0, verdict.find(':'));
  };
  EXPECT_EQ(faint([](Findings &) {}), "doubtful");
  EXPECT_EQ(faint([](Findings & found) { found.runnerUpRatio = 0.3; }), "good");
  EXPECT_EQ(faint([](Findings & found) { found.runnerUpRatio = 0.3, found.voxels = 2000; }), "failed");
  EXPECT_EQ(faint([](Findings & found) { found.runnerUpRatio = 0.3, found.areSmooth = true; }), "doubtful");
  EXPECT_EQ(faint([](Findings & found) { found.guess = StartKind::Headers; }), "doubtful");
  EXPECT_EQ(faint([](Findings & found) { found.guess = StartKind::Headers, found.correlation = [] { return 0.7; }; }),
            "good");
}

TEST(Verdicts, ADeformationThatAlignsTheEdgesClearsAWeakLinearFit)
{
  const auto change = [](Findings & found, RegistrationReport & report)
  {
    report.edgeSharpness = 0.1;
    found.deformedAlignment = [] { return 0.65; };
  };
  EXPECT_EQ(Judged(change), "good: ");
  const auto withBetterPlace = [&](Findings & found, RegistrationReport & report)
  { change(found, report), found.runnerUpRatio = 2; };
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "another position scores", Judged(withBetterPlace));
}
} // namespace clreg::testing::CLREG_THIS_FILE
