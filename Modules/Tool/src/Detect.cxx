#include "IO/Outputs.h"
#include "Overlay.h"
#include "Results.h"
#include "StageInput.h"
#include "clregErrors.h"

#include <iostream>
#include <iterator>
#include <sstream>

namespace clreg
{
namespace
{
ImageView
FrameOf(const Image & stack, std::int64_t frame)
{
  ImageView view = stack.View();
  view.region.start[2] = frame;
  view.region.size[2] = 1;
  view.pixels = static_cast<const char *>(view.pixels) + frame * view.Bytes();
  return view;
}

void
CheckSecondOutput(const std::string & path, const StageFiles & files)
{
  CheckOutput(path, { files.image });
  if (std::filesystem::weakly_canonical(std::filesystem::absolute(path)) ==
      std::filesystem::weakly_canonical(std::filesystem::absolute(files.output)))
  {
    throw InputError(path + ": is named for two outputs");
  }
}
} // namespace

void
RunGICOV(CommonOptions common, const GICOVOptions & options)
{
  common.execution.caller = "CLGICOVImageFilter";
  const Image             image = StageInput(options.files).image;
  const Image             radii = image.Blank(PixelType::Float32);
  std::vector<NamedImage> results{ { image.Blank(PixelType::Float32), options.files.output } };
  if (!options.radiusOutput.empty())
  {
    CheckSecondOutput(options.radiusOutput, options.files);
    results.emplace_back(radii, options.radiusOutput);
  }
  ScoreRoundness(common.execution, image.View(), results[0].image.view, radii.view, options.settings);
  SaveImages(results, common.execution.threads);
}

void
RunDetect(CommonOptions common, const DetectOptions & options)
{
  common.execution.caller = "CLCellDetectionFilter";
  const bool  isStream = IsStandardOutput(options.files.output);
  const Image image = StageInput({ options.files.image, {}, isStream ? "" : options.files.output, {} }).image;
  std::vector<NamedImage> pictures;
  if (!options.overlay.empty())
  {
    CheckSecondOutput(options.overlay, options.files);
    pictures.emplace_back(CanvasFor(image), options.overlay);
  }
  std::ostringstream table;
  table.precision(9);
  table << (image.dimension == 3 ? "x,y,z" : "x,y") << ",radius,score" << (options.hasFrames ? ",frame\n" : "\n");
  std::vector<Cell> all;
  for (std::int64_t frame = 0; frame < (options.hasFrames ? image.view.region.size[2] : 1); ++frame)
  {
    std::vector<Cell> cells;
    DetectCells(common.execution, options.hasFrames ? FrameOf(image, frame) : image.View(), options.settings, cells);
    for (const Cell & cell : cells)
    {
      std::copy_n(cell.centre.begin(), image.dimension, std::ostream_iterator<double>(table, ","));
      table << cell.radius << ',' << cell.score << (options.hasFrames ? "," + std::to_string(frame) : "") << '\n';
      all.push_back(cell);
    }
  }
  for (const NamedImage & picture : pictures)
  {
    DrawCells(image, all, picture.image);
  }
  SaveImages(pictures, common.execution.threads);
  SaveText(table.str(), options.files.output);
  if (!common.quiet && !isStream)
  {
    std::cout << "Found " << all.size() << (all.size() == 1 ? " cell\n" : " cells\n");
  }
}
} // namespace clreg
