#include "Parser.h"

namespace clreg
{
namespace
{
void
AddMethod(CLI::App & command, RegisterOptions & options)
{
  RegistrationSettings & settings = options.settings;
  AddChoice(command, "--transform", TransformKinds, settings.transform,
            "Default: bspline, which includes the linear stages");
  AddChoice(command, "--metric", Metrics, settings.metric, "Default: auto, from how the aligned intensities relate");
  AddChoice(command, "--quality", Qualities, settings.quality, "Trades time for accuracy");
  command.add_option("--smoothness", settings.smoothness, "A factor on the deformation's penalty. Default: 1");
  command.add_option("--grid-spacing", settings.gridSpacing,
                     "Of the finest control points, in millimetres. Default: from the voxel size and the metric");
  command.add_option("-p,--parameters", options.parameters, "An elastix parameter file; give one for each stage")
    ->allow_extra_args(false)
    ->excludes("--transform", "--metric", "--quality", "--grid-spacing");
}

void
AddScoredPair(
  CLI::App & command, const std::string & kind, std::string & fixed, std::string & moving, const std::string & help)
{
  command.add_option("--fixed-" + kind, fixed, help + " in FIXED; scored, never fitted");
  command.add_option("--moving-" + kind, moving, "The same in MOVING");
}

void
AddOptions(CLI::App & command, RegisterOptions & options)
{
  AddMethod(command, options);
  command.add_option("--fixed-mask", options.fixedMask, "An image whose voxels other than 0 mark what counts in FIXED");
  command.add_option("--moving-mask", options.movingMask, "The same for MOVING");
  command.add_option("--initial", options.initial, "A transform file to start from, from fixed to moving points");
  AddScoredPair(command, "points", options.fixedPoints, options.movingPoints, "Landmarks");
  AddScoredPair(command, "labels", options.fixedLabels, options.movingLabels, "A label map");
  AddWarpOptions(command, options.warp, "its background, which is air for CT");
  AddChoice<ExportFormat>(command, "--export", { { "elastix", ExportFormat::Elastix }, { "ants", ExportFormat::ANTs } },
                          options.exportFormat, "Also write the transform for transformix or antsApplyTransforms");
  command.add_flag("--no-html", options.skipsPage, "Leave out report.html");
}

void
AddRegister(Parser & parser)
{
  const auto options = std::make_shared<RegisterOptions>();
  CLI::App & command = parser.AddCommand("register", "Align MOVING to FIXED",
                                         [&parser, options] { RunRegister(parser.common, *options); });
  command
    .add_option("FIXED", options->fixed, "The image that stays in place: a file, a DICOM folder, or FOLDER@SERIES")
    ->required();
  command.add_option("MOVING", options->moving, "The image to align")->required();
  command.add_option("-o,--output", options->folder, "The folder for transform.h5, warped.nii.gz and the reports")
    ->required();
  AddOptions(command, *options);
  for (const std::string kind : { "points", "labels" })
  {
    CLI::Option * fixed = command.get_option("--fixed-" + kind);
    fixed->needs(command.get_option("--moving-" + kind)->needs(fixed));
  }
}

void
AddBatch(Parser & parser)
{
  const auto options = std::make_shared<RegisterOptions>();
  const auto manifest = std::make_shared<std::string>();
  CLI::App & command =
    parser.AddCommand("batch", "Register each pair of a table; a second run resumes",
                      [&parser, manifest, options] { RunBatch(parser.common, *manifest, *options); });
  command.add_option("MANIFEST", *manifest, "A CSV file with the columns fixed and moving")->required();
  command.add_option("-o,--output", options->folder, "The folder for summary.csv, index.html and each pair's folder")
    ->required();
  AddOptions(command, *options);
}
} // namespace

void
AddRegisterCommands(Parser & parser)
{
  AddRegister(parser);
  AddBatch(parser);
}
} // namespace clreg
