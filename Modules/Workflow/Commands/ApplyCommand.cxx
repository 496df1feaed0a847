#include "Commands/TransformValues.h"
#include "IO/DicomSeries.h"
#include "IO/Paths.h"
#include "Transform/Condense.h"
#include "Warping/Defaults.h"
#include "Warping/Losses.h"
#include "Warping/Reorient.h"
#include "Workflow/Outputs.h"
#include "clregErrors.h"

#include <cstring>

namespace clreg
{
namespace
{
struct ApplyValues : TransformValues
{
  std::optional<PixelKind> reoriented;
};

// How an image's values point, and so how they turn.
class Directions
{
public:
  Directions(const ApplyValues & values, const Image & image)
    : m_Kind(values.reoriented.value_or(image.kind == PixelKind::Tensor ? image.kind : PixelKind::Scalar))
    , m_AreVolumes(Turn() && image.kind == PixelKind::Scalar)
  {
    const std::int64_t needed = m_Kind == PixelKind::Vector ? image.dimension : 3 * (image.dimension - 1);
    const std::int64_t count = m_AreVolumes ? image.volumes : image.view.components;
    if (Turn() && values.reoriented && (count != needed || (image.kind == PixelKind::Tensor && m_Kind != image.kind)))
    {
      throw InputError(values.input + ": --reorient needs " + std::to_string(needed) +
                       " values in each voxel, or as many volumes");
    }
  }

  bool
  Turn() const
  {
    return m_Kind != PixelKind::Scalar;
  }

  Image
  Reoriented(const Execution & execution, const Chain & chain, const Image & source, Image output) const
  {
    const PixelKind kind = output.kind;
    output = m_AreVolumes ? VolumesAsComponents(output) : output;
    output.kind = m_Kind;
    Reorient(execution, chain, AxesOf(source), AxesOf(output), output);
    output.kind = kind;
    return m_AreVolumes ? ComponentsAsVolumes(output) : output;
  }

private:
  // Volumes are FSL's, whose x runs against a right-handed grid's.
  AffineMap
  AxesOf(const Image & image) const
  {
    const AffineMap axes = image.view.indexToWorld.Orientation();
    return m_AreVolumes && axes.Determinant() > 0        ? axes * AffineMap::Scaling({ -1, 1, 1 })
           : m_AreVolumes || m_Kind == PixelKind::Tensor ? axes
                                                         : AffineMap();
  }

