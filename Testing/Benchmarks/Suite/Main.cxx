// Prints the tables of docs/explanation/accuracy.md: the default registration of every pair under a folder or, with
// --verdicts, how damaged copies of them are judged. Each result also gets a line on stderr.
#include "Compute/Text.h"
#include "Painted.h"
#include "RealPairs.h"

#include <chrono>
#include <iostream>
#include <map>
#include <set>
#include <thread>

namespace clreg::testing
{
namespace
{
namespace fs = std::filesystem;

struct Case
{
  std::string name;
  std::string kind; // The name without its number.
  RealPair    pair;
};

std::vector<Case>
CasesIn(const fs::path & data)
{
  std::set<fs::path> folders;
  for (const fs::directory_entry & entry : fs::recursive_directory_iterator(data))
  {
    const auto has = [&entry](const char * name) { return fs::exists(entry.path() / name); };
    if ((has("fixed_points.txt") || has("fixed_seg.nii.gz")) && !has("fixed_tumour.nii.gz"))
    {
      folders.insert(entry.path());
    }
  }
  std::vector<Case> cases;
  for (const fs::path & folder : folders)
  {
    const std::string name = folder.filename();
    cases.push_back(
      { name, std::isdigit(name.back()) != 0 ? name.substr(0, name.rfind('-')) : name, ReadRealPair(folder) });
  }
  return cases;
}

// Of the fixed image's landmarks, or of some of its labelled voxels.
double
RoundTripError(const Side & fixed, Chain there, const Chain & back)
{
  RealPair home{ { fixed.image, {}, fixed.points }, {} };
  if (fixed.points.empty() && fixed.labels)
  {
    const std::vector<double> labels = NumbersOf(*fixed.labels);
    const Extent              size = ExtentOf(fixed.labels->view.region.size);
    for (std::ptrdiff_t n = 0; n < CountOf(size); n += ScatteredStep(size, 20000))
    {
      home.fixed.points.insert(home.fixed.points.end(), labels[n] != 0 ? 1 : 0,
                               fixed.labels->view.indexToWorld(IndexAt(size, n)));
    }
  }
  home.moving.points = home.fixed.points;
  there.insert(there.end(), back.begin(), back.end());
  return ScoreOf({}, home, there);
}

// The stages that ran, and their first terms.
std::string
ModelOf(const Plan & plan)
{
  std::vector<std::string> names;
  for (const Stage & stage : plan.stages)
  {
    names.insert(names.end(), stage.isDropped ? 0 : 1, NameOf(stage.model) + (" by " + stage.terms.front().name));
  }
  return names.empty() ? "no stage" : Joined(names, " and ");
}

void
PrintAccuracy(const Execution & execution, const std::vector<Case> & cases)
{
  std::map<std::string, std::vector<std::array<double, 6>>> figures;
  std::map<std::string, std::vector<std::string>>           verdicts;
  for (const auto & [name, kind, pair] : cases)
  {
    const RealPair           swapped{ pair.moving, pair.fixed };
    const Chain              back = Registered(execution, swapped).transform; // This warms the device too.
    const auto               start = std::chrono::steady_clock::now();
    const RegistrationResult result = Registered(execution, pair);
    const double             milliseconds =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    const auto & row = figures[kind + (pair.fixed.points.empty() ? ", Dice" : ", error")].emplace_back(
      std::array{ ScoreOf(execution, pair, {}), ScoreOf(execution, pair, result.transform),
                  ScoreOf(execution, swapped, back), RoundTripError(pair.fixed, result.transform, back),
                  static_cast<double>(FoldedVoxels(execution, pair.fixed.image, result.transform)), milliseconds });
    verdicts[kind].emplace_back(NameOf(result.report.verdict));
    std::cerr << name << ": " << Figure(row[0], 3) << " to " << Figure(row[1], 3) << " (swapped " << Figure(row[2], 3)
              << "), " << result.report.verdict << ", " << ModelOf(result.report.plan) << ", "
              << Figure(milliseconds, 0) << " ms\n";
  }
  std::cout << "| Kind | Before | After | Swapped | Round trip | Folded voxels | ms | Verdicts "
               "|\n|---|---|---|---|---|---|---|---|\n";
  for (const auto & [title, rows] : figures)
  {
    std::cout << "| " << title;
    for (std::size_t column = 0; column < rows[0].size(); ++column)
    {
      const double sum = std::accumulate(rows.begin(), rows.end(), 0.0,
                                         [column](double so, const auto & row) { return so + row[column]; });
      std::cout << " | " << Figure(column == 4 ? sum : sum / static_cast<double>(rows.size()), column < 4 ? 3 : 0);
    }
    std::cout << " | " << Joined(verdicts[title.substr(0, title.find(','))], ", ") << " |\n";
  }
}

struct Damage
{
  std::string          name;
  Side                 moving;
  RegistrationSettings settings{};
  double               scale = 1; // Of the moving image's millimetres.
};

std::vector<Damage>
DamagesOf(const Side & moving, const Side & stranger)
{
  const Vector centre = moving.Centre();
  const bool   isFlat = moving.image.dimension == 2;
  const double width =
    moving.image.view.indexToWorld.Scales()[0] * static_cast<double>(moving.image.view.region.size[0]);
  const AffineMap toCentre = AffineMap::Translation(centre);
  const auto      scaled = [&](const Vector & factors)
  { return Relocated(moving, toCentre * AffineMap::Scaling(factors) * toCentre.Inverse()); };
  const auto turn = [&](double degrees) {
    return Rotation(degrees, isFlat ? Vector{ 0, 0, 1 } : Vector{ 1, 2, 3 }, centre);
  };
  const Side larger = scaled({ 1.6, 1.6, isFlat ? 1 : 1.6 });

  const std::vector<double> values = NumbersOf(moving.image);
  const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
  std::mt19937                     random(1); // NOLINT(cert-msc51-cpp): runs repeat.
  std::normal_distribution<double> noise(0, 0.03 * (*highest - *lowest));
  RegistrationSettings             rigid;
  rigid.transform = TransformKind::Rigid;
  RegistrationSettings misled;
  misled.initial = { turn(120) };
  std::vector<Damage> damages{
    { "None", moving },
    { "Header turned and shifted", Relocated(moving, AffineMap::Translation({ width, -width / 2, 0 }) * turn(25)) },
    { "Header turned over", Relocated(moving, turn(170)) },
    { "Spacing times 1.6", larger, {}, 1.6 },
    { "The same, rigid", larger, rigid, 1.6 },
    { "Padded", Padded(moving, 6) },
    { "Inverted", Repainted(moving, [top = *highest](double value, const Vector &) { return top - value; }) },
    { "Bent", Bent(moving, 0.015) },
    { "Shading", Shaded(moving) },
    { "Noise", Repainted(moving, [&](double value, const Vector &) { return value + noise(random); }) },
    { "Hot spot", WithHotSpot(moving, AffineMap::Translation({ width / 5, 0, 0 })(centre), width / 12) },
    { "Header mirrored", scaled({ -1, 1, 1 }) },
    { "Wrong initial transform", moving, misled }
  };
  if (!isFlat)
  {
    damages.push_back({ "Another organ", { stranger.image } });
  }
  return damages;
}

// Beside the undamaged pair's score: 0 for right, 1 for clearly wrong, and 2 for neither.
std::size_t
GradeOf(double score, double usual, const Side & fixed)
{
  const double loss = fixed.points.empty() ? (usual - score) / 0.05 : (score - usual) / (2 * fixed.Spacing());
  return loss < 1 ? 0 : loss > 4 ? 1 : 2;
}

void
PrintVerdicts(const Execution & execution, const std::vector<Case> & cases)
{
  std::map<std::string, std::array<std::array<int, 2>, 3>> counts; // By grade: the results, and those called good.
  for (std::size_t n = 0; n < cases.size(); ++n)
  {
    const auto & [name, kind, pair] = cases[n];
    const auto strangerAt = [&](std::size_t step) -> const Case & { return cases[(n + step) % cases.size()]; };
    const auto isHead = [](const std::string & one)
    { return one == "brain" || one == "lpba" || one == "head-to-brain" || one == "t1-epi"; };
    std::size_t step = cases.size() / 3;
    while (step < cases.size() && (strangerAt(step).kind == kind || strangerAt(step).pair.moving.image.dimension == 2 ||
                                   (isHead(strangerAt(step).kind) && isHead(kind))))
    {
      ++step;
    }
    double usual = 0;
    for (const Damage & damage : DamagesOf(pair.moving, strangerAt(step).pair.moving))
    {
      const RealPair           damaged{ pair.fixed, damage.moving };
      const RegistrationResult result = Registered(execution, damaged, damage.settings);
      const bool               hasTruth = damage.moving.labels || !damage.moving.points.empty();
      const double             score =
        hasTruth ? ScoreOf(execution, damaged, result.transform) / (pair.fixed.points.empty() ? 1 : damage.scale) : 0;
      usual = damage.name == "None" ? score : usual;
      const std::size_t grade = hasTruth ? GradeOf(score, usual, pair.fixed) : 1;
      for (const char * row : { damage.name.c_str(), "Total" })
      {
        ++counts[row][grade][0];
        counts[row][grade][1] += result.report.verdict == Verdict::Good ? 1 : 0;
      }
      std::cerr << name << ", " << damage.name << ": " << Figure(score, 3) << ", "
                << std::array{ "right", "wrong", "neither" }.at(grade) << ", " << result.report.verdict << ", edges "
                << Figure(result.report.edgeAlignment, 2) << ' ' << Joined(result.report.reasons, "; ") << '\n';
    }
  }
  std::cout << "| Damage | Right, and `good` | Clearly wrong, and not `good` | Neither |\n|---|---|---|---|\n";
  for (const auto & [name, graded] : counts)
  {
    std::cout << "| " << name << " | " << graded[0][1] << " of " << graded[0][0] << " | " << graded[1][0] - graded[1][1]
              << " of " << graded[1][0] << " | " << graded[2][0] << " |\n";
  }
}
} // namespace
} // namespace clreg::testing

int
main(int count, char ** arguments)
try
{
  const std::vector<std::string> words(arguments + 1, arguments + count);
  const bool                     judgesVerdicts = words.size() == 2 && words[1] == "--verdicts";
  if (words.size() != (judgesVerdicts ? 2 : 1) || !std::filesystem::is_directory(words[0]))
  {
    std::cerr << "Usage: CLRegistrationSuite DATA_FOLDER [--verdicts]\n";
    return 2;
  }
  const clreg::Execution execution{
    clreg::DefaultBackend(), static_cast<int>(std::thread::hardware_concurrency()), {}, "suite"
  };
  (judgesVerdicts ? clreg::testing::PrintVerdicts : clreg::testing::PrintAccuracy)(execution,
                                                                                   clreg::testing::CasesIn(words[0]));
  return 0;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
