#include "Commands/CommandList.h"
#include "Commands/Overlay.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
struct DetectionValues : FilterFiles
{
  bool              hasFrames = false;
  DetectionSettings settings;

  std::vector<Option>
  WithRings(std::vector<Option> others, const std::string & outputHelp)
  {
    others.insert(
      others.begin(),
      { Value<std::array<double, 2>>("--radii", settings.gicov.radii,
                                     "The smallest and largest, in physical units. Default: 8 and 20 pixels"),
        Value<bool>("--rodinia", settings.gicov.isRodinia, "Reproduce Rodinia's leukocyte benchmark") });
    return With(others, outputHelp);
  }
};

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
GICOV(Context & context, const DetectionValues & values)
{
  CheckOutputs(context, values, values.output);
  const Image image = context.ReadImage(values.image);
  const Image scores = context.Make(image.Blank(PixelType::Float32), values.output);
  const Image radii = context.Make(image.Blank(PixelType::Float32), values.secondOutput);
  context.execution.caller = "CLGICOVImageFilter";
  ScoreRoundness(context.execution, image.View(), scores.view, radii.view, values.settings.gicov);
  context.Save();
}

void
Detect(Context & context, const DetectionValues & values)
{
  const bool hasFile = !values.output.empty() && !IsStandardOutput(values.output);
  CheckOutputs(context, values, hasFile ? values.output : "");
  const Image image = context.ReadImage(values.image);
  const Image overlay = values.secondOutput.empty() ? Image() : context.Make(CanvasFor(image), values.secondOutput);

  context.execution.caller = "CLCellDetectionFilter";
  std::vector<Cell> all;
  for (std::int64_t frame = 0; frame < (values.hasFrames ? image.view.region.size[2] : 1); ++frame)
  {
    std::vector<Cell> cells;
    DetectCells(context.execution, values.hasFrames ? FrameOf(image, frame) : image.View(), values.settings, cells);
    for (const Cell & cell : cells)
    {
      std::vector<double> & row =
        context.madeRows.emplace_back(cell.centre.begin(), cell.centre.begin() + image.dimension);
      row.insert(row.end(), { cell.radius, cell.score, static_cast<double>(frame) });
      row.resize(image.dimension + (values.hasFrames ? 3 : 2));
      all.push_back(cell);
    }
  }
  if (overlay.pixels)
  {
    DrawCells(image, all, overlay);
  }
  context.Save();
  context.SaveRows(
    values.output,
    std::string(image.dimension == 3 ? "x,y,z" : "x,y") + ",radius,score" + (values.hasFrames ? ",frame" : ""), 9);
  Tell(context.onSummary,
       hasFile ? "Found " + std::to_string(all.size()) + (all.size() == 1 ? " cell\n" : " cells\n") : "");
}
} // namespace

std::vector<Command>
DetectionCommands()
{
  const auto ofGICOV = [](DetectionValues & values)
  {
    return values.WithRings(
      { Value<std::string>("--radius-output", values.secondOutput, "Also write the radius that gave each score") },
      "The image to write");
  };
  const auto ofDetect = [](DetectionValues & values)
  {
    const Names<Polarity> polarities{ { "bright", Polarity::Bright },
                                      { "dark", Polarity::Dark },
                                      { "any", Polarity::Any } };
    return values.WithRings(
      { Choice("--polarity", polarities, values.settings.polarity, "Default: any"),
        Value<double>("--threshold", values.settings.threshold,
                      "On the score's magnitude. Default: 1.2, or 3.24 with --rodinia"),
        Value<std::string>("--overlay", values.secondOutput, "Also write a picture of the cells on the image"),
        Value<bool>("--frames", values.hasFrames, "Take each slice as a frame of its own") },
      "The CSV file to write, or - for standard output");
  };
  return { Declare("gicov", "Score each pixel as the centre of a round object", ofGICOV, GICOV),
           Declare("detect", "Find round cells", ofDetect, Detect) };
}
} // namespace clreg
