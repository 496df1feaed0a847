#include "Compute/Text.h"
#include "IO/Outputs.h"
#include "IO/Paths.h"
#include "IO/PointList.h"
#include "Results.h"
#include "StageInput.h"
#include "clregErrors.h"

#include <fstream>

namespace clreg
{
namespace
{
std::vector<CropBox>
BoxesOf(const CropOptions & options, int dimension)
{
  std::vector<CropBox> boxes;
  if (!options.boxes.empty())
  {
    CheckReadable(options.boxes);
    std::ifstream file(options.boxes, std::ios::binary);
    for (const auto & [first, second] : ReadBoxes(file, dimension, options.boxes))
    {
      boxes.push_back({ 0, first, second });
    }
    return boxes;
  }
  if (static_cast<int>(options.box.size()) != 2 * dimension)
  {
    throw InputError("--box: needs " + std::to_string(2 * dimension) +
                     " numbers for this image, unless --boxes names a table");
  }
  CropBox & box = boxes.emplace_back();
  std::copy_n(options.box.begin(), dimension, box.first.begin());
  std::copy_n(options.box.begin() + dimension, dimension, box.second.begin());
  return boxes;
}

// crop.nii.gz becomes crop-07.nii.gz, with the digits of the last number.
std::filesystem::path
Numbered(const std::filesystem::path & path, std::size_t number, std::size_t count)
{
  const std::filesystem::path plain = Lowercase(path.extension().string()) == ".gz" ? path.stem() : path.filename();
  const std::string           digits = std::to_string(number);
  return path.parent_path() / path.filename().string().insert(
                                plain.stem().string().size(),
                                "-" + std::string(std::to_string(count - 1).size() - digits.size(), '0') + digits);
}

} // namespace

void
RunCrop(const CommonOptions & common, const CropOptions & options)
{
  const Image image = StageInput({ options.files.image, {}, {}, {} }, Channels::Keep).image;
  if (static_cast<int>(options.size.size()) != image.dimension)
  {
    throw InputError("--size: needs " + std::to_string(image.dimension) + " numbers for this image");
  }
  CropSettings settings = options.settings;
  std::copy(options.size.begin(), options.size.end(), settings.size.begin());
  const std::vector<CropBox>         boxes = BoxesOf(options, image.dimension);
  std::vector<std::filesystem::path> paths;
  for (std::size_t n = 0; n < boxes.size(); ++n)
  {
    paths.emplace_back(options.boxes.empty() ? options.files.output
                                             : Numbered(options.files.output, n, boxes.size()).string());
    CheckOutput(paths[n], { options.files.image, options.boxes });
  }
  std::vector<NamedImage> results;
  for (const Image & crop :
       Crops(common.execution, image, boxes, settings, options.files.type.value_or(PixelType::Float32)))
  {
    results.emplace_back(crop, paths[results.size()]);
  }
  SaveImages(results, common.execution.threads);
}
} // namespace clreg
