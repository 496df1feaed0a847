#include "Jobs.h"

#include "Oracles.h"
#include "Shapes.h"
#include "clregArithmetic.h"
#include "clregCrop.h"
#include "clregDetection.h"
#include "clregEqualize.h"
#include "clregFields.h"
#include "clregGaussians.h"
#include "clregMapPoints.h"
#include "clregMatching.h"
#include "clregMorphology.h"
#include "clregPairMetric.h"

namespace clreg::testing
{
namespace
{
void
Append(Values & values, const Values & more)
{
  values.insert(values.end(), more.begin(), more.end());
}

// Outputs start with values that no job gives, so that one which is never written shows.
AnyImage
Unwritten(PixelType type, Extent size, int channels = 1)
{
  AnyImage image(type, size, Values(CountOf(size) * channels, 251), channels);
  image.grid = Centred(size);
  return image;
}

using Images = std::vector<AnyImage>;

Job
JobOf(const std::string &                                               name,
      const Images &                                                    outputs,
      const std::function<BackendReport(const Execution &, Images &)> & fill)
{
  return { name, [=](const Execution & execution)
           {
             Images    own = outputs;
             JobResult result{ fill(execution, own), {} };
             for (const AnyImage & output : own)
             {
               Append(result.values, output.Values());
             }
             return result;
           } };
}

Spline
SplineOver(Extent size, const AffineMap & rotation = {})
{
  std::mt19937 random(7);
  return RandomSpline(random, size, rotation * Centred(size), 5, 2);
}

std::vector<Job>
ResampleJobs(Extent size)
{
  const AnyImage   floats = Textured(PixelType::Float32, size);
  const AnyImage   shorts = Textured(PixelType::Int16, size);
  const AnyImage   target = Unwritten(PixelType::Float32, size);
  const AffineMap  rotation = Rotation(17, { size.z > 1 ? 1.0 : 0, 0, 2 });
  const Chain      mixed{ SplineOver(size, rotation), rotation, SmoothField(size, 2) };
  ResampleSettings extrapolating{ Interpolation::Nearest, true, {} };
  extrapolating.extrapolates = true;
  return { ResampleJob("linear, affine", floats, { rotation }, target, {}),
           ResampleJob("linear, aligned spline", floats, { SplineOver(size), rotation }, target, {}),
           ResampleJob("linear, chain, colours", Textured(PixelType::Float32, size, 3), mixed,
                       Unwritten(PixelType::Float32, size, 3), {}),
           ResampleJob("nearest, extrapolated", shorts, mixed, Unwritten(PixelType::Int16, size), extrapolating),
           ResampleJob("label", shorts, mixed, Unwritten(PixelType::Int16, size), { Interpolation::Label, true, {} }),
           ResampleJob("cubic", floats, { SplineOver(size) }, target, { Interpolation::BSpline, true, {} }),
           ResampleJob("sinc", floats, { rotation }, target, { Interpolation::Sinc, true, {} }) };
}

Job
MetricJob(const std::string & name, Extent size, MetricKind kind, const Chain & chain, std::size_t parameters)
{
  return {
    name,
    [=, image = Textured(PixelType::Float32, size)](const Execution & execution)
    {
      const Values fixed = image.Values();
      MetricSetup  setup;
      setup.kind = kind;
      setup.dimension = size.z > 1 ? 3 : 2;
      setup.moving = setup.domain = image.In();
      setup.gradientSigma = 1;
      setup.sampleCount = fixed.size();
      setup.bins = 16;
      setup.highest = 220;
      setup.sampleAt = [&](std::size_t n) {
        return FixedSample{ image.grid(IndexAt(size, static_cast<std::ptrdiff_t>(n))), std::floor(2 + fixed[n] / 20) };
      };
      setup.newSplineTest = [] { return [](const Vector &) { return true; }; };
      JobResult    result{ {}, Values(parameters + 1) };
      MetricResult measured;
      result.report = PairMetric(setup).Evaluate(execution, chain, DerivativeView{ result.values.data() }, measured);
      result.values.back() = measured.value.value_or(0);
      return result;
    }
  };
}

Job
CensusJob(const std::string & name, const Images & images, std::size_t bins)
{
  return { name, [=](const Execution & execution)
           {
             std::vector<ImageView> views(images.size());
             std::transform(images.begin(), images.end(), views.begin(), std::mem_fn(&AnyImage::In));
             JobResult  result;
             const auto count = [&](const Census & census)
             {
               const Spread spread = census.SpreadOf(0);
               const auto   counts =
                 census.Count(std::vector(views.size(), BinEdges::Even(spread.low, spread.high, bins)));
               result.values.assign(counts.begin(), counts.end());
             };
             result.report = TakeCensus(execution, views, {}, views[0].region, count);
             return result;
           } };
}
} // namespace

AnyImage
Textured(PixelType type, Extent size, int channels)
{
  std::mt19937 random(3);
  Values       values(CountOf(size) * channels);
  for (std::size_t n = 0; n < values.size(); ++n)
  {
    values[n] = 190 * Texture(IndexAt(size, static_cast<std::ptrdiff_t>(n / channels))) +
                std::uniform_real_distribution(0.0, 10.0)(random);
  }
  AnyImage image(type, size, values, channels);
  image.grid = Centred(size);
  return image;
}

DisplacementField
SmoothField(Extent size, double largest)
{
  const int dimension = size.z > 1 ? 3 : 2;
  Values    values(CountOf(size) * dimension);
  for (std::size_t n = 0; n < values.size(); ++n)
  {
    const Vector at = IndexAt(size, static_cast<std::ptrdiff_t>(n / dimension));
    values[n] = largest * std::sin(0.1 * at[(n + 1) % dimension] + static_cast<double>(n % dimension));
  }
  const auto vectors = std::make_shared<AnyImage>(PixelType::Float32, size, values, dimension);
  vectors->grid = Centred(size);
  return { vectors->In(), vectors };
}

Job
ResampleJob(const std::string &      name,
            const AnyImage &         input,
            const Chain &            chain,
            const AnyImage &         output,
            const ResampleSettings & settings)
{
  return JobOf("resample: " + name, { output },
               [=](const Execution & execution, Images & outputs)
               { return Resample(execution, input.In(), chain, outputs[0].Out(), settings); });
}

std::vector<Job>
LocalJobs(Extent size)
{
  const int      dimension = size.z > 1 ? 3 : 2;
  const AnyImage floats = Textured(PixelType::Float32, size);
  const AnyImage shorts = Textured(PixelType::Int16, size);
  const AnyImage mask(PixelType::UInt8, size, Values(CountOf(size) / 2, 1));
  const AnyImage target = Unwritten(PixelType::Float32, size);
  const AnyImage vectors = Unwritten(PixelType::Float32, size, dimension);
  AnyImage       halved = Unwritten(PixelType::Float32, { size.x / 2, size.y / 2, (size.z + 1) / 2 });
  halved.grid = Centred(halved.size, { 2, 2, 2 });
  const std::vector<double> row{ 0.1, 0.2, 0.4, 0.2, 0.1 };
  const AxisTaps            taps{ row, row, size.z > 1 ? row : std::vector<double>() };
  const DisplacementField   field = SmoothField(size, 2);
  const Spline              spline = SplineOver(size);

  std::vector<Job> jobs = ResampleJobs(size);
  const auto       add = [&](const std::string & name, const Images & outputs, const auto & fill)
  { jobs.push_back(JobOf(name, outputs, fill)); };
  using In = const Execution &;
  add("convolve", { target },
      [=](In execution, Images & to) { return ConvolveAxes(execution, shorts.In(), to[0].Out(), taps); });
  add("recursion", { target },
      [=](In execution, Images & to) {
        return SmoothRecursively(execution, shorts.In(), to[0].Out(), { 2, 1, size.z > 1 ? 1.5 : 0 });
      });
  add("pyramid", { halved, target },
      [=](In execution, Images & to) {
        return BuildPyramid(execution, shorts.In(), { { to[0].Out(), taps }, { to[1].Out(), {} } });
      });
  add("crop", { target, target },
      [=](In execution, Images & to)
      {
        const double far = size.z > 1 ? 1 : 0;
        return CropAndResize(execution, { floats.In(), floats.In() },
                             { { 0, { 0.1, 1.2, 0 }, { 0.8, -0.1, far } }, { 1, { -0.3, 0, far }, { 1, 1, 0 } } },
                             { IndexOf(size), Sampling::HalfPixel }, { to[0].Out(), to[1].Out() });
      });
  add("arithmetic", { target },
      [=](In execution, Images & to) {
        return Calculate(execution, floats.In(), mask.In(), to[0].Out(), { Operation::Subtract, { 3 } });
      });
  add("dilate", { Unwritten(PixelType::Int16, size) },
      [=](In execution, Images & to)
      {
        return ApplyElement(execution, shorts.In(), to[0].Out(),
                            { Element::Ball(2, { 1, 1, size.z > 1 ? 1.0 : 0 }), false, {} });
      });
  add("gicov", { target, target },
      [=](In execution, Images & to) {
        return ScoreRoundness(execution, floats.In(), to[0].Out(), to[1].Out(), { std::array{ 2.0, 3.0 } });
      });
  add("field", { vectors },
      [=](In execution, Images & to) {
        return ChainToField(execution, { spline, field }, to[0].Out(), {}).backend;
      });
  add("inverse", { vectors },
      [=](In execution, Images & to) { return ChainToField(execution, { spline }, to[0].Out(), { true }).backend; });
  add("jacobian", { target },
      [=](In execution, Images & to) { return JacobianDeterminant(execution, field.vectors, to[0].Out(), {}); });
  return jobs;
}

std::vector<Job>
GlobalJobs(Extent size)
{
  const AnyImage    floats = Textured(PixelType::Float32, size);
  const AnyImage    bytes = Textured(PixelType::UInt8, size);
  const Spline      spline = SplineOver(size);
  const std::size_t parameters = spline.Dimension() * spline.KnotCount();
  std::vector<Job>  jobs{ CensusJob("histogram", { floats }, 64), CensusJob("joint histogram", { floats, floats }, 100),
                         MetricJob("mean squares", size, MetricKind::MeanSquares, { spline }, parameters),
                         MetricJob("mattes", size, MetricKind::Mattes, { AffineMap::Translation({ 0.5, 0.25, 0 }) },
                                    0) };
  for (const AnyImage & input : { floats, bytes })
  {
    for (const bool isAdaptive : { false, true })
    {
      jobs.push_back(
        JobOf("equalize", { Unwritten(input.type, size) },
              [=](const Execution & execution, Images & to) {
                return Equalize(execution, input.In(), {}, to[0].Out(), { {}, {}, isAdaptive, { 2, 2, 2 } });
              }));
    }
  }
  const auto plan = [](const Census & source, const Census *) {
    return std::vector<Segment>{ { 0, source.SpreadOf(0).low, 0, 2 } };
  };
  if (DeviceHasDoubles())
  {
    jobs.push_back(JobOf("match", { Unwritten(PixelType::Float32, size) },
                         [=](const Execution & execution, Images & to) {
                           return MatchIntensities(execution, floats.In(), {}, to[0].Out(), { plan, {} });
                         }));
  }
  jobs.push_back({ "points", [=](const Execution & execution)
                   {
                     std::vector<Vector> points{ { 1, 2, 0 }, { 4.5, 3, 0 }, { -90, 0, 0 } };
                     JobResult           result{ MapManyPoints(execution, { spline }, points), {} };
                     std::for_each(points.begin(), points.end(),
                                   [&](const Vector & point) {
                                     Append(result.values, { point[0], point[1], point[2] });
                                   });
                     return result;
                   } });
  jobs.push_back({ "cells", [=](const Execution & execution)
                   {
                     const Detections found =
                       DetectCells(execution, { floats.In() }, { { std::array{ 2.0, 3.0 } }, Polarity::Any, 0.01 });
                     JobResult result{ found.backend, { 0 } };
                     for (const Cell & cell : found.ofFrames[0])
                     {
                       Append(result.values, { cell.centre[0], cell.centre[1], cell.centre[2], cell.score });
                     }
                     return result;
                   } });
  jobs.push_back({ "largest move", [=](const Execution & execution)
                   {
                     JobResult result{ {}, { 0 } };
                     result.report = LargestMove(execution, { spline }, floats.In(), result.values[0]);
                     return result;
                   } });
  return jobs;
}

std::vector<Job>
Filters(Extent size)
{
  std::vector<Job> jobs = LocalJobs(size);
  for (const std::vector<Job> & more : { GlobalJobs(size), IterativeJobs(size) })
  {
    jobs.insert(jobs.end(), more.begin(), more.end());
  }
  return jobs;
}

AffineMap
PhantomMove()
{
  return AffineMap::Translation({ 1.5, -1, 0 }) * Rotation(4, { 0, 0, 1 });
}

Job
RegistrationJob(Extent size, const RegistrationSettings & settings)
{
  const auto phantomUnder = [size](const AffineMap & map)
  {
    Values          values(CountOf(size));
    const AffineMap grid = Centred(size);
    for (std::ptrdiff_t n = 0; n < CountOf(size); ++n)
    {
      values[n] = Phantom(map(grid(IndexAt(size, n))), 0.45 * size.x);
    }
    const auto image = std::make_shared<AnyImage>(PixelType::Float32, size, values);
    image->grid = grid;
    return image;
  };
  const auto fixed = phantomUnder(PhantomMove());
  const auto moving = phantomUnder({});
  return { std::string("register: ") + NameOf(settings.metric), [=](const Execution & execution)
           {
             AnyImage                 warped = Unwritten(PixelType::Float32, size);
             const RegistrationResult fit = Register(execution, { fixed->In(), {}, "fixed", {} },
                                                     { moving->In(), {}, "moving", {} }, settings, warped.Out());
             JobResult                result{ fit.report.backend, warped.Values() };
             for (const auto & row : LinearPartOf(fit.transform).rows)
             {
               Append(result.values, { row.begin(), row.end() });
             }
             for (const auto & step : fit.transform)
             {
               if (const auto * spline = std::get_if<Spline>(&step))
               {
                 const double * first = spline->coefficients.get();
                 Append(result.values, { first, first + spline->Dimension() * spline->KnotCount() });
               }
             }
             return result;
           } };
}

std::vector<Job>
RegistrationJobs(Extent size)
{
  std::vector<Job> jobs;
  for (const Metric metric :
       { Metric::MutualInformation, Metric::LocalCorrelation, Metric::Correlation, Metric::SelfSimilarity })
  {
    RegistrationSettings settings;
    settings.dimension = size.z > 1 ? 3 : 2;
    settings.quality = Quality::Fast;
    settings.metric = metric;
    jobs.push_back(RegistrationJob(size, settings));
  }
  return jobs;
}

::testing::AssertionResult
SameBits(const Values & actual, const Values & expected)
{
  if (actual.empty() || actual.size() != expected.size())
  {
    return ::testing::AssertionFailure() << actual.size() << " values, not " << expected.size();
  }
  for (std::size_t n = 0; n < actual.size(); ++n)
  {
    if (PixelValue::Of(actual[n]).As<std::uint64_t>() != PixelValue::Of(expected[n]).As<std::uint64_t>())
    {
      return ::testing::AssertionFailure()
             << "value " << n << " is " << actual[n] << ", off by " << actual[n] - expected[n];
    }
  }
  return ::testing::AssertionSuccess();
}
} // namespace clreg::testing
