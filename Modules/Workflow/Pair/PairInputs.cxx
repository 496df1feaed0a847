#include "Workflow/PairInputs.h"

#include "IO/DicomSeries.h"
#include "IO/StructureFile.h"
#include "Pair/Landmarks.h"
#include "Workflow/Defaults.h"
#include "clregErrors.h"

#include <future>

namespace clreg
{
PairInputs::PairInputs(RegisterOptions given)
  : options(std::move(given))
{
  if (options.fixedPoints.empty() != options.movingPoints.empty() ||
      options.fixedLabels.empty() != options.movingLabels.empty())
  {
    throw InputError("points and labels are scored in pairs, so each needs its partner in the other image");
  }
  if (options.fixedGuidePoints.empty() != options.movingGuidePoints.empty() ||
      options.fixedGuideLabels.empty() != options.movingGuideLabels.empty())
  {
    throw InputError("guiding points and labels each need their partner in the other image");
  }
}

void
PairInputs::ReadImagesAndLabels(Context & context)
{
  std::set<std::string> ofStructures;
  for (const std::string & name :
       { options.fixedLabels, options.movingLabels, options.fixedGuideLabels, options.movingGuideLabels })
  {
    if (!name.empty() && context.images.count(name) == 0 && NamesStructures(name))
    {
      ofStructures.insert(name);
    }
  }
  const std::set<std::string> asImages{ options.fixed, options.moving, options.fixedMask, options.movingMask,
                                        options.rigidMask };
  std::set<std::string>       skipped;
  std::set_difference(ofStructures.begin(), ofStructures.end(), asImages.begin(), asImages.end(),
                      std::inserter(skipped, skipped.end()));
  ReadImages(context, skipped);
  options.settings.dimension = images.at(options.fixed).dimension;

  const auto read = [&](const std::string & name, const std::string & imageName)
  {
    return name.empty()                   ? Structures()
           : ofStructures.count(name) > 0 ? StructuresOnImage(context.execution, name, imageName)
                                          : StructuresOf(images.at(name).View(), name);
  };
  // The moving image's are read meanwhile.
  auto ofMoving = std::async(options.movingLabels.empty() ? std::launch::deferred : std::launch::async, read,
                             options.movingLabels, options.moving);
  labels = { read(options.fixedLabels, options.fixed), ofMoving.get() };
  guideLabels = { read(options.fixedGuideLabels, options.fixed), read(options.movingGuideLabels, options.moving) };
  std::tie(fixedPoints, movingPoints) = ReadPoints(context, options.fixedPoints, options.movingPoints);
}

// A segmentation's own grid may leave out all that is empty.
Structures
PairInputs::StructuresOnImage(Execution execution, const std::string & name, const std::string & imageName) const
{
  const Image &       image = images.at(imageName);
  const StructureFile file = ReadStructureFile(name, &image);
  CheckFrameOfReference(name, file.grid, imageName, image);
  // Two scans may share one frame of reference.
  const std::string & otherName = imageName == options.fixed ? options.moving : options.fixed;
  const auto          isDrawnOn = [&](const Image & one)
  { return file.grid.dicom && one.dicom && one.dicom->IsAmong(file.grid.dicom->drawnOn); };
  if (isDrawnOn(images.at(otherName)) && !isDrawnOn(image))
  {
    throw InputError(name + ": was drawn on " + otherName + ", but is given for " + imageName);
  }
  CheckDimension(name, image.dimension == 2 ? Flattened(file.grid) : file.grid, imageName, image);
  Structures drawn = Drawn(file, &image);
  drawn.indexToWorld = image.dimension == 2 ? Flattened(file.grid).view.indexToWorld : drawn.indexToWorld;
  execution.caller = "CLResampleImageFilter";
  return Warped(execution, drawn, {}, image.view.region.size, image.view.indexToWorld);
}

void
PairInputs::ReadImages(Context & context, const std::set<std::string> & skipped)
{
  std::vector<std::pair<std::string, std::future<Image>>> reads;
  for (const std::string & name : options.ImagePaths())
  {
    if (!name.empty() && skipped.count(name) == 0 && images.emplace(name, Image()).second)
    {
      // Contours are drawn on their image's grid, and so wait for it.
      const bool isOfMoving =
        name == options.movingMask || name == options.movingLabels || name == options.movingGuideLabels;
      const bool mayBeContours =
        name != options.fixed && name != options.moving && context.images.count(name) == 0 && NamesDicom(name);
      const Image * grid = mayBeContours ? &images.at(isOfMoving ? options.moving : options.fixed) : nullptr;
      reads.emplace_back(
        name, std::async(mayBeContours ? std::launch::deferred : std::launch::async, &Context::Load, &context, name,
                         name == options.fixed || name == options.moving ? Channels::ToFitted : Channels::ToLuminance,
                         false, grid));
    }
  }
  bool areFlat = true;
  bool isAny2D = false;
  for (auto & [name, read] : reads)
  {
    const Image & image = images[name] = read.get();
    areFlat = areFlat && Flattened(image).dimension == 2;
    isAny2D = isAny2D || image.dimension == 2;
    warnings.insert(warnings.end(), image.warning.empty() ? 0 : 1, image.warning);
  }
  for (const auto & [name, read] : reads)
  {
    Image & image = images[name];
    image = areFlat && isAny2D ? Flattened(image) : image;
    CheckDimension(name, image, options.fixed, images.at(options.fixed));
  }
  const auto place = [this](const std::string & name, bool areLabels, const std::string & image)
  {
    images.count(name) == 0
      ? void()
      : void(images[name] = OnItsImage(name, images.at(name), areLabels, image, images.at(image)));
  };
  for (const auto & [image, mask, scored, guides] :
       { std::array{ options.fixed, options.fixedMask, options.fixedLabels, options.fixedGuideLabels },
         { options.moving, options.movingMask, options.movingLabels, options.movingGuideLabels } })
  {
    place(mask, false, image);
    place(scored, true, image);
    place(guides, true, image);
  }
  place(options.rigidMask, false, options.fixed);
}

std::pair<std::vector<Vector>, std::vector<Vector>>
PairInputs::ReadPoints(Context & context, const std::string & inFixed, const std::string & inMoving)
{
  if (inFixed.empty())
  {
    return {};
  }
  const auto read = [&](const std::string & name, const std::string & image)
  { return context.ReadPoints(name, options.settings.dimension, images.at(image).view.indexToWorld); };
  PointSet fixed = read(inFixed, options.fixed);
  return PairedLandmarks(inFixed, std::move(fixed), inMoving, read(inMoving, options.moving), warnings);
}
} // namespace clreg
