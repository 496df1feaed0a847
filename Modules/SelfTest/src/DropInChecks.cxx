#include "Checks.h"
#include "Specimens.h"
#include "clregBiasField.h"
#include "clregDemons.h"
#include "clregInvertField.h"
#include "clregSyN.h"

#include <cmath>

namespace clreg
{
namespace
{
template <MetricKind VKind>
Values
MetricDerivative(const Execution & execution)
{
  const FloatImage fixed = MovedSpecimen();
  const FloatImage moving = Specimen();
  const Spline     spline = SpecimenBend();
  MetricSetup      setup{ VKind, 3,   moving.View(),        {}, 0, fixed.View(), true, fixed.pixels.size(), {}, {}, 16,
                     0,     200, { { 1, 1, 1 }, 1e-7 } };
  setup.sampleAt = [&](std::size_t n)
  {
    const float value = fixed.pixels[n];
    return FixedSample{ SpecimenPoint(n), VKind == MetricKind::Mattes ? std::floor(2 + value / 17) : value };
  };
  setup.newSplineTest = [] { return [](const Vector &) { return true; }; };
  Values       derivative(3 * spline.KnotCount());
  MetricResult result;
  PairMetric   metric(setup);
  metric.Evaluate(execution, { spline }, DerivativeView{ derivative.data(), PixelType::Float32 }, result);
  metric.Evaluate(execution, { AffineMap::Translation({ 0.25, 0.25, 0.25 }) }, DerivativeView{}, result);
  Values moments;
  for (const auto & row : result.moments.rows)
  {
    moments.insert(moments.end(), row.begin(), row.end());
  }
  return Balanced({ derivative, moments });
}

Values
InverseField(const Execution & execution)
{
  Canvas field(3);
  Canvas inverse(3);
  field.values = MovesOf({ SpecimenBend() });
  InversionSettings settings;
  settings.iterations = 3;
  InversionErrors errors;
  InvertField(execution, field.In(), {}, {}, settings, inverse.Out(), errors);
  return inverse.values;
}

Values
DemonsField(const Execution & execution)
{
  Canvas     field(3);
  const auto next = [&](const DemonsProgress & progress) -> std::optional<DemonsStep>
  {
    if (progress.iterations == 0)
    {
      const std::vector<double> taps{ 0.25, 0.5, 0.25 };
      return DemonsStep{ DemonsGradient::Symmetric, 0.001, 0.5, false, {}, { taps, taps, taps } };
    }
    progress.readField(field.Out());
    return {};
  };
  RunDemons(execution, { DemonsKind::Diffeomorphic, 3, MovedSpecimen().View(), Specimen().View(), {} }, next);
  return field.values;
}

Values
SyNField(const Execution & execution)
{
  const std::array           images{ MovedSpecimen(), Specimen() };
  const Canvas               still(3);
  const SyNFields<ImageView> start{ still.In(), still.In() };
  const SyNChannel           channel{ { MetricKind::MeanSquares }, 1, { images[0].View(), images[1].View() }, {} };
  Canvas                     field(3);
  const auto                 next = [&](const SyNProgress & progress) -> std::optional<SyNStep>
  {
    if (progress.iterations == 0)
    {
      return SyNStep{};
    }
    progress.readFields(1, { field.Out(), Canvas(3).Out() });
    return {};
  };
  RunSyN(execution, { 3, {}, { channel }, 0, {}, { start, start } }, next);
  return field.values;
}

// The change, since the image itself would hide a field that is small.
Values
BiasCorrection(const Execution & execution)
{
  const FloatImage image = Specimen();
  Canvas           output;
  BiasProgress     progress;
  CorrectBias(execution, { image.View() }, { { 2, 1 } }, output.Out(), {}, progress, [] {});
  std::transform(image.pixels.begin(), image.pixels.end(), output.values.begin(), output.values.begin(),
                 std::minus<>());
  return output.values;
}
} // namespace

std::vector<KernelCheck>
DropInChecks()
{
  return { { "Mattes", { "PairMetric", "ControlPointGather" }, OfIterations, MetricDerivative<MetricKind::Mattes> },
           { "neighbourhood correlation",
             { "Neighborhood" },
             OfIterations,
             MetricDerivative<MetricKind::NeighborhoodCorrelation> },
           { "field inversion", { "VectorField" }, OfRounding, InverseField },
           { "demons", { "Demons" }, OfIterations, DemonsField },
           { "SyN", { "GridMetric" }, OfIterations, SyNField },
           { "bias field", { "BiasField", "Band" }, OfIterations, BiasCorrection } };
}
} // namespace clreg
