#include "Workflow/Operations.h"

#include "Compute/Blocks.h"
#include "clregErrors.h"
#include "clregFields.h"

#include <algorithm>
#include <utility>

namespace clreg
{
namespace
{
// An overall shift does not change the derivatives, but would cost a float digits, so it is taken out.
void
FillDeterminants(Execution execution, Chain chain, int dimension, const OutputView & determinants)
{
  const Vector origin = determinants.indexToWorld({});
  const Vector moved = LinearPartOf(chain)(origin);
  chain.emplace_back(AffineMap::Translation({ origin[0] - moved[0], origin[1] - moved[1], origin[2] - moved[2] }));

  Resident         vectors;
  const OutputView field{ nullptr,   determinants.type, determinants.region, determinants.indexToWorld,
                          dimension, &vectors };
  ChainToField(execution, chain, field, {});
  execution.caller = "CLDisplacementFieldJacobianDeterminantFilter";
  JacobianDeterminant(execution, { nullptr, field.type, field.region, field.indexToWorld, dimension, &vectors },
                      determinants, PhysicalJacobian(field.indexToWorld));
}

void
CheckHasNeighbours(const Image & grid, const std::string & path)
{
  const Index & size = grid.view.region.size;
  if (*std::min_element(size.begin(), size.begin() + grid.dimension) < 2)
  {
    throw InputError(path + ": is one voxel thick, so it has no derivative along that axis");
  }
}

void
RoundInto(const Image & floats, const Image & output)
{
  StoreBlock(HostData(floats.pixels), static_cast<int>(floats.view.region.Count()) * floats.view.components,
             Rounding::ToNearest, { output.pixels, output.view.type, {} }, 0);
}
} // namespace

void
CheckOutside(const WarpOptions & options, PixelType type)
{
  const double value = options.outside.value_or(0);
  const bool   fits = VisitPixelType(type,
                                     [value](auto pixel)
                                     {
                                     using Limits = std::numeric_limits<decltype(pixel)>;
                                     return !Limits::is_integer || (value >= static_cast<double>(Limits::lowest()) &&
                                                                    value <= static_cast<double>(Limits::max()));
                                   });
  if (!fits)
  {
    throw InputError("--default: the output's pixel type cannot hold this value; choose another, or set --type");
  }
}

void
Apply(Execution execution, const Image & image, const Chain & chain, const WarpOptions & options, const Image & output)
{
  CheckOutside(options, output.view.type);
  execution.caller = "CLResampleImageFilter";
  const ResampleSettings settings{ options.interpolation.value_or(Interpolation::Linear), true,
                                   PixelValue::Nearest(options.outside.value_or(0), output.view.type) };
  ImageView              volume = image.View();
  for (std::int64_t n = 0; n < image.volumes; ++n)
  {
    volume.pixels = image.ViewOf(n).pixels;
    Resample(execution, volume, chain, output.ViewOf(n), settings);
  }
}

Image
BlankField(const Image & grid, FieldProduct product, PixelType type, const std::string & name)
{
  if (product != FieldProduct::Jacobian)
  {
    return grid.Blank(type, PixelKind::Vector, grid.dimension);
  }
  CheckHasNeighbours(grid, name);
  return grid.Blank(type);
}

std::size_t
FillField(Execution execution, const Chain & chain, FieldProduct product, const Image & output)
{
  execution.caller = "CLTransformToDisplacementFieldFilter";
  if (product != FieldProduct::Jacobian)
  {
    return ChainToField(execution, chain, output.view, { product == FieldProduct::Inverse }).unreached;
  }
  FillDeterminants(execution, chain, output.dimension, output.view);
  return 0;
}

std::string
UnreachedWarning(std::size_t unreached, std::size_t total, const std::string & things)
{
  return unreached == 0 ? ""
                        : std::to_string(unreached) + " of " + std::to_string(total) + " " + things +
                            " have no inverse, and got the nearest estimate: the transform folds there, or leaves a "
                            "gap at the edge of its domain";
}

std::vector<Image>
Crops(Execution                    execution,
      const Image &                image,
      const std::vector<CropBox> & boxes,
      const CropSettings &         settings,
      PixelType                    type)
{
  CheckOutside({ {}, settings.outside, {} }, type);
  execution.caller = "CLCropAndResizeImageFilter";
  std::vector<Image>      crops;
  std::vector<OutputView> views;
  for (const AffineMap & place : GridsOfCrops({ image.View() }, boxes, settings))
  {
    Image grid = image;
    grid.view.region.size = settings.size;
    grid.view.indexToWorld = place;
    views.push_back(crops.emplace_back(grid.Blank(PixelType::Float32, image.kind, image.view.components)).view);
  }
  CropAndResize(execution, { image.View() }, boxes, settings, views);
  for (std::size_t n = 0; n < crops.size() && type != PixelType::Float32; ++n)
  {
    const Image floats = std::exchange(crops[n], crops[n].Blank(type, image.kind, image.view.components));
    RoundInto(floats, crops[n]);
  }
  return crops;
}
} // namespace clreg
