#include "Pair/Export.h"
#include "Commands/CommandList.h"
#include "Compute/Text.h"
#include "Pair/Conversion.h"
#include "clregErrors.h"
#include "clregFields.h"
#include "clregMapPoints.h"

#include <cmath>

namespace clreg
{
namespace
{
namespace fs = std::filesystem;

constexpr const char * AffineName = "0GenericAffine.mat";
constexpr const char * WarpName = "1Warp.nii.gz";
constexpr const char * InverseName = "1InverseWarp.nii.gz";

// By least squares, at a lattice of points over the grid.
AffineMap
NearestAffineMap(const Execution & execution, const Chain & chain, const Image & grid)
{
  constexpr int       across = 5;
  constexpr int       count = across * across * across;
  const Index &       size = grid.view.region.size;
  const auto          half = [&](int axis) { return 0.5 * static_cast<double>(size[axis] - 1); };
  const AffineMap     toWorld = grid.view.indexToWorld * AffineMap::Translation({ half(0), half(1), half(2) });
  std::vector<Vector> offsets;
  for (int n = 0; n < count; ++n)
  {
    const auto along = [&](int axis, int step) { return half(axis) * (2 * (step % across) + 1 - across) / across; };
    offsets.push_back({ along(0, n), along(1, n / across), along(2, n / across / across) });
  }
  std::vector<Vector> points(count);
  std::transform(offsets.begin(), offsets.end(), points.begin(), toWorld);
  MapPoints(execution, chain, points);

  // The lattice is symmetric, so each column is fitted by itself. An axis of one voxel keeps the linear part's.
  AffineMap map = LinearPartOf(chain) * toWorld;
  for (int entry = 0; entry < 12; ++entry)
  {
    double product = 0;
    double square = 0;
    for (int n = 0; n < count; ++n)
    {
      const double offset = entry % 4 < 3 ? offsets[n][entry % 4] : 1;
      product += offset * points[n][entry / 4];
      square += offset * offset;
    }
    double & value = map.rows[entry / 4][entry % 4];
    value = square > 0 ? product / square : value;
  }
  return map * toWorld.Inverse();
}

// ANTs keeps a field on the fixed grid, its inverse there too, and the linear map that follows. A given deformation may
// shift the whole image, which would leave the inverse beyond that grid, so then the linear map takes all it can.
std::string
ExportForANTs(Context & context, Chain chain, bool isFromDeformation, const Image & grid, const fs::path & scratch)
{
  Execution execution = context.execution;
  execution.caller = "CLImageRegistrationFilter";
  const AffineMap nearest = isFromDeformation ? NearestAffineMap(execution, chain, grid) : LinearPartOf(chain);
  const AffineMap linear = nearest.IsInvertible() ? nearest : LinearPartOf(chain);
  WriteTransform({ grid.dimension, { linear } }, scratch / AffineName);
  if (KnotCountOf(chain) == 0)
  {
    return std::string("antsApplyTransforms -t ") + AffineName;
  }
  chain.emplace_back(linear.Inverse());
  const Image field = grid.Blank(PixelType::Float32, PixelKind::Vector, grid.dimension);
  for (const bool inverts : { false, true })
  {
    const std::size_t unreached = ChainToField(execution, chain, field.view, { inverts }).unreached;
    context.Warn(UnreachedWarning(unreached, field.view.region.Count(), "voxels"));
    WriteImage(field, scratch / (inverts ? InverseName : WarpName), execution.threads);
  }
  return std::string("antsApplyTransforms -t ") + WarpName + " -t " + AffineName;
}

bool
WillDeform(const RegistrationSettings & settings)
{
  return KnotCountOf(settings.initial.value_or(Chain())) > 0 || settings.transform == TransformKind::BSpline;
}

// The file, and how its program takes it.
std::pair<std::string, std::string>
ExportOf(ExportFormat format, bool deforms)
{
  static const std::map<ExportFormat, std::pair<std::string, std::string>> exports{
    { ExportFormat::Elastix, { "TransformParameters.txt", "transformix -tp " } },
    { ExportFormat::Inverse, { "inverse.nii.gz", "clreg apply FIXED -r MOVING -t " } },
    { ExportFormat::Flirt, { "flirt.mat", "flirt -applyxfm -init " } },
    { ExportFormat::Fnirt, { "fnirt.nii.gz", "applywarp --rel -w " } },
    { ExportFormat::Dicom, { "registration.dcm", "a planning system: " } },
    { ExportFormat::Lta, { "transform.lta", "mri_vol2vol --lta " } }
  };
  return format == ExportFormat::NiftyReg
           ? std::pair(std::string(deforms ? "niftyreg.nii.gz" : "niftyreg.txt"), std::string("reg_resample -trans "))
           : exports.at(format);
}

Conversion
ConversionOf(const PairRegistration & pair)
{
  const RegisterOptions & options = pair.options;
  const Interpolation     interpolation = options.settings.interpolation;
  return { { options.settings.dimension, pair.result.transform },
           pair.warped.pixels ? pair.warped : pair.images.at(options.fixed),
           options.fixed,
           pair.images.at(options.moving),
           options.moving,
           UsesTaps(interpolation)                  ? 3
           : interpolation == Interpolation::Linear ? 1
                                                    : 0,
           pair.result.report.outside };
}

void
CheckForElastix(const RegisterOptions & options)
{
  for (const auto & step : options.settings.initial.value_or(Chain()))
  {
    if (std::holds_alternative<DisplacementField>(step))
    {
      throw InputError("--export elastix: cannot hold the displacement field of --initial; use clreg convert");
    }
  }
  if (!std::isfinite(options.warp.outside.value_or(0)))
  {
    throw InputError("--export elastix: transformix needs a finite --default");
  }
}
} // namespace

std::vector<std::string>
ExportNames(const PairRegistration & pair, const fs::path & folder)
{
  const RegisterOptions &  options = pair.options;
  const Image &            fixed = pair.images.at(options.fixed);
  const bool               deforms = WillDeform(options.settings);
  std::vector<std::string> names;
  options.exports.count(ExportFormat::Elastix) > 0 ? CheckForElastix(options) : void();
  for (const ExportFormat format : options.exports)
  {
    if (format == ExportFormat::ANTs && fixed.dimension == 3 && fixed.view.region.size[2] == 1 && deforms)
    {
      throw InputError("--export ants: ANTs cannot read the field of a volume of one slice; register 2-D images");
    }
    if (format == ExportFormat::ANTs)
    {
      names.emplace_back(AffineName);
      deforms ? void(names.insert(names.end(), { WarpName, InverseName })) : void();
    }
    else if (format != ExportFormat::ITK)
    {
      names.push_back(ExportOf(format, deforms).first);
      Naming("--export", [&] { ConversionOf(pair).Check(format, folder / names.back(), deforms); });
    }
  }
  return names;
}

std::string
Export(Context & context, const PairRegistration & pair, const fs::path & scratch, const fs::path & folder)
{
  std::vector<std::string> advice;
  for (const ExportFormat format : pair.options.exports)
  {
    if (format == ExportFormat::ANTs)
    {
      advice.push_back(ExportForANTs(context, pair.result.transform,
                                     KnotCountOf(pair.options.settings.initial.value_or(Chain())) > 0, pair.warped,
                                     scratch));
    }
    else if (format != ExportFormat::ITK) // That is transform.h5.
    {
      const auto [name, command] = ExportOf(format, WillDeform(pair.options.settings));
      ConversionOf(pair).Write(context, format, scratch, folder / name);
      advice.push_back(command + name);
    }
  }
  return Joined(advice, "; ");
}
} // namespace clreg
