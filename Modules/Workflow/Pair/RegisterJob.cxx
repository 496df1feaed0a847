#include "Workflow/RegisterJob.h"

#include "IO/ElastixParameters.h"
#include "Workflow/Operations.h"
#include "clregErrors.h"

#include <future>

namespace clreg
{
RegisterJob::RegisterJob(const RegisterOptions & options, const Image & grid, const Sources & sources)
  : settings(options.settings)
  , warp(options.warp)
{
  settings.dimension = grid.dimension;
  if (options.fixedPoints.empty() != options.movingPoints.empty() ||
      options.fixedLabels.empty() != options.movingLabels.empty())
  {
    throw InputError("points and labels are scored in pairs, so each needs its partner in the other image");
  }
  ReadImages(options, grid.dimension, sources);
  if (!options.initial.empty())
  {
    const StoredTransform initial = sources.transform(options.initial, grid.dimension);
    settings.initial = initial.chain;
    transformFiles = initial.files;
  }
  ReadParameters(options);
  settings.interpolation = warp.interpolation.value_or(Interpolation::Linear);
  settings.outside = warp.outside;
  if (!options.fixedPoints.empty())
  {
    fixedPoints = sources.points(options.fixedPoints, grid.dimension, grid.view.indexToWorld);
    movingPoints = sources.points(options.movingPoints, grid.dimension, images.at(options.moving).view.indexToWorld);
    if (fixedPoints.size() != movingPoints.size())
    {
      throw InputError(options.movingPoints + ": has " + std::to_string(movingPoints.size()) + " points, but " +
                       options.fixedPoints + " has " + std::to_string(fixedPoints.size()));
    }
  }
}

void
RegisterJob::ReadImages(const RegisterOptions & options, int dimension, const Sources & sources)
{
  std::map<std::string, std::future<Image>> reads;
  for (const std::string & path : options.ImagePaths())
  {
    if (!path.empty() && reads.count(path) == 0)
    {
      reads[path] = std::async(std::launch::async, sources.image, path);
    }
  }
  for (auto & [path, read] : reads)
  {
    const Image & image = images[path] = read.get();
    if (image.dimension != dimension)
    {
      throw InputError(path + ": is " + std::to_string(image.dimension) + "-D, but " + options.fixed + " is " +
                       std::to_string(dimension) + "-D");
    }
    if (!image.warning.empty())
    {
      warnings.push_back(image.warning);
    }
  }
}

void
RegisterJob::ReadParameters(const RegisterOptions & options)
{
  for (const std::string & path : options.parameters)
  {
    const ElastixParameters parameters =
      ReadElastixParameters(ElastixFile(path), path, images.at(options.fixed), images.at(options.moving),
                            settings.initial || !settings.stages.empty());
    settings.stages.push_back(parameters.stage);
    warnings.insert(warnings.end(), parameters.warnings.begin(), parameters.warnings.end());
    ignoredKeys.emplace_back(path, parameters.ignoredKeys);
    warp = { options.warp.interpolation.value_or(parameters.interpolation),
             options.warp.outside.value_or(parameters.outside),
             options.warp.type ? options.warp.type : parameters.type };
  }
}

Image
RegisterJob::BlankResult(const RegisterOptions & options) const
{
  const PixelType type = warp.type.value_or(images.at(options.moving).view.type);
  CheckOutside(warp, type);
  return images.at(options.fixed).Blank(type);
}

RegistrationResult
RegisterJob::Run(Execution                           execution,
                 const RegisterOptions &             options,
                 const Image &                       warped,
                 const std::function<void(double)> & onProgress) const
{
  const auto side = [this](const std::string & image, const std::string & mask) -> RegistrationImage
  {
    return { images.at(image).View(), mask.empty() ? std::nullopt : std::optional(images.at(mask).View()), image,
             mask };
  };
  execution.caller = "CLImageRegistrationFilter";
  RegistrationSettings watched = settings;
  watched.onProgress = onProgress;
  watched.keepsHistory = !options.skipsPage;
  return Register(execution, side(options.fixed, options.fixedMask), side(options.moving, options.movingMask), watched,
                  warped.view);
}
} // namespace clreg
