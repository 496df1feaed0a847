#include "Diagnostics/Warnings.h"
#include "BackendTest.h"
#include "Shapes.h"

namespace clreg::testing::CLREG_THIS_FILE
{
TEST(Warnings, NameAnImplausibleScaleOrVolumeChangeAndAnAlignmentThatDoesNotPeak)
{
  RegistrationReport sound;
  sound.overlap = 1;
  sound.edgeAlignment = 0.3;
  sound.edgeSharpness = 0.5;
  const auto warnings = [](RegistrationReport report, const Vector & scales)
  {
    AddWarnings(report, Rotation(40, { 1, 2, 3 }) * AffineMap::Scaling(scales), 3);
    return report.warnings.empty() ? "" : report.warnings.front();
  };
  EXPECT_EQ(warnings(sound, { 1.3, 0.8, 1 }), "");
  EXPECT_EQ(warnings(sound, { 1.7, 0.9, 1 }), "implausible scale: lengths change by factors from 0.90 to 1.70");
  RegistrationReport crushed = sound;
  crushed.volumeChange = { 0.05, 2 };
  EXPECT_EQ(warnings(crushed, { 1, 1, 1 }).rfind("implausible volume change", 0), 0);
  RegistrationReport vague = sound;
  vague.edgeSharpness = 0.1;
  EXPECT_NE(warnings(vague, { 1, 1, 1 }).find("unrelated"), std::string::npos);
}
} // namespace clreg::testing::CLREG_THIS_FILE
