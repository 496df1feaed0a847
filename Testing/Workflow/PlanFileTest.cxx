#include "Pair/PlanFile.h"
#include "BackendTest.h"
#include "Command.h"
#include "IO/Outputs.h"
#include "Painted.h"
#include "clregErrors.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
// As format version 1 has it, with every key.
const std::string Whole = R"({"format_version": 1,
  "start": {"method": "matrix", "matrix": [[1, 0, 0, 0.1], [0, 1, 0, 0], [0, 0, 1, 0]], "from": "axes"},
  "ignore": {"fixed": {"blank": 0, "beyond_aperture": true}, "moving": {"blank": -1024, "above": 3000.5}},
  "stages": [
    {"model": "rigid", "continues": false, "dropped": true, "flattens": true, "terms": [{"name": "mi", "weight": 1, "bins": 16}],
     "optimizer": {"name": "adam", "mean_decay": 0.9, "square_decay": 0.99},
     "levels": [{"shrink": 2, "iterations": 80, "step": 0.1, "samples": 4096}]},
    {"model": "bspline", "continues": false, "terms": [{"name": "ncc", "weight": 1}, {"name": "diffusion", "weight": 0.3}],
     "optimizer": {"name": "adam", "mean_decay": 0.6, "square_decay": 0.99},
     "levels": [{"shrink": 1, "iterations": 8, "step": 0.35, "links": 3, "grid_spacing": [6, 7, 8], "weights": {"diffusion": 0}}]}],
  "output": {"interpolation": "cubic", "default": "nan", "type": "float32"}})";

StoredPlan
Read(const std::string & text)
{
  Context context;
  context.texts["p.json"] = text;
  return ReadPlan(context, "p.json");
}

std::string
With(const std::string & from, const std::string & to)
{
  return std::string(Whole).replace(Whole.find(from), from.size(), to);
}

class PlanCommand : public BackendTest
{
protected:
  PlanCommand()
  {
    constexpr Extent size{ 64, 56, 1 };
    WriteImage(Painted(size, Centred(size), [](const Vector & p) { return Phantom(p, 26); }), folder / "a.mha", 1);
    const Chain truth{ RandomSpline(random, size, Centred(size), 20, 3), Rotation(130, { 0, 0, 1 }) };
    WriteImage(Painted(size, Centred(size), [&](const Vector & p) { return Phantom(Through(truth, p), 26); }),
               folder / "b.mha", 1);
  }

  Outcome
  Run(std::vector<std::string> arguments, const std::string & output) const
  {
    arguments.insert(arguments.end(), { "-o", folder / output, "--backend", NameOf(GetParam()) });
    return RunClreg(arguments);
  }

  Outcome
  Register(std::vector<std::string> options, const std::string & output) const
  {
    options.insert(options.begin(), { "register", folder / "a.mha", folder / "b.mha" });
    return Run(options, output);
  }

  const ScratchFolder folder;
};
} // namespace

TEST(PlanFiles, AreWrittenAsTheyAreRead)
{
  for (const std::string & text :
       { Whole, "\xEF\xBB\xBF// Mine.\r\n" + With(R"("model": "rigid")", R"("Model": "RIGID")"), With("80", "8.0e1"),
         R"({"stages": [{"name": "warp"}], "plan": )" + Whole + "}" })
  {
    EXPECT_EQ(JsonOf(Read(text)), Json::parse(Whole)) << text;
  }
  EXPECT_EQ(Read(With("[6, 7, 8]", "5")).plan.stages[1].levels[0].gridSpacing, (Vector{ 5, 5, 5 }));
}

