#include "Commands/CommandList.h"
#include "IO/PointList.h"
#include "clregErrors.h"
#include "clregFields.h"
#include "clregMapPoints.h"

namespace clreg
{
namespace
{
struct Values
{
  std::string              input;
  std::string              reference;
  std::vector<std::string> transforms;
  std::string              output;
  WarpOptions              warp;
  bool                     inverts = false;

  void
  CheckOutput(Context & context) const
  {
    std::vector<std::string> inputs = transforms;
    inputs.insert(inputs.end(), { input, reference });
    context.CheckOutput(output, inputs);
  }

  Option
  Transforms()
  {
    return Value<std::vector<std::string>>("-t,--transform", transforms,
                                           "An ITK or elastix transform, a displacement field, or [FILE,1] for a "
                                           "linear one's inverse. Points go through the first one first");
  }

  Option
  Reference(const std::string & where)
  {
    return Required(Value<std::string>("-r,--reference", reference, "An image with the output's grid" + where));
  }

  Option
  Output(const std::string & help = "The image to write")
  {
    return Required(Value<std::string>("-o,--output", output, help));
  }
};

void
Apply(Context & context, const Values & values)
{
  values.CheckOutput(context);
  Image       grid = context.ReadGrid(values.reference);
  const Image image = context.ReadImage(values.input, Channels::Keep, true);
  CheckDimension(values.input, image, values.reference, grid);
  const Chain chain = context.ReadTransforms(values.transforms, image.dimension).chain;
  grid.volumes = image.volumes;
  grid.volumeSpacing = image.volumeSpacing;
  const PixelType type = values.warp.type.value_or(image.view.type);
  const Image     output = context.Make(grid.Blank(type, image.kind, image.view.components), values.output);
  CheckOutside(values.warp.outside.value_or(0), type);

  context.execution.caller = "CLResampleImageFilter";
  const ResampleSettings settings{ values.warp.interpolation.value_or(Interpolation::Linear), true,
                                   PixelValue::Nearest(values.warp.outside.value_or(0), type) };
  ImageView              volume = image.View();
  for (std::int64_t n = 0; n < image.volumes; ++n)
  {
    volume.pixels = image.ViewOf(n).pixels;
    Resample(context.execution, volume, chain, output.ViewOf(n), settings);
  }
  context.Save();
}

void
Points(Context & context, const Values & values)
{
  const StoredTransform transform = context.ReadTransforms(values.transforms, 0);
  if (transform.dimension == 0)
  {
    throw InputError("transform: there is none");
  }
  context.CheckOutput(IsStandardOutput(values.output) ? "" : values.output, { values.input });
  std::vector<Vector> points =
    context.ReadPoints(values.input, transform.dimension, values.inverts ? std::nullopt : transform.fixedGrid);
  context.execution.caller = "MapPoints";
  if (values.inverts)
  {
    context.Warn(UnreachedWarning(MapPointsBack(context.execution, transform.chain, points), points.size(), "points"));
  }
  else
  {
    MapPoints(context.execution, transform.chain, points);
  }
  for (const Vector & point : points)
  {
    context.madeRows.emplace_back(point.begin(), point.begin() + transform.dimension);
  }
  context.SaveText(values.output, [&](std::ostream & text) { WritePoints(text, points, transform.dimension); });
}

template <bool VInverts>
void
Field(Context & context, const Values & values)
{
  values.CheckOutput(context);
  const Image grid = context.ReadGrid(values.reference);
  const Chain chain = context.ReadTransforms(values.transforms, grid.dimension).chain;
  const Image field = context.Make(
    grid.Blank(values.warp.type.value_or(PixelType::Float32), PixelKind::Vector, grid.dimension), values.output);
  context.execution.caller = "CLTransformToDisplacementFieldFilter";
  const std::size_t unreached = ChainToField(context.execution, chain, field.view, { VInverts }).unreached;
  context.Save();
  context.Warn(UnreachedWarning(unreached, grid.view.region.Count(), "voxels"));
}

void
Jacobian(Context & context, const Values & values)
{
  values.CheckOutput(context);
  const Image grid = context.ReadGrid(values.reference);
  Chain       chain = context.ReadTransforms(values.transforms, grid.dimension).chain;
  if (const Index & size = grid.view.region.size; *std::min_element(size.begin(), size.begin() + grid.dimension) < 2)
  {
    throw InputError(values.reference + ": is one voxel thick, so it has no derivative along that axis");
  }
  const OutputView output = context.Make(grid.Blank(values.warp.type.value_or(PixelType::Float32)), values.output).view;

  // An overall shift does not change the derivatives, but would cost a float digits, so it is taken out.
  const Vector origin = output.indexToWorld({});
  const Vector moved = LinearPartOf(chain)(origin);
  chain.emplace_back(AffineMap::Translation({ origin[0] - moved[0], origin[1] - moved[1], origin[2] - moved[2] }));
  Resident vectors;
  context.execution.caller = "CLTransformToDisplacementFieldFilter";
  ChainToField(context.execution, chain,
               { nullptr, output.type, output.region, output.indexToWorld, grid.dimension, &vectors }, {});
  context.execution.caller = "CLDisplacementFieldJacobianDeterminantFilter";
  JacobianDeterminant(context.execution,
                      { nullptr, output.type, output.region, output.indexToWorld, grid.dimension, &vectors }, output,
                      PhysicalJacobian(output.indexToWorld));
  context.Save();
}
} // namespace

std::string
UnreachedWarning(std::size_t unreached, std::size_t total, const std::string & things)
{
  return unreached == 0 ? ""
                        : std::to_string(unreached) + " of " + std::to_string(total) + " " + things +
                            " have no inverse, and got the nearest estimate: the transform folds there, or leaves a "
                            "gap at the edge of its domain";
}

std::vector<Command>
TransformCommands()
{
  const auto ofApply = [](Values & values)
  {
    std::vector options{ Required(Value<std::string>("IMAGE", values.input, "The image, or 4-D series, to resample")),
                         values.Reference(""), values.Transforms(), values.Output() };
    values.warp.AddTo(options, "0");
    return options;
  };
  const auto ofPoints = [](Values & values)
  {
    return std::vector{ Required(Value<std::string>(
                          "POINTS", values.input,
                          "One point a line, in LPS millimetres, or a file of elastix's or 3D Slicer's")),
                        Required(values.Transforms()), values.Output("The file to write, or - for standard output"),
                        Value<bool>("--inverse", values.inverts, "Map from moving to fixed space") };
  };
  const auto ofFieldIn = [](const std::string & space)
  {
    return [space](Values & values)
    {
      return std::vector{ Required(values.Transforms()), values.Reference(", in " + space + " space"), values.Output(),
                          Choice("--type", Names<PixelType>(PixelTypes.end() - 2, PixelTypes.end()), values.warp.type,
                                 "Default: float32") };
    };
  };
  return { Declare("apply", "Resample IMAGE through transforms", ofApply, Apply),
           Declare("points", "Map points from fixed to moving space", ofPoints, Points),
           Declare("field", "Write transforms as one displacement field", ofFieldIn("fixed"), Field<false>),
           Declare("jacobian", "Write the transforms' local change of volume", ofFieldIn("fixed"), Jacobian),
           Declare("invert", "Write the transforms' inverse as a displacement field", ofFieldIn("moving"),
                   Field<true>) };
}
} // namespace clreg
