#include "Export.h"

#include "IO/ElastixTransform.h"
#include "Results.h"
#include "Workflow/Operations.h"
#include "clregErrors.h"
#include "clregFields.h"

namespace clreg
{
namespace
{
namespace fs = std::filesystem;

constexpr const char * AffineName = "0GenericAffine.mat";
constexpr const char * WarpName = "1Warp.nii.gz";
constexpr const char * InverseName = "1InverseWarp.nii.gz";

// ANTs keeps a field on the fixed grid, its inverse there too, and the linear map that follows.
std::string
ExportForANTs(const Execution & execution, Chain chain, const Image & grid, const fs::path & scratch)
{
  const AffineMap linear = LinearPartOf(chain);
  WriteTransform({ grid.dimension, { linear } }, scratch / AffineName, execution.threads);
  if (KnotCountOf(chain) == 0)
  {
    return std::string("antsApplyTransforms -t ") + AffineName;
  }
  chain.emplace_back(linear.Inverse());
  const Image field = grid.Blank(PixelType::Float32, PixelKind::Vector, grid.dimension);
  for (const bool inverts : { false, true })
  {
    const std::size_t unreached = ChainToField(execution, chain, field.view, { inverts }).unreached;
    Warn(UnreachedWarning(unreached, field.view.region.Count(), "voxels"));
    WriteImage(field, scratch / (inverts ? InverseName : WarpName), execution.threads);
  }
  return std::string("antsApplyTransforms -t ") + WarpName + " -t " + AffineName;
}
} // namespace

std::vector<std::string>
ExportNames(const RegisterOptions & options, const RegisterJob & job)
{
  const Image & fixed = job.images.at(options.fixed);
  if (options.exportFormat == ExportFormat::ANTs && fixed.dimension == 3 && fixed.view.region.size[2] == 1 &&
      job.settings.transform == TransformKind::BSpline)
  {
    throw InputError("--export ants: NIfTI cannot hold the field of a volume of one slice; register 2-D images");
  }
  if (options.exportFormat != ExportFormat::Elastix)
  {
    return options.exportFormat ? std::vector<std::string>{ AffineName, WarpName, InverseName }
                                : std::vector<std::string>();
  }
  for (const auto & step : job.settings.initial.value_or(Chain()))
  {
    if (std::holds_alternative<DisplacementField>(step))
    {
      throw InputError("--export elastix: cannot hold the displacement field of --initial");
    }
  }
  if (!std::isfinite(job.warp.outside.value_or(0)))
  {
    throw InputError("--export elastix: transformix needs a finite --default");
  }
  if (fs::absolute(options.folder).string().find_first_of("\"\n\r") != std::string::npos)
  {
    throw InputError("--export elastix: its files cannot name a folder whose path has a quote or a line break");
  }
  std::vector<std::string> names{ "TransformParameters.txt" };
  for (std::size_t n = 0; n < MostElastixLinks; ++n)
  {
    if (const std::string name = "TransformParameters." + std::to_string(n) + ".txt";
        fs::exists(fs::path(options.folder) / name))
    {
      names.push_back(name);
    }
  }
  return names;
}

std::string
Export(const Execution &          execution,
       const RegisterOptions &    options,
       const RegisterJob &        job,
       const RegistrationResult & result,
       const Image &              warped,
       const fs::path &           scratch)
{
  if (options.exportFormat == ExportFormat::ANTs)
  {
    return ExportForANTs(execution, result.transform, warped, scratch);
  }
  const Interpolation interpolation = job.settings.interpolation;
  const int           order = UsesTaps(interpolation) ? 3 : interpolation == Interpolation::Linear ? 1 : 0;
  return "transformix -tp " +
         WriteElastixTransform(result.transform, warped, order, result.report.outside, scratch, options.folder);
}
} // namespace clreg