TEST(PlanFiles, ThatAreBadGetOneLineThatNamesTheKey)
{
  for (const auto & [text, words] : std::vector<std::pair<std::string, std::string>>{
         { With("\"iterations\"", "\"iteration\""), "stages[0].levels[0].iteration: is not one of" },
         { With("80", "0"), "stages[0].levels[0].iterations: must be above 0" },
         { With("80", "1e30"), "stages[0].levels[0].iterations: must be from" },
         { With("80", "\"80\""), "stages[0].levels[0].iterations: must be a number" },
         { With("80", "8.5"), "stages[0].levels[0].iterations: must be a whole" },
         { With("\"shrink\": 2", "\"shrink\": 3"), "stages[0].levels[0].shrink: must be a power of two" },
         { With("\"shrink\": 2,", ""), "stages[0].levels[0]: lacks the key shrink" },
         { With("\"samples\": 4096", "\"links\": 2"), "stages[0].levels[0].links: needs a bspline" },
         { With("\"rigid\"", "\"elastic\""), "stages[0].model: 'elastic' is not one of" },
         { With("false", "true"), "stages[0].continues" },
         { With("\"mi\"", "\"nmi\""), "stages[0].terms[0].name: 'nmi' is not one of mi" },
         { With("\"mi\"", "\"lncc\""), "stages[0].terms[0].name: lncc needs a bspline" },
         { With("\"bins\": 16", "\"bins\": 64"), "stages[0].terms[0].bins: must be from 8 to 32" },
         { With("\"bins\"", "\"radius\""), "stages[0].terms[0].radius: is not a setting of mi" },
         { With("0.3}", "-1}"), "stages[1].terms[1].weight" },
         { With("\"ncc\"", "\"diffusion\""), "stages[1].terms[1].name: diffusion is there twice" },
         { With(R"({"name": "ncc", "weight": 1}, )", ""), "stages[1].terms: needs a similarity" },
         { With("{\"diffusion\": 0}", "{\"ncc\": 0}"), "stages[1].levels[0].weights: leave no similarity" },
         { With("{\"diffusion\": 0}", "{\"mi\": 1}"), "stages[1].levels[0].weights.mi" },
         { With("[6, 7, 8]", "[6]"), "stages[1].levels[0].grid_spacing: must be a list of 3" },
         { With("\"adam\"", "\"lbfgs\""), "stages[0].optimizer.name" },
         { With("0.9,", "1,"), "stages[0].optimizer.mean_decay" },
         { With("[1, 0, 0,", "[0, 0, 0,"), "start.matrix" },
         { With("\"matrix\",", "\"headers\","), "start: the key matrix" },
         { With("\"cubic\"", "3"), "output.interpolation" },
         { With("1,", "2, \"new\": 0,"), "format_version: is newer" },
         { With("\"step\": 0.1", "\"Shrink\": 4"), "gives the key Shrink twice" },
         { R"({"stages": []})", "stages: must be a list that is not empty" },
         { R"({"mutual_information": {}, "stages": []})", "has no plan" },
         { Whole.substr(0, 200), "is not JSON" },
         { std::string(100000, '['), "nested too deeply" },
         { Whole + std::string(5000000, ' '), "4 MB" } })
  {
    EXPECT_TRUE(ThrowsWith<InputError>(words, [&bad = text] { Read(bad); })) << words;
  }
}

TEST(PlanFiles, ThatAreDamagedGiveAPlanOrAnInputError)
{
  std::mt19937 random(3);
  int          refused = 0;
  for (int trial = 0; trial < 1000; ++trial)
  {
    std::string text = Whole;
    text[random() % text.size()] = "{}[]\",:-09e "[random() % 12];
    try
    {
      EXPECT_EQ(Read(text).plan.stages.size(), 2);
    }
    catch (const InputError &)
    {
      ++refused;
    }
  }
  EXPECT_GT(refused, 700);
}

CLREG_TEST_ON_BOTH_BACKENDS(PlanCommand);

TEST_P(PlanCommand, RepeatsAReportsResultBitForBit)
{
  WriteText(folder / "p.txt", "(Transform EulerTransform)(Metric AdvancedMeanSquares)(DefaultPixelValue 3)");
  for (const std::vector<std::string> & options : { std::vector<std::string>(), { "-p", folder / "p.txt" } })
  {
    ASSERT_EQ(Register(options, "first").status, 0);
    const Outcome outcome = Register({ "--plan", folder / "first/report.json" }, "again");
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    const Json report = Json::parse(ContentsOf(folder / "again/report.json"));
    EXPECT_EQ(report["backend"], NameOf(GetParam()));
    EXPECT_EQ(report["plan"], Json::parse(ContentsOf(folder / "first/report.json"))["plan"]);
    EXPECT_TRUE(ContentsOf(folder / "again/warped.nii.gz") == ContentsOf(folder / "first/warped.nii.gz"));
    const auto mapped = [&](const std::string & result)
    {
      WriteText(folder / "points.txt", "1 2\n-13 7\n9 -11\n");
      return RunClreg({ "points", folder / "points.txt", "-t", folder / (result + "/transform.h5"), "-o", "-" }).output;
    };
    EXPECT_EQ(mapped("again"), mapped("first"));
  }
  EXPECT_EQ(Register({ "--plan", folder / "first/report.json", "--quality", "best" }, "no").errors,
            "clreg: --plan: cannot go with --quality\n");
  EXPECT_NE(Register({ "--plan", folder / "first/report.json" }, "first").errors.find("is also an input"),
            std::string::npos);
}

TEST_P(PlanCommand, RunsABatchAgainWhenThePlanChangesAndNotAtAllWhenItIsBad)
{
  WriteText(folder / "pairs.csv", "fixed,moving\na.mha,b.mha\n");
  const auto batch = [&] { return Run({ "batch", folder / "pairs.csv", "--plan", folder / "p.json" }, "out"); };
  WriteText(folder / "p.json", R"({"stages": [{"model": "rigid"}]})");
  EXPECT_EQ(batch().output.find("earlier run"), std::string::npos);
  EXPECT_NE(batch().output.find("earlier run"), std::string::npos);
  WriteText(folder / "p.json", R"({"stages": [{"model": "affine"}]})");
  EXPECT_EQ(batch().status, 0);
  EXPECT_EQ(Json::parse(ContentsOf(folder / "out/1-b/report.json"))["transform"], "affine");
  WriteText(folder / "p.json", R"({"stages": [{}]})");
  EXPECT_EQ(batch().errors, "clreg: " + folder / "p.json" + ": stages[0]: lacks the key model\n");
}
} // namespace clreg::testing::CLREG_THIS_FILE
