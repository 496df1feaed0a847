#include "Commands/CommandList.h"
#include "Commands/DetectionOptions.h"
#include "Commands/Overlay.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
struct DetectionValues : FilterFiles
{
  DetectionOptions detection;
};

void
GICOV(Context & context, const DetectionValues & values)
{
  CheckOutputs(context, values, values.output);
  const Image image = context.ReadImage(values.image);
  const Image scores = context.Make(image.Blank(PixelType::Float32), values.output);
  const Image radii = context.Make(image.Blank(PixelType::Float32), values.secondOutput);
  context.execution.caller = "CLGICOVImageFilter";
  ScoreRoundness(context.execution, image.View(), scores.view, radii.view, values.detection.settings.gicov);
  context.Save();
}

void
Detect(Context & context, const DetectionValues & values)
{
  const bool hasFile = !values.output.empty() && !IsStandardOutput(values.output);
  CheckOutputs(context, values, hasFile ? values.output : "");
  const SeriesInput input(context, values.image,
                          values.detection.hasFrames ? SeriesInput::Stack::IsFrames : SeriesInput::Stack::IsOneVolume,
                          values.detection.channel);
  const bool        hasFrames = values.detection.hasFrames || input.names.size() > 1;
  // The slices of a stack keep their places in it.
  const Image whole = input.ofStack ? input.FittedStack() : input.Fitted(0);
  const Image overlay = values.secondOutput.empty() ? Image() : context.Make(CanvasFor(whole), values.secondOutput);
  std::vector<Image>     frames;
  std::vector<ImageView> views;
  for (std::size_t n = 0; n < input.names.size(); ++n)
  {
    ImageView & view = views.emplace_back(frames.emplace_back(input.Fitted(n)).View());
    view.indexToWorld = input.ofStack
                          ? whole.view.indexToWorld * AffineMap::Translation({ 0, 0, static_cast<double>(n) })
                          : view.indexToWorld;
  }

  context.execution.caller = "CLCellDetectionFilter";
  const Detections  found = DetectCells(context.execution, views, values.detection.settings);
  std::vector<Cell> all;
  for (std::size_t frame = 0; frame < frames.size(); ++frame)
  {
    for (const Cell & cell : found.ofFrames[frame])
    {
      std::vector<double> & row =
        context.madeRows.emplace_back(cell.centre.begin(), cell.centre.begin() + whole.dimension);
      row.insert(row.end(), { cell.radius, cell.score, static_cast<double>(frame) });
      row.resize(whole.dimension + (hasFrames ? 3 : 2));
      all.push_back(cell);
    }
  }
  if (overlay.pixels)
  {
    DrawCells(whole, input.ofStack ? all : found.ofFrames[0], overlay);
  }
  context.Save();
  context.madeColumns = { "x", "y", "z", "radius", "score", "frame" };
  context.madeColumns.resize(hasFrames ? 6 : 5);
  context.madeColumns.erase(context.madeColumns.begin() + whole.dimension, context.madeColumns.begin() + 3);
  context.SaveRows(values.output, 9);
  context.Warn(found.isTextured ? TexturedWarning : "");
  const std::string summary = all.empty()
                                ? "Found no cell; if there are some, give their --radii or a lower --threshold"
                                : "Found " + std::to_string(all.size()) + (all.size() == 1 ? " cell" : " cells") +
                                    ", at radii from " + RadiiText(found.radii);
  Tell(context.onSummary, hasFile ? summary + '\n' : "");
}
} // namespace

std::vector<Command>
DetectionCommands()
{
  const auto ofGICOV = [](DetectionValues & values)
  {
    std::vector options = values.detection.OfRings("8 and 20 pixels");
    options.push_back(
      Value<std::string>("--radius-output", values.secondOutput, "Also write the radius that gave each score"));
    return values.With(options);
  };
  const auto ofDetect = [](DetectionValues & values)
  {
    std::vector options = values.detection.OfCells("Take each slice as a frame of its own");
    options.push_back(
      Value<std::string>("--overlay", values.secondOutput, "Also write a picture of the cells on the image"));
    return values.With(options, "The CSV file to write, or - for standard output");
  };
  return { Declare("gicov", "Score each pixel as the centre of a round object", ofGICOV, GICOV),
           Declare("detect", "Find round cells", ofDetect, Detect) };
}
} // namespace clreg