  PixelKind m_Kind;
  bool      m_AreVolumes;
};

bool
WritesDicom(const Context & context, const ApplyValues & values)
{
  const bool isFolder =
    !values.output.empty() && (ExtensionOf(values.output).empty() || std::filesystem::is_directory(values.output));
  return (isFolder || ExtensionOf(values.output) == ".dcm") && context.images.count(values.input) == 0 &&
         NamesDicom(values.input);
}

// Slices of an earlier series would be taken for part of this one.
void
CheckDicomOutput(Context & context, const ApplyValues & values, const DerivedSeries & series)
{
  const bool isFile = ExtensionOf(values.output) == ".dcm";
  if (isFile && !series.IsOneFile())
  {
    throw InputError(values.output + ": a series has a file for each slice, so name a folder");
  }
  if (!isFile && std::filesystem::is_directory(values.output) && !std::filesystem::is_empty(values.output))
  {
    throw InputError(values.output + ": is not empty; a DICOM series needs a folder of its own");
  }
  values.CheckOutput(context, isFile ? values.output : (std::filesystem::path(values.output) / "00001.dcm").string());
}

void
SaveDicom(const Context &               context,
          const DerivedSeries &         series,
          const Image &                 image,
          const Chain &                 chain,
          const std::filesystem::path & output)
{
  const bool isFile = ExtensionOf(output) == ".dcm";
  WriteTogether(
    isFile ? output.parent_path() : output, context.protectedFiles,
    [&](const std::filesystem::path & scratch)
    { series.Write(image, LinearPartOf(chain), scratch, isFile ? output.filename().string() : "dose.dcm"); },
    std::vector<std::string>(isFile ? 0 : 1, "00001.dcm"));
}

// A volume of one axial slice goes with 2-D images and transforms.
Chain
ReadAlike(Context & context, const ApplyValues & values, Image & image, Image & grid)
{
  if (Flattened(image).dimension + Flattened(grid).dimension == 4 && image.dimension != grid.dimension)
  {
    image = Flattened(image);
    grid = Flattened(grid);
  }
  CheckDimension(values.input, image, values.reference, grid);
  Chain chain = values.ReadFor(context, grid, values.reference, values.input);
  image = grid.dimension == 2 ? Flattened(image) : image;
  CheckDimension(values.input, image, "the transform", grid);
  return chain;
}

void
Apply(Context & context, const ApplyValues & values)
{
  const bool writesDicom = WritesDicom(context, values);
  values.CheckOutput(context, writesDicom ? "" : values.output);
  Image       reference = context.ReadGrid(values.reference);
  const Image ofContours = values.images.moving.empty() ? reference : context.ReadGrid(values.images.moving);
  Image       image = context.ReadImage(values.input, Channels::Keep, true,
                                  values.transforms.empty() || !values.images.moving.empty() ? &ofContours : nullptr);
  // Contours and doses mean nothing apart from the scan that they were made on.
  if ((image.meaning.intent == Meaning::Labels || image.meaning.isMeasured) &&
      (values.transforms.empty() || !values.images.moving.empty()))
  {
    CheckFrameOfReference(values.input, image, values.images.moving.empty() ? values.reference : values.images.moving,
                          ofContours);
  }
  const bool          blendsLabels = values.warp.interpolation && HoldsLabels(image);
  const Interpolation interpolation = InterpolationFor(image, values.warp.interpolation);
  reference.volumes = image.volumes;
  reference.volumeSpacing = image.volumeSpacing;
  Image            grid = reference;
  const Chain      chain = ReadAlike(context, values, image, grid);
  const Directions directions(values, image);
  const PixelType  type =
    values.warp.type.value_or(directions.Turn() && IsInteger(image.view.type) ? PixelType::Float32 : image.view.type);
  if (directions.Turn() && IsInteger(type))
  {
    throw InputError("--type: vectors and tensors that are reoriented need float32 or float64");
  }
  CheckOutside(values.warp.outside.value_or(0), type);
  const double outside = values.warp.outside ? *values.warp.outside
                         : directions.Turn() ? 0
                                             : BackgroundFor(context.execution, image);
  reference.dimension = image.volumes > 1 ? 3 : reference.dimension; // A series of pictures has one slice.
  Image output = reference.Blank(type, image.kind, image.view.components);
  output.meaning = image.meaning;
  context.Make(output, writesDicom ? "" : values.output);
  std::optional<DerivedSeries> series;
  if (writesDicom)
  {
    CheckDicomOutput(context, values, series.emplace(values.input, output));
  }

  context.execution.caller = "CLResampleImageFilter";
  const Chain quick = Condensed({ nullptr, context.execution.threads, context.execution.checkpoint }, chain,
                                grid.view.region, grid.view.indexToWorld);
  const auto  filled = [&](Image target)
  {
    target.dimension = grid.dimension;
    target.view.indexToWorld = grid.view.indexToWorld;
    ImageView volume = image.View();
    for (std::int64_t n = 0; n < image.volumes; ++n)
    {
      volume.pixels = image.ViewOf(n).pixels;
      Resample(context.execution, volume, quick, target.ViewOf(n),
               { interpolation, true, PixelValue::Nearest(outside, target.view.type) });
    }
    return target;
  };
  const Image       result = filled(output);
  const std::string empty = EmptyWarning(context.execution, image, chain, result, outside);
  if (directions.Turn())
  {
    const Image turned = directions.Reoriented(context.execution, chain, image, result);
    std::memmove(output.view.pixels, turned.view.pixels, turned.Bytes().size());
  }
  series ? SaveDicom(context, *series, output, chain, values.output) : context.Save();
  context.Warn(empty);
  const auto exact = [&] { return filled(reference.Blank(PixelType::Float64, image.kind, image.view.components)); };
  context.Warn(TypeLosses(type).Add(image, exact).Warning());
  if (blendsLabels && image.meaning.intent != Meaning::Labels && !LandsOnVoxels(image, chain, grid))
  {
    context.Warn(values.input +
                 ": looks like labels, which this interpolation blends; use --interpolation auto or label");
  }
}
} // namespace

Command
ApplyCommand()
{
  const auto optionsOf = [](ApplyValues & values)
  {
    std::vector options =
      values.With({ Required(Value<std::string>("IMAGE", values.input, "The image, or 4-D series, to resample")),
                    values.Reference(""), values.Output("The image to write or, for DICOM, a new folder") },
                  false);
    values.warp.AddTo(options, "its background, which is air for CT");
    options.push_back(Choice(
      "--reorient",
      Names<PixelKind>{
        { "none", PixelKind::Scalar }, { "vectors", PixelKind::Vector }, { "tensors", PixelKind::Tensor } },
      values.reoriented, "Turn the values with the tissue. Default: tensors, if the file says that it holds them"));
    return options;
  };
  return Declare("apply", "Resample IMAGE through transforms", optionsOf, Apply);
}
} // namespace clreg
