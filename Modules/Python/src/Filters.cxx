#include "Bindings.h"
#include "clregDetection.h"
#include "clregGaussians.h"
#include "clregMorphology.h"

// The filters that have no command.
namespace clreg::python
{
namespace
{
using TypeName = std::optional<std::string>;

/** `fill` gets an output like `image`, of the type that is named or else of its own. */
template <typename TFill>
Image
Filtered(Context & context, const char * caller, const Image & image, const TypeName & type, TFill && fill)
{
  Image output = image.Blank(type ? Naming("type", [&] { return Chosen(PixelTypes, *type); }) : image.view.type);
  context.execution.caller = caller;
  Interruptibly(context, [&] { fill(output.view); });
  return output;
}

Image
Recursed(Context & context, const Image & image, const Vector & sigmas, const TypeName & type)
{
  return Filtered(context, "CLSmoothingRecursiveGaussianImageFilter", image, type,
                  [&](const OutputView & output)
                  { SmoothRecursively(context.execution, image.View(), output, sigmas); });
}

Image
Convolved(Context & context, const Image & image, const AxisTaps & taps, const TypeName & type)
{
  return Filtered(context, "CLDiscreteGaussianImageFilter", image, type,
                  [&](const OutputView & output) { ConvolveAxes(context.execution, image.View(), output, taps); });
}

std::vector<Image>
Pyramid(Context & context, const Image & image, const std::vector<std::pair<Image, AxisTaps>> & plans)
{
  std::vector<Image>        outputs;
  std::vector<PyramidLevel> levels(plans.size());
  std::transform(plans.begin(), plans.end(), levels.begin(),
                 [&](const auto & plan) {
                   return PyramidLevel{ outputs.emplace_back(plan.first.Blank(image.view.type)).view, plan.second };
                 });
  context.execution.caller = "CLMultiResolutionPyramidImageFilter";
  Interruptibly(context, [&] { BuildPyramid(context.execution, image.View(), levels); });
  return outputs;
}

Image
Morphed(Context & context, const Image & image, double radius, bool erodes)
{
  Vector spacing = image.view.indexToWorld.Scales();
  spacing[2] = image.dimension == 3 ? spacing[2] : 0;
  if (!(radius >= 0 && radius <= WidestRing * *std::min_element(spacing.begin(), spacing.begin() + image.dimension)))
  {
    throw InputError("radius: is in physical units, and must be from 0 to 256 pixels");
  }
  const MorphologySettings settings{ Element::Ball(radius, spacing), erodes,
                                     PixelValue::Nearest(erodes ? HUGE_VAL : -HUGE_VAL, image.view.type) };
  return Filtered(context, erodes ? "CLGrayscaleErodeImageFilter" : "CLGrayscaleDilateImageFilter", image, {},
                  [&](const OutputView & output) { ApplyElement(context.execution, image.View(), output, settings); });
}
} // namespace

void
BindFilters(nb::module_ & module)
{
  module.def("recurse", Recursed).def("convolve", Convolved).def("pyramid", Pyramid).def("morph", Morphed);
}
} // namespace clreg::python
