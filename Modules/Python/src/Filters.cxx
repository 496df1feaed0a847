#include "Bindings.h"
#include "IO/TransformFile.h"
#include "Workflow/Distributions.h"
#include "Workflow/Operations.h"
#include "clregGaussians.h"
#include "clregMapPoints.h"
#include "clregMorphology.h"

namespace clreg::python
{
namespace
{
using Range = std::optional<std::array<double, 2>>;
using MaskImage = std::optional<Image>;

template <typename TWork>
auto
Run(const Execution & execution, const char * caller, TWork && work)
{
  Execution named = execution;
  named.caller = caller;
  std::invoke_result_t<TWork, const Execution &> result;
  Interruptibly(named, [&](const Execution & watched) { result = work(watched); });
  return result;
}

/** `fill` gets an output like `image`, of the type that is named or else of its own. */
template <typename TFill>
Image
Filtered(const Execution & execution, const char * caller, const Image & image, const Name & type, TFill && fill)
{
  Image output =
    image.Blank(ChosenIfAny(PixelTypes, type, "type").value_or(image.view.type), image.kind, image.view.components);
  Run(execution, caller, [&](const Execution & watched) { return fill(watched, output.view), true; });
  return output;
}

Mask
MaskFor(const Image & image, const MaskImage & mask)
{
  if (mask)
  {
    CheckSameGrid(image.View(), mask->View(), "the mask");
  }
  return mask ? Mask(mask->View()) : Mask();
}

Image
Warped(const Execution &       execution,
       const Image &           image,
       Image                   grid,
       const StoredTransform & transform,
       const std::string &     interpolation,
       double                  outside,
       const Name &            type)
{
  const WarpOptions options{ Chosen(Interpolations, interpolation, "interpolation"), outside,
                             ChosenIfAny(PixelTypes, type, "type") };
  grid.volumes = image.volumes;
  grid.volumeSpacing = image.volumeSpacing;
  Image output = grid.Blank(options.type.value_or(image.view.type), image.kind, image.view.components);
  Interruptibly(execution, [&](const Execution & watched) { Apply(watched, image, transform.chain, options, output); });
  return output;
}

std::pair<Image, std::string>
Field(const Execution &       execution,
      const StoredTransform & transform,
      const Image &           grid,
      FieldProduct            product,
      const std::string &     type)
{
  const Image       output = BlankField(grid, product, Chosen(FieldTypes, type, "type"), "reference");
  const std::size_t unreached =
    Run(execution, "", [&](const Execution & watched) { return FillField(watched, transform.chain, product, output); });
  return { output, UnreachedWarning(unreached, grid.view.region.Count(), "voxels") };
}

std::pair<std::vector<Vector>, std::string>
Points(const Execution & execution, const StoredTransform & transform, std::vector<Vector> points, bool inverts)
{
  const std::size_t unreached = Run(execution, "MapPoints",
                                    [&](const Execution & watched)
                                    {
                                      return inverts ? MapPointsBack(watched, transform.chain, points)
                                                     : (MapPoints(watched, transform.chain, points), 0);
                                    });
  return { points, UnreachedWarning(unreached, points.size(), "points") };
}

std::pair<std::vector<double>, std::vector<std::uint32_t>>
Histogram(const Execution &          execution,
          const Image &              image,
          const MaskImage &          mask,
          std::optional<std::size_t> bins,
          const Range &              range)
{
  const Counts counts =
    Run(execution, "",
        [&](const Execution & watched) {
          return CountValues(watched, { image.View(), MaskFor(image, mask), "image", "mask" }, bins, range);
        });
  return { counts.edges, counts.counts };
}

Image
Equalized(const Execution &                 execution,
          const Image &                     image,
          const MaskImage &                 mask,
          std::optional<std::size_t>        bins,
          const Range &                     range,
          bool                              isAdaptive,
          const std::vector<std::int64_t> & tiles,
          double                            clipLimit,
          const Name &                      type)
{
  EqualizeSettings settings{ bins, range, isAdaptive };
  settings.clipLimit = clipLimit;
  SetTiles(settings, tiles, image.dimension);
  CheckMarksAnything(MaskFor(image, mask), "mask");
  return Filtered(execution, "CLHistogramEqualizationImageFilter", image, type,
                  [&](const Execution & watched, const OutputView & output)
                  { Equalize(watched, image.View(), MaskFor(image, mask), output, settings); });
}

Image
Matched(const Execution &   execution,
        const Image &       image,
        const Image &       reference,
        std::size_t         bins,
        std::size_t         points,
        bool                startsAtMean,
        const std::string & type)
{
  return Filtered(execution, "", image, type,
                  [&](const Execution & watched, const OutputView & output) {
                    MatchQuantiles(watched, image.View(), reference.View(), output, { bins, points, startsAtMean });
                  });
}

Image
Calculated(const Execution &           execution,
           const Image &               image,
           const MaskImage &           mask,
           const std::string &         operation,
           const std::vector<double> & values,
           const Name &                type)
{
  const ArithmeticSettings settings{ Chosen(Operations, operation, "operation"), values };
  return Filtered(execution, "CLScalarArithmeticImageFilter", image, type,
                  [&](const Execution & watched, const OutputView & output)
                  { Calculate(watched, image.View(), MaskFor(image, mask), output, settings); });
}

std::vector<Image>
Cropped(const Execution &                          execution,
        const Image &                              image,
        const std::vector<std::array<Vector, 2>> & corners,
        const Index &                              size,
        const std::string &                        sampling,
        const std::string &                        interpolation,
        float                                      outside,
        const std::string &                        type)
{
  const CropSettings   settings{ size, Chosen(Samplings, sampling, "sampling"),
                               Chosen(CropInterpolations, interpolation, "interpolation"), outside };
  std::vector<CropBox> boxes(corners.size());
  std::transform(corners.begin(), corners.end(), boxes.begin(),
                 [](const auto & box) {
                   return CropBox{ 0, box[0], box[1] };
                 });
  return Run(execution, "",
             [&](const Execution & watched)
             { return Crops(watched, image, boxes, settings, Chosen(PixelTypes, type, "type")); });
}

std::pair<Image, Image>
Roundness(const Execution & execution, const Image & image, const Range & radii, bool isRodinia)
{
  const Image best = image.Blank(PixelType::Float32);
  return { Filtered(execution, "CLGICOVImageFilter", image, "float32",
                    [&](const Execution & watched, const OutputView & output) {
                      ScoreRoundness(watched, image.View(), output, best.view, { radii, isRodinia });
                    }),
           best };
}

// x, y, z, radius and score.
std::vector<std::array<double, 5>>
Cells(const Execution &     execution,
      const Image &         image,
      const Range &         radii,
      bool                  isRodinia,
      const std::string &   polarity,
      std::optional<double> threshold)
{
  const DetectionSettings settings{ { radii, isRodinia }, Chosen(Polarities, polarity, "polarity"), threshold };
  std::vector<Cell>       cells;
  Run(execution, "CLCellDetectionFilter",
      [&](const Execution & watched) { return DetectCells(watched, image.View(), settings, cells); });
  std::vector<std::array<double, 5>> rows(cells.size());
  std::transform(cells.begin(), cells.end(), rows.begin(),
                 [](const Cell & cell) {
                   return std::array{ cell.centre[0], cell.centre[1], cell.centre[2], cell.radius, cell.score };
                 });
  return rows;
}

Image
Recursed(const Execution & execution, const Image & image, const Vector & sigmas, const Name & type)
{
  return Filtered(execution, "CLSmoothingRecursiveGaussianImageFilter", image, type,
                  [&](const Execution & watched, const OutputView & output)
                  { SmoothRecursively(watched, image.View(), output, sigmas); });
}

Image
Convolved(const Execution & execution, const Image & image, const AxisTaps & taps, const Name & type)
{
  return Filtered(execution, "CLDiscreteGaussianImageFilter", image, type,
                  [&](const Execution & watched, const OutputView & output)
                  { ConvolveAxes(watched, image.View(), output, taps); });
}

std::vector<Image>
Pyramid(const Execution & execution, const Image & image, const std::vector<std::pair<Image, AxisTaps>> & plans)
{
  std::vector<Image>        outputs;
  std::vector<PyramidLevel> levels(plans.size());
  std::transform(plans.begin(), plans.end(), levels.begin(),
                 [&](const auto & plan) {
                   return PyramidLevel{ outputs.emplace_back(plan.first.Blank(image.view.type)).view, plan.second };
                 });
  Run(execution, "CLMultiResolutionPyramidImageFilter",
      [&](const Execution & watched) { return BuildPyramid(watched, image.View(), levels); });
  return outputs;
}

Image
Morphed(const Execution & execution, const Image & image, double radius, bool erodes)
{
  Vector spacing = image.view.indexToWorld.Scales();
  spacing[2] = image.dimension == 3 ? spacing[2] : 0;
  if (!(radius >= 0 && radius <= WidestRing * *std::min_element(spacing.begin(), spacing.begin() + image.dimension)))
  {
    throw InputError("radius: is in physical units, and must be from 0 to 256 pixels");
  }
  const MorphologySettings settings{ Element::Ball(radius, spacing), erodes,
                                     PixelValue::Nearest(erodes ? HUGE_VAL : -HUGE_VAL, image.view.type) };
  return Filtered(execution, erodes ? "CLGrayscaleErodeImageFilter" : "CLGrayscaleDilateImageFilter", image, {},
                  [&](const Execution & watched, const OutputView & output)
                  { ApplyElement(watched, image.View(), output, settings); });
}
} // namespace

void
BindFilters(nb::module_ & module)
{
  nb::enum_<FieldProduct>(module, "Product")
    .value("FIELD", FieldProduct::Field)
    .value("JACOBIAN", FieldProduct::Jacobian)
    .value("INVERSE", FieldProduct::Inverse);
  module.def("apply", Warped).def("field", Field).def("points", Points);
  module.def("histogram", Histogram).def("equalize", Equalized).def("match", Matched).def("math", Calculated);
  module.def("crop", Cropped).def("gicov", Roundness).def("detect", Cells).def("morph", Morphed);
  module.def("recurse", Recursed).def("convolve", Convolved).def("pyramid", Pyramid);
}
} // namespace clreg::python
