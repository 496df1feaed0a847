#include "Checks.h"
#include "Compute/BackendChoice.h"
#include "Compute/Pixels.h"
#include "Specimens.h"
#include "clregArithmetic.h"
#include "clregCrop.h"
#include "clregDetection.h"
#include "clregEqualize.h"
#include "clregFields.h"
#include "clregGaussians.h"
#include "clregMapPoints.h"
#include "clregMatching.h"
#include "clregMorphology.h"

#include <limits>
#include <numeric>

namespace clreg
{
namespace
{
using Filter = BackendReport (*)(const Execution &, const ImageView &, const OutputView &);

KernelCheck
FilterCheck(const std::string & name, const std::string & program, Filter filter)
{
  return { name,
           { program },
           OfRounding,
           [filter](const Execution & execution)
           {
             Canvas output;
             filter(execution, Specimen().View(), output.Out());
             return output.values;
           } };
}

// One chain for each of the program's kernels.
Values
Resampled(const Execution & execution)
{
  std::vector<Values> parts;
  for (const Chain & chain :
       { Chain{ SpecimenMove() }, Chain{ SpecimenBend() }, Chain{ SpecimenMove(), SpecimenBend() } })
  {
    Canvas output;
    Resample(execution, Specimen().View(), chain, output.Out(), {});
    parts.push_back(output.values);
  }
  return Balanced(parts);
}

Values
Displacements(const Execution & execution)
{
  double largest = 0;
  LargestMove(execution, { SpecimenBend() }, Specimen().View(), largest);
  std::vector<Values> parts{ { static_cast<float>(largest) } };
  for (const bool inverts : { false, true })
  {
    Canvas field(3);
    ChainToField(execution, { SpecimenBend() }, field.Out(), { inverts });
    parts.push_back(field.values);
  }
  std::vector<Vector> points(8);
  for (std::size_t n = 0; n < points.size(); ++n)
  {
    const auto along = static_cast<double>(n);
    points[n] = Specimen().View().indexToWorld({ along + 0.3, 7 - along, along / 2 });
  }
  const std::vector<Vector> starts = points;
  MapManyPoints(execution, { SpecimenBend() }, points);
  Values & moves = parts.emplace_back();
  for (std::size_t n = 0; n < 3 * points.size(); ++n)
  {
    moves.push_back(static_cast<float>(points[n / 3][n % 3] - starts[n / 3][n % 3]));
  }
  return Balanced(parts);
}

Values
Determinants(const Execution & execution)
{
  Canvas field(3);
  Canvas output;
  field.values = MovesOf({ SpecimenBend() });
  JacobianDeterminant(execution, field.In(), output.Out(), {});
  return output.values;
}

// Few bins are counted in local memory, and many are not.
Values
Counts(const Execution & execution)
{
  FloatImage image = Specimen();
  image.pixels.front() = std::numeric_limits<float>::infinity(); // These must count nowhere.
  image.pixels.back() = std::numeric_limits<float>::quiet_NaN();
  std::vector<Values> parts;
  const auto          count = [&](const Census & census)
  {
    const Spread spread = census.SpreadOf(0);
    for (const std::size_t bins : { 32, 20000 })
    {
      const auto counts = census.Count({ BinEdges::Even(spread.low, spread.high, bins) });
      std::partial_sum(counts.begin(), counts.end(), std::back_inserter(parts.emplace_back()));
    }
  };
  TakeCensus(execution, { image.View() }, {}, image.region, count);
  return Balanced(parts);
}

// Bytes have a kernel of their own.
Values
Equalizations(const Execution & execution)
{
  const FloatImage                image = Specimen();
  const std::vector<std::uint8_t> bytes(image.pixels.begin(), image.pixels.end());
  std::vector<Values>             parts;
  for (const bool isAdaptive : { false, true })
  {
    for (const ImageView & input :
         { image.View(), ImageView{ bytes.data(), PixelType::UInt8, image.region, image.indexToWorld } })
    {
      Canvas output;
      Equalize(execution, input, {}, output.Out(), { {}, {}, isAdaptive, { 2, 2, 2 } });
      parts.push_back(output.values);
    }
  }
  return Balanced(parts);
}

Values
Roundness(const Execution & execution)
{
  const FloatImage    image = Specimen();
  const GICOVSettings rings{ std::array{ 2.0, 3.0 } };
  Canvas              scores;
  ScoreRoundness(execution, image.View(), scores.Out(), Canvas().Out(), rings);
  const std::vector<Cell> cells = DetectCells(execution, { image.View() }, { rings, Polarity::Any, 0.01 }).ofFrames[0];
  return Balanced({ scores.values, { cells.empty() ? 0 : static_cast<float>(cells.front().score) } });
}

Values
CopiedPart(const Execution & execution)
{
  Values           values;
  const FloatImage image = Specimen();
  const auto       copy = [&](const Executor & executor)
  {
    const Region part{ { 2, 3, 1 }, { 9, 8, 7 } };
    values = executor.Download(ComponentOf(executor, Fetch(executor, image.View()), 0, PixelType::Float32, part).pixels,
                               part.Count());
  };
  RunOnBackend(execution, {}, copy);
  return values;
}

BackendReport
Convolved(const Execution & execution, const ImageView & input, const OutputView & output)
{
  const std::vector<double> taps{ 0.1, 0.2, 0.4, 0.2, 0.1 };
  return ConvolveAxes(execution, input, output, { taps, taps, taps });
}

BackendReport
Recursed(const Execution & execution, const ImageView & input, const OutputView & output)
{
  return SmoothRecursively(execution, input, output, { 2, 1, 1.5 });
}

BackendReport
Cropped(const Execution & execution, const ImageView & input, const OutputView & output)
{
  return CropAndResize(execution, { input }, { { 0, { 0.1, 0.9, 0.2 }, { 0.8, 0.1, 0.7 } } },
                       { output.region.size, Sampling::HalfPixel }, { output });
}

BackendReport
Subtracted(const Execution & execution, const ImageView & input, const OutputView & output)
{
  return Calculate(execution, input, {}, output, { Operation::Subtract, { 30 } });
}

BackendReport
Matched(const Execution & execution, const ImageView & input, const OutputView & output)
{
  const auto plan = [](const Census &, const Census *) { return std::vector<Segment>{ { 0, 0, 5, 2 } }; };
  return MatchIntensities(execution, input, {}, output, { plan, {} });
}

BackendReport
Dilated(const Execution & execution, const ImageView & input, const OutputView & output)
{
  return ApplyElement(execution, input, output, { Element::Ball(2, { 1, 1, 1 }), false, {} });
}
} // namespace

std::vector<KernelCheck>
FilterChecks()
{
  return { { "copying", { "CopyPixels" }, OfRounding, CopiedPart },
           { "resampling", { "Resample" }, OfRounding, Resampled },
           { "displacements", { "Displacement" }, OfRounding, Displacements },
           { "Jacobian", { "Jacobian" }, OfRounding, Determinants },
           { "histogram", { "Histogram" }, OfRounding, Counts },
           FilterCheck("convolution", "Convolve", Convolved),
           FilterCheck("recursive Gaussian", "Recursion", Recursed),
           FilterCheck("cropping", "Crop", Cropped),
           FilterCheck("arithmetic", "Arithmetic", Subtracted),
           { "equalisation", { "Equalize" }, OfRounding, Equalizations },
           FilterCheck("matching", "MapIntensities", Matched),
           FilterCheck("morphology", "Morphology", Dilated),
           { "GICOV", { "GICOV" }, OfRounding, Roundness } };
}
} // namespace clreg
