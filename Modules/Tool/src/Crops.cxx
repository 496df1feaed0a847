#include "Blocks.h"
#include "Formats.h"
#include "Outputs.h"
#include "PointList.h"
#include "Results.h"
#include "StageInput.h"
#include "Text.h"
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

void
RoundInto(const Image & floats, const Image & output)
{
  StoreBlock(HostData(floats.pixels), static_cast<int>(floats.view.region.Count()) * floats.view.components,
             Rounding::ToNearest, { output.pixels, output.view.type, {} }, 0);
}
} // namespace

void
RunCrop(CommonOptions common, const CropOptions & options)
{
  common.execution.caller = "CLCropAndResizeImageFilter";
  const PixelType type = options.files.type.value_or(PixelType::Float32);
  CheckOutside({ {}, options.settings.outside, {} }, type);
  const Image image = StageInput({ options.files.image, {}, {}, {} }, Channels::Keep).image;
  if (static_cast<int>(options.size.size()) != image.dimension)
  {
    throw InputError("--size: needs " + std::to_string(image.dimension) + " numbers for this image");
  }
  CropSettings settings = options.settings;
  std::copy(options.size.begin(), options.size.end(), settings.size.begin());
  const std::vector<CropBox>   boxes = BoxesOf(options, image.dimension);
  const std::vector<AffineMap> grids = GridsOfCrops({ image.View() }, boxes, settings);

  std::vector<NamedImage> results;
  std::vector<Image>      crops;
  std::vector<OutputView> views;
  for (std::size_t n = 0; n < boxes.size(); ++n)
  {
    Image grid = image;
    grid.view.region.size = settings.size;
    grid.view.indexToWorld = grids[n];
    views.push_back(crops.emplace_back(grid.Blank(PixelType::Float32, image.kind, image.view.components)).view);
    const std::filesystem::path path =
      options.boxes.empty() ? options.files.output : Numbered(options.files.output, n, boxes.size()).string();
    CheckOutput(path, { options.files.image, options.boxes });
    results.emplace_back(type == PixelType::Float32 ? crops[n] : grid.Blank(type, image.kind, image.view.components),
                         path);
  }
  CropAndResize(common.execution, { image.View() }, boxes, settings, views);
  for (std::size_t n = 0; n < boxes.size() && type != PixelType::Float32; ++n)
  {
    RoundInto(crops[n], results[n].image);
  }
  SaveImages(results, common.execution.threads);
}
} // namespace clreg
