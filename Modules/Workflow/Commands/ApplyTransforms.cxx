#include "Commands/ApplyOutputs.h"
#include "Output/OutputFolder.h"
#include "Workflow/RegisterOptions.h"
#include "clregErrors.h"
#include "clregFields.h"

#include <fstream>

namespace clreg
{
namespace
{
constexpr const char * NameOfInverse = "the inverse";

bool
IsOfEachVolume(const Context & context, const std::string & name)
{
  std::error_code ignored;
  return context.seriesOfTransforms.count(name) > 0 ||
         (context.transforms.count(name) == 0 && std::filesystem::is_directory(name, ignored));
}

// A volume that failed has no file, and only the report tells that from a file that was lost.
std::vector<Chain>
ChainsInFolder(Context & context, const std::string & name, int & dimension)
{
  namespace fs = std::filesystem;
  const fs::path folder =
    fs::is_directory(fs::path(name) / "transforms") ? fs::path(name) / "transforms" : fs::path(name);
  const Json report = Json::parse(std::ifstream(folder / ".." / ReportName), nullptr, false);
  const Json members = report.contains("members") && report["members"].is_array() ? report["members"] : Json::array();
  std::vector<Chain> chains;
  for (std::size_t n = 0;; ++n)
  {
    const fs::path file = folder / fs::path(TransformFileOf(n)).filename();
    if (!fs::exists(file) && n >= members.size())
    {
      return n > 0 ? chains
                   : throw InputError(name + ": is a folder with no 0000.h5, so it holds no series' transforms");
    }
    if (!fs::exists(file) && members[n].contains("verdict") && members[n]["verdict"] == "failed")
    {
      chains.emplace_back();
      continue;
    }
    const StoredTransform one = context.ReadTransforms({ file.string() }, dimension);
    dimension = one.dimension;
    chains.push_back(one.chain);
  }
}

// One after another, they would move every volume by the motions of all.
void
CheckNoVolumesAreChained(const std::vector<std::string> & names)
{
  for (std::size_t n = 1; n < names.size(); ++n)
  {
    const std::filesystem::path folder = std::filesystem::path(names[n]).parent_path().parent_path();
    if (names[n - 1] == (folder / TransformFileOf(0)).string() && names[n] == (folder / TransformFileOf(1)).string())
    {
      throw InputError(names[n] + ": is one volume's transform; to give each volume its own, name their folder");
    }
  }
}

Chain
InverseOn(Context & context, const Chain & chain, const Image & grid)
{
  if (KnotCountOf(chain) == 0)
  {
    return { LinearPartOf(chain).Inverse() };
  }
  const Image field = grid.Blank(PixelType::Float32, PixelKind::Vector, grid.dimension);
  context.execution.caller = "CLTransformToDisplacementFieldFilter";
  context.Warn(UnreachedWarning(ChainToField(context.execution, chain, field.view, { true }).unreached,
                                grid.view.region.Count(), "voxels"));
  return { DisplacementField{ field.View(), field.pixels } };
}
} // namespace

std::vector<StoredTransform>
TransformsOfVolumes(Context & context, const ApplyValues & values)
{
  const std::vector<std::string> & names = values.transforms;
  const auto                       isOwn = [&](const std::string & name) { return IsOfEachVolume(context, name); };
  CheckNoVolumesAreChained(names);
  if (std::none_of(names.begin(), names.end(), isOwn))
  {
    return {};
  }
  int                             dimension = 0;
  std::vector<std::vector<Chain>> steps;
  std::size_t                     count = 1;
  for (auto name = names.begin(); name != names.end();)
  {
    std::vector<Chain> & chains = steps.emplace_back();
    const auto           end = isOwn(*name) ? name + 1 : std::find_if(name, names.end(), isOwn);
    if (!isOwn(*name))
    {
      const StoredTransform shared =
        context.ReadTransforms({ name, end }, dimension, { values.images.fixed, values.images.moving });
      dimension = shared.dimension;
      chains = { shared.chain };
    }
    else if (context.seriesOfTransforms.count(*name) == 0)
    {
      chains = ChainsInFolder(context, *name, dimension);
    }
    else
    {
      for (const StoredTransform & one : context.seriesOfTransforms.at(*name))
      {
        dimension = dimension == 0 || dimension == one.dimension
                      ? one.dimension
                      : throw InputError(*name + ": differs from the other transforms in dimension");
        chains.push_back(one.chain);
      }
    }
    if (isOwn(*name) && count > 1 && chains.size() != count)
    {
      throw InputError(*name + ": holds " + std::to_string(chains.size()) + " transforms, and the series before it " +
                       std::to_string(count));
    }
    if (const auto failed = std::count_if(chains.begin(), chains.end(), std::mem_fn(&Chain::empty));
        failed > 0 && isOwn(*name))
    {
      context.Warn(*name + ": has no transform for " + std::to_string(failed) +
                   " volumes that failed, so their motion is not corrected");
    }
    count = std::max(count, chains.size());
    name = end;
  }
  std::vector<StoredTransform> all(count, { dimension, {} });
  for (std::size_t n = 0; n < count; ++n)
  {
    for (const std::vector<Chain> & chains : steps)
    {
      const Chain & own = chains[n % chains.size()];
      all[n].chain.insert(all[n].chain.end(), own.begin(), own.end());
    }
  }
  return all;
}

ApplyValues
Inverted(Context & context, ApplyValues values)
{
  values.CheckOutput(context, "");
  Image                        grid = context.ReadGrid(values.reference);
  std::vector<StoredTransform> all = TransformsOfVolumes(context, values);
  const bool                   isShared = all.empty();
  if (isShared)
  {
    all = { values.Read(context, Flattened(grid).dimension == 2 ? 0 : 3, values.input, values.reference) };
  }
  grid = all[0].dimension == 2 ? Flattened(grid) : grid;
  if (grid.dimension != all[0].dimension)
  {
    throw InputError(values.reference + ": is " + std::to_string(grid.dimension) + "-D, but the transform is not");
  }
  for (StoredTransform & one : all)
  {
    one = { one.dimension, InverseOn(context, one.chain, grid) };
  }
  isShared ? void(context.transforms[NameOfInverse] = all[0]) : void(context.seriesOfTransforms[NameOfInverse] = all);
  values.transforms = { NameOfInverse };
  std::swap(values.images.fixed, values.images.moving);
  return values;
}
} // namespace clreg
