#include "Parser.h"

namespace clreg
{
namespace
{
template <typename TValue>
std::map<std::string, TValue>
ByName(std::initializer_list<TValue> values)
{
  std::map<std::string, TValue> names;
  for (const TValue value : values)
  {
    std::ostringstream name;
    name << value;
    names[name.str()] = value;
  }
  return names;
}

void
AddMethod(CLI::App & command, RegisterOptions & options)
{
  RegistrationSettings & settings = options.settings;
  AddChoice(command, "--transform",
            ByName({ TransformKind::Translation, TransformKind::Rigid, TransformKind::Similarity, TransformKind::Affine,
                     TransformKind::BSpline }),
            settings.transform, "Default: bspline, which includes the linear stages");
  AddChoice(command, "--metric",
            ByName({ Metric::Auto, Metric::MutualInformation, Metric::LocalCorrelation, Metric::Correlation,
                     Metric::MeanSquares, Metric::SelfSimilarity }),
            settings.metric, "Default: auto, from how the aligned intensities relate");
  AddChoice(command, "--quality", ByName({ Quality::Fast, Quality::Default, Quality::Best }), settings.quality,
            "Trades time for accuracy");
  command.add_option("--smoothness", settings.smoothness, "A factor on the deformation's penalty. Default: 1");
  command.add_option("--grid-spacing", settings.gridSpacing,
                     "Of the finest knots, in millimetres. Default: from the voxel size and the metric");
  command.add_option("-p,--parameters", options.parameters, "An elastix parameter file; give one for each stage")
    ->allow_extra_args(false)
    ->excludes("--transform", "--metric", "--quality", "--grid-spacing");
}

void
AddScoredPair(
  CLI::App & command, const std::string & kind, std::string & fixed, std::string & moving, const std::string & help)
{
  CLI::Option * first = command.add_option("--fixed-" + kind, fixed, help + " in FIXED; scored, never fitted");
  first->needs(command.add_option("--moving-" + kind, moving, "The same in MOVING")->needs(first));
}
} // namespace

void
AddRegisterCommand(Parser & parser)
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
  AddMethod(command, *options);
  command.add_option("--fixed-mask", options->fixedMask,
                     "An image whose voxels other than 0 mark what counts in FIXED");
  command.add_option("--moving-mask", options->movingMask, "The same for MOVING");
  command.add_option("--initial", options->initial, "A transform file to start from, from fixed to moving points");
  AddScoredPair(command, "points", options->fixedPoints, options->movingPoints, "Landmarks");
  AddScoredPair(command, "labels", options->fixedLabels, options->movingLabels, "A label map");
  AddWarpOptions(command, options->warp, "its background, which is air for CT");
  AddChoice<ExportFormat>(command, "--export", { { "elastix", ExportFormat::Elastix }, { "ants", ExportFormat::ANTs } },
                          options->exportFormat, "Also write the transform for transformix or antsApplyTransforms");
  command.add_flag("--no-html", options->skipsPage, "Leave out report.html");
}
} // namespace clreg
