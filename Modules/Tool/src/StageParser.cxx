#include "Parser.h"
#include "Stages.h"

namespace clreg
{
namespace
{
template <typename TCommon, typename TOptions>
std::pair<CLI::App *, TOptions *>
AddStage(Parser &            parser,
         const std::string & name,
         const std::string & help,
         void (*run)(TCommon, const TOptions &),
         const std::string & output = "The image to write")
{
  const auto options = std::make_shared<TOptions>();
  CLI::App & command = parser.AddCommand(name, help, [&parser, options, run] { run(parser.common, *options); });
  command.add_option("IMAGE", options->files.image, "The image to read")->required();
  if (!output.empty())
  {
    command.add_option("-o,--output", options->files.output, output)->required();
  }
  return { &command, options.get() };
}

void
AddMask(CLI::App & command, StageFiles & files, const std::string & effect)
{
  command.add_option("--mask", files.mask, "An image on the same grid; only its voxels other than 0 " + effect);
}

void
AddPair(CLI::App &                             command,
        const std::string &                    name,
        std::optional<std::array<double, 2>> & pair,
        const std::string &                    help)
{
  command.add_option_function<std::array<double, 2>>(
    name, [&pair](const std::array<double, 2> & values) { pair = values; }, help);
}

void
AddRings(CLI::App & command, GICOVSettings & settings)
{
  AddPair(command, "--radii", settings.radii, "The smallest and largest, in physical units. Default: 8 and 20 pixels");
  command.add_flag("--rodinia", settings.isRodinia, "Reproduce Rodinia's leukocyte benchmark");
}

const CLI::Range Bins(1, static_cast<int>(1U << 24U));

void
AddHistogram(Parser & parser)
{
  const auto [command, options] =
    AddStage(parser, "histogram", "Print lower,upper,count for each bin", RunHistogram, "");
  command->add_option("--bins", options->bins, "Default: 256")->check(Bins);
  AddPair(*command, "--range", options->range, "Default: from the lowest value to the highest");
  AddMask(*command, options->files, "count");
}

void
AddEqualize(Parser & parser)
{
  const auto [command, options] = AddStage(parser, "equalize", "Spread the intensities evenly", RunEqualize);
  command
    ->add_option("--bins", options->settings.bins, "Default: one for each integer value, or 4096; adaptive, up to 256")
    ->check(Bins);
  AddPair(*command, "--range", options->settings.outputRange,
          "Of the output. Default: an 8- or 16-bit type's; 0 to 1 for floats");
  AddMask(*command, options->files, "count");
  AddPixelType(*command, options->files.type, "the input's");
  CLI::Option * adaptive =
    command->add_flag("--adaptive", options->settings.isAdaptive, "In tiles, with limited contrast (CLAHE)");
  command->add_option("--tiles", options->tiles, "Along every axis, or along each. Default: 8")->needs(adaptive);
  command->add_option("--clip-limit", options->settings.clipLimit, "Times a tile's mean count. Default: 3")
    ->needs(adaptive);
}

void
AddMatch(Parser & parser)
{
  const auto [command, options] = AddStage(parser, "match", "Give IMAGE the histogram of a reference", RunMatch);
  command->add_option("-r,--reference", options->reference, "The image whose intensities to take")->required();
  command->add_option("--bins", options->settings.bins, "Default: 1024")->check(Bins);
  command->add_option("--points", options->settings.points, "How many quantiles to match. Default: 99")
    ->check(CLI::Range(0, 65536));
  command->add_flag("--above-mean", options->settings.startsAtMean, "Leave a dark background out of the quantiles");
  AddPixelType(*command, options->files.type, "the reference's");
}

void
AddMath(Parser & parser)
{
  const auto [command, options] = AddStage(parser, "math", "Combine each channel with a number", RunMath);
  AddChoice<Operation>(*command, "OPERATION", Operations, options->settings.operation, "What to do with the values");
  command->get_option("OPERATION")->required();
  command->add_option("VALUE", options->settings.values, "One for each channel")->required();
  AddMask(*command, options->files, "change");
  AddPixelType(*command, options->files.type, "the input's");
}

void
AddCrop(Parser & parser)
{
  const auto [command, options] =
    AddStage(parser, "crop-resize", "Resize boxes of an image", RunCrop,
             "The image to write. With --boxes, each gets its number before the extension");
  CLI::Option * box =
    command->add_option("--box", options->box, "X0 Y0 [Z0] X1 Y1 [Z1], from 0 at the first pixel to 1 at the last");
  command->add_option("--boxes", options->boxes, "A table with such a box in each row")->excludes(box);
  command->add_option("--size", options->size, "NX NY [NZ]")->required();
  AddChoice<Sampling>(*command, "--sampling", Samplings, options->settings.sampling, "Default: corners");
  AddChoice<Interpolation>(*command, "--interpolation", CropInterpolations, options->settings.interpolation,
                           "Default: linear");
  command->add_option("--default", options->settings.outside, "The value beyond the image. Default: 0");
  AddPixelType(*command, options->files.type, "float32");
}

void
AddGICOV(Parser & parser)
{
  const auto [command, options] =
    AddStage(parser, "gicov", "Score each pixel as the centre of a round object", RunGICOV);
  AddRings(*command, options->settings);
  command->add_option("--radius-output", options->radiusOutput, "Also write the radius that gave each score");
}

void
AddDetect(Parser & parser)
{
  const auto [command, options] =
    AddStage(parser, "detect", "Find round cells", RunDetect, "The CSV file to write, or - for standard output");
  AddRings(*command, options->settings.gicov);
  AddChoice<Polarity>(*command, "--polarity", Polarities, options->settings.polarity, "Default: any");
  command->add_option("--threshold", options->settings.threshold,
                      "On the score's magnitude. Default: 1.2, or 3.24 with --rodinia");
  command->add_option("--overlay", options->overlay, "Also write a picture of the cells on the image");
  command->add_flag("--frames", options->hasFrames, "Take each slice as a frame of its own");
}
} // namespace

void
AddStageCommands(Parser & parser)
{
  for (const auto add : { AddHistogram, AddEqualize, AddMatch, AddMath, AddCrop, AddGICOV, AddDetect })
  {
    add(parser);
  }
}
} // namespace clreg
