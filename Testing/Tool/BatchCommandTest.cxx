#include "BackendTest.h"
#include "BuildFacts.h"
#include "Command.h"
#include "IO/Csv.h"
#include "IO/Outputs.h"
#include "Painted.h"
#include "Report/Json.h"
#include "Shapes.h"

#include <set>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
namespace fs = std::filesystem;

class BatchCommand : public BackendTest
{
protected:
  BatchCommand()
  {
    Save("fixed.mha", 0);
    Save("a.mha", 2);
    Save("b.mha", -1);
    WriteImage(Painted(size, Centred(size), [this](const Vector &) { return Uniform(0, 1); }), folder / "noise.mha", 1);
  }

  void
  Save(const std::string & name, double shift) const
  {
    const auto valueAt = [shift](const Vector & at) { return Phantom({ at[0] - shift, at[1], 0 }, 24); };
    WriteImage(Painted(size, Centred(size), valueAt), folder / name, 1);
  }

  Outcome
  Run(const std::string & manifest, const std::string & transform = "rigid") const
  {
    WriteText(folder / "pairs.csv", manifest);
    return RunClreg({ "batch", folder / "pairs.csv", "-o", folder / "out", "--transform", transform, "--backend",
                      NameOf(GetParam()) });
  }

  const Extent        size{ 56, 52, 1 };
  const ScratchFolder folder;
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(BatchCommand);

TEST_P(BatchCommand, GoesOnAfterFilesThatCrashTheirReader)
{
  if (!fs::exists(CLREG_BUILT_CRASHER))
  {
    GTEST_SKIP() << "The library that crashes is not here.";
  }
  Save("crashes.mha", 1);
  Save("crashes late.mha", 1);
  const ScopedVariable preload("LD_PRELOAD", CLREG_BUILT_CRASHER);
  const Outcome        outcome =
    Run("name,fixed,moving\nc,fixed.mha,crashes.mha\nd,crashes late.mha,a.mha\na,fixed.mha,a.mha\nb,fixed.mha,b.mha\n");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_NE(outcome.errors.find("2 ok, 0 doubtful, 2 failed"), std::string::npos) << outcome.errors;
  EXPECT_NE(ContentsOf(folder / "out/summary.csv").find("crashes.mha: is damaged"), std::string::npos);
  EXPECT_TRUE(fs::exists(folder / "out/b/warped.nii.gz"));
  const Outcome alone = RunClreg({ "register", folder / "fixed.mha", folder / "crashes.mha", "-o", folder / "one" });
  EXPECT_EQ(alone.status, 2);
  EXPECT_NE(alone.errors.find("made its reader fail"), std::string::npos) << alone.errors;
}

TEST_P(BatchCommand, GivesWhatRegisterDoesPassesOverABadPairAndListsTheWorstFirst)
{
  const Outcome outcome =
    Run("name,fixed,moving\n=1+1,fixed.mha,a.mha\n<i>&'x,fixed.mha,noise.mha\nlost,fixed.mha,<b>.mha\n");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_NE(outcome.errors.find("1 ok, 0 doubtful, 2 failed"), std::string::npos) << outcome.errors;
  RunClreg({ "register", folder / "fixed.mha", folder / "a.mha", "-o", folder / "one", "--transform", "rigid",
             "--backend", NameOf(GetParam()) });
  ASSERT_TRUE(fs::exists(folder / "one/warped.nii.gz"));
  EXPECT_TRUE(ContentsOf(folder / "out/=1+1/warped.nii.gz") == ContentsOf(folder / "one/warped.nii.gz"));

  const std::vector<CsvRow> rows = ParseCsv(ContentsOf(folder / "out/summary.csv"), ',');
  ASSERT_EQ(rows.size(), 4);
  EXPECT_EQ(rows[1].cells[0], "'=1+1");
  EXPECT_EQ(rows[1].cells[5], NameOf(GetParam()));
  EXPECT_EQ(rows[1].cells[3] + rows[2].cells[3] + rows[3].cells[3], "okfailedfailed");
  EXPECT_EQ(rows[0].cells.back() + rows[1].cells.back() + rows[3].cells.back(), "version" CLREG_VERSION CLREG_VERSION);
  const std::string page = ContentsOf(folder / "out/index.html");
  EXPECT_EQ(page.find("<b>"), std::string::npos);
  EXPECT_LT(page.find(">lost<"), page.find("href='_i_%26%27x/report.html'"));
  EXPECT_LT(page.find("href='_i_%26%27x/report.html'"), page.find("href='%3d1%2b1/report.html'"));
  EXPECT_NE(page.find("href='%3d1%2b1/report.html'"), std::string::npos);
}

TEST_P(BatchCommand, RedoesOnlyWhatIsMissingOrHasChanged)
{
  const std::string manifest = "fixed,moving\nfixed.mha,a.mha\nfixed.mha,b.mha\n";
  const auto        kept = [&](const std::string & transform = "rigid")
  {
    const std::string output = Run(manifest, transform).output;
    return std::string(output.find("1-a  ok, from") != std::string::npos ? "a" : "") +
           (output.find("2-b  ok, from") != std::string::npos ? "b" : "");
  };
  EXPECT_EQ(kept(), "");
  EXPECT_EQ(kept(), "ab");
  fs::remove(folder / "out/1-a/transform.h5");
  EXPECT_EQ(kept(), "b");
  Save("b.mha", 1);
  EXPECT_EQ(kept(), "a");
  EXPECT_EQ(kept("translation"), "");
}

TEST_P(BatchCommand, RunsAPairAgainWhenAFileThatItsInputsNameHasChanged)
{
  const auto link = [&](const std::string & name, const std::string & shift, const std::string & earlier)
  {
    WriteText(folder / name, "(Transform \"TranslationTransform\")\n(FixedImageDimension 2)\n(TransformParameters " +
                               shift + " 0)\n(InitialTransformParametersFileName \"" + earlier + "\")\n");
  };
  link("first.txt", "1", "NoInitialTransform");
  link("second.txt", "1", "first.txt");
  const std::string whole = ContentsOf(folder / "a.mha");
  WriteText(folder / "a.mhd", whole.substr(0, whole.find("LOCAL")) + "pixels.dat\n");
  WriteText(folder / "pixels.dat", whole.substr(whole.find("LOCAL") + 6));
  const auto isSkipped = [&]
  {
    const Outcome outcome = Run("fixed,moving,initial\nfixed.mha,a.mhd,second.txt\n");
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return outcome.output.find("earlier run") != std::string::npos;
  };
  EXPECT_FALSE(isSkipped());
  EXPECT_TRUE(isSkipped());
  link("first.txt", "0.5", "NoInitialTransform");
  EXPECT_FALSE(isSkipped());
  fs::last_write_time(folder / "pixels.dat", fs::file_time_type::clock::now() + std::chrono::seconds(5));
  EXPECT_TRUE(isSkipped());
  WriteText(folder / "pixels.dat", ContentsOf(folder / "pixels.dat").replace(0, 1, "?"));
  EXPECT_FALSE(isSkipped());
}

TEST_P(BatchCommand, ResumesAFolderAsTheFirstReleaseWroteIt)
{
  ASSERT_EQ(Run("fixed,moving\nfixed.mha,a.mha\n").status, 0);
  Json expected{ { "method", "rigid auto default 0x1p+0 0x0p+0 -1 -1 -1 0 0x0p+0" } };
  for (const auto & [key, path] : { std::pair("fixed", folder / "fixed.mha"), { "moving", folder / "a.mha" } })
  {
    const std::uint64_t time =
      std::chrono::duration_cast<std::chrono::microseconds>(fs::last_write_time(path).time_since_epoch()).count();
    expected[key] = { { "path", path }, { "bytes", fs::file_size(path) }, { "time", std::to_string(time) } };
  }
  Json report = Json::parse(ContentsOf(folder / "out/1-a/report.json"));
  report["inputs"] = expected;
  for (const char * key : { "plan", "version", "files" })
  {
    report.erase(key);
  }
  WriteText(folder / "out/1-a/report.json", report.dump());
  EXPECT_NE(Run("fixed,moving\nfixed.mha,a.mha\n").output.find("ok, from an earlier run"), std::string::npos);
  Save("a.mha", 1);
  const Outcome changed = Run("fixed,moving\nfixed.mha,a.mha\n");
  EXPECT_EQ(changed.status, 0) << changed.errors;
  EXPECT_EQ(changed.output.find("earlier run"), std::string::npos);
}

TEST_P(BatchCommand, RefusesAnInputThatAnotherPairWouldOverwrite)
{
  ASSERT_EQ(Run("name,fixed,moving\na,fixed.mha,a.mha\n").status, 0);
  const std::string earlier = ContentsOf(folder / "out/a/warped.nii.gz");
  const Outcome     outcome = Run("name,fixed,moving\na,fixed.mha,b.mha\nb,fixed.mha,out/a/warped.nii.gz\n");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_NE(outcome.errors.find("the results of 'a' would overwrite"), std::string::npos) << outcome.errors;
  EXPECT_TRUE(ContentsOf(folder / "out/a/warped.nii.gz") == earlier);
}

TEST(BatchOnSeveralDevices, UsesEachOfTheBestKind)
{
  const ScratchFolder  folder;
  const ScopedVariable devices("POCL_DEVICES", "pthread basic");
  const Json           listed = Json::parse(RunClreg({ "devices", "--json" }).output);
  std::set<Json>       expected;
  std::string          manifest = "fixed,moving\n";
  for (const Json & device : listed)
  {
    expected.insert(device["type"] == listed[0]["type"] ? device["name"] : listed[0]["name"]);
    manifest += "a.mha,a.mha\n";
  }
  WriteImage(Painted({ 40, 36, 1 }, Centred({ 40, 36, 1 }), [](const Vector & at) { return Phantom(at, 18); }),
             folder / "a.mha", 1);
  WriteText(folder / "pairs.csv", manifest);
  ASSERT_EQ(
    RunClreg({ "batch", folder / "pairs.csv", "-o", folder.path, "--transform", "translation", "--backend", "opencl" })
      .status,
    0);
  std::set<Json> used;
  for (std::size_t n = 1; n <= listed.size(); ++n)
  {
    used.insert(Json::parse(ContentsOf(folder / (std::to_string(n) + "-a/report.json")))["device"]);
  }
  EXPECT_EQ(used, expected);
}

TEST(Command, RegistersOnThreadsThatWouldFinishBeforeAGPUOpens)
{
  const ScratchFolder folder;
  const Extent        size{ 560, 540, 1 };
  WriteImage(Painted(size, Centred(size), [](const Vector & at) { return Phantom(at, 240); }), folder / "a.mha", 1);
  for (const std::string threads : { "1", "2" })
  {
    RunClreg({ "register", folder / "a.mha", folder / "a.mha", "-o", folder / threads, "--quality", "fast", "--backend",
               "auto", "--threads", threads });
    const Json report = Json::parse(ContentsOf(folder / (threads + "/report.json")));
    EXPECT_EQ(report.at("fallback_reason").dump().find("finish before") != std::string::npos, threads == "2");
    EXPECT_TRUE(threads == "1" || report.at("backend") == "cpu");
  }
}

TEST(Command, DescribesItselfToManAndBash)
{
  EXPECT_EQ(RunClreg({ "--version" }).output, "clreg " CLREG_VERSION "\n");
  EXPECT_NE(RunClreg({ "manual" }).output.find(".SS batch"), std::string::npos);
  const std::string script =
    RunClreg({ "completion" }).output + "COMP_WORDS=($@); COMP_CWORD=$(($# - 1)); _clreg; echo ${COMPREPLY[@]}";
  EXPECT_EQ(RunProgram("bash", { "-c", script, "-", "clreg", "reg" }).output, "register\n");
  EXPECT_EQ(RunProgram("bash", { "-c", script, "-", "clreg", "batch", "--me" }).output, "--metric\n");
  EXPECT_EQ(RunProgram("bash", { "-c", script, "-", "clreg", "register", "--metric", "mi" }).output, "mi mind\n");
}
} // namespace clreg::testing::CLREG_THIS_FILE
