#include "Tolerances.h"
#include "itkEllipseSpatialObject.h"
#include "itkEuler3DTransform.h"
#include "itkImageMaskSpatialObject.h"
#include "itkNearestNeighborInterpolateImageFunction.h"
#include "itkTestTransforms.h"
#include "itkV4.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Image = itk::Image<float, 3>;
using Metric = V4Metric<3>;

constexpr std::array Kinds{ MetricKind::MeanSquares, MetricKind::Correlation, MetricKind::Mattes,
                            MetricKind::NeighborhoodCorrelation };

struct Evaluation
{
  double              value;
  std::vector<double> derivative;
  std::size_t         validCount;
};

template <typename TMetric>
Evaluation
Evaluate(const TMetric & metric)
{
  double             value = 0;
  itk::Array<double> derivative;
  metric.GetValueAndDerivative(value, derivative);
  return { value, { derivative.begin(), derivative.end() }, metric.GetNumberOfValidPoints() };
}

double
Largest(const std::vector<double> & values)
{
  return std::accumulate(values.begin(), values.end(), 0.0,
                         [](double most, double value) { return std::max(most, std::abs(value)); });
}

void
ExpectAgreement(const Evaluation & actual, const Evaluation & expected)
{
  EXPECT_EQ(actual.validCount, expected.validCount);
  EXPECT_NEAR(actual.value, expected.value, MetricValue * std::abs(expected.value));
  EXPECT_GT(Largest(expected.derivative), 0);
  EXPECT_TRUE(AllNear(actual.derivative, expected.derivative, MetricDerivative * Largest(expected.derivative)));
}

class V4Metrics : public BackendTest
{
protected:
  template <unsigned int VDimension = 3>
  typename itk::Image<float, VDimension>::Pointer
  Scene(Extent extent, const AffineMap & on, const Chain & through = {})
  {
    auto image = Paint<itk::Image<float, VDimension>>(
      extent, on, [&](const Vector & p) { return std::round(900 * Texture(Through(through, p)) + Uniform(0, 9)); });
    StartAt(*image, { 3, -2, 5 });
    return image;
  }

  template <typename TConfigure>
  Reporting<Metric>
  Initialized(MetricKind kind, Backend backend, StockTransform<3> * transform, TConfigure && configure, int bins = 32)
  {
    Reporting<Metric> metric = NewMetric<3>(kind, backend, bins);
    metric.object->SetFixedImage(fixed);
    metric.object->SetMovingImage(moving);
    metric.object->SetMovingTransform(transform);
    configure(*metric.object);
    metric.object->Initialize();
    return metric;
  }

  template <typename TConfigure>
  void
  ExpectStockResults(StockTransform<3> * transform, TConfigure && configure, Backend expected = GetParam())
  {
    const bool isLocal =
      transform->GetTransformCategory() == itk::TransformBaseTemplateEnums::TransformCategory::DisplacementField;
    for (const MetricKind kind : Kinds)
    {
      if (isLocal && kind == MetricKind::Correlation)
      {
        continue;
      }
      SCOPED_TRACE(::testing::Message() << transform->GetNameOfClass() << ", metric " << static_cast<int>(kind));
      const Reporting<Metric> ours = Initialized(kind, GetParam(), transform, configure);
      const Evaluation        stock = Evaluate(*Initialized(kind, Backend::ITK, transform, configure).object);
      ExpectAgreement(Evaluate(*ours.object), stock);
      EXPECT_NEAR(ours.object->GetValue(), stock.value, MetricValue * std::abs(stock.value));
      EXPECT_EQ(ours.report().used, expected) << ours.report().fallbackReason;
    }
  }

  static StockTransform<3>::Pointer
  After(StockTransform<3> * optimized, StockTransform<3> * initial)
  {
    const auto composite = itk::CompositeTransform<double, 3>::New();
    composite->AddTransform(initial);
    composite->AddTransform(optimized);
    composite->SetOnlyMostRecentTransformToOptimizeOn();
    return composite;
  }

  StockTransform<3>::Pointer
  FieldOnFixedGrid(double largest = 0.8)
  {
    return AnyField<3>(random, size, grid, largest, { 3, -2, 5 });
  }

  std::vector<StockTransform<3>::Pointer>
  Transforms()
  {
    const auto rigid = itk::Euler3DTransform<double>::New();
    Perturb(random, *rigid, 0.2);
    return { rigid, After(AnyAffine<3>(random), rigid),
             After(AnySpline<3>(random, *fixed, 2, 1.5), AnyAffine<3>(random)), After(FieldOnFixedGrid(), rigid) };
  }

  static void
  AsItIs(Metric & /*metric*/)
  {
  }

  const Extent    size{ 22, 19, 12 };
  const AffineMap grid = ObliqueGrid(random, 3, size);
  Image::Pointer  fixed = Scene(size, grid);
  Image::Pointer  moving =
    Scene({ 25, 20, 14 }, ObliqueGrid(random, 3, { 25, 20, 14 }), { AffineMap::Translation({ 1, -0.5, 0.7 }) });
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(V4Metrics);

TEST_P(V4Metrics, DenseResultsMatchStockForEveryKindOfTransform)
{
  const auto both = ToComposite<3>({ Rotation(5, { 1, 0, 1 }), Rotation(-8, { 0, 1, 1 }, { 1, 2, 3 }) });
  for (const auto & transform : Transforms())
  {
    ExpectStockResults(transform, AsItIs);
  }
  for (const StockTransform<3>::Pointer & transform : std::vector<StockTransform<3>::Pointer>{
         both, AnySpline<1>(random, *fixed, 3, 1), AnySpline<2>(random, *fixed, 2, 1, -2.2),
         AnySpline<3>(random, *fixed, 3, 1, 0), FieldOnFixedGrid() })
  {
    ExpectStockResults(transform, AsItIs);
  }
}

TEST_P(V4Metrics, CentralDifferencesMatchStock)
{
  for (const auto & transform : Transforms())
  {
    ExpectStockResults(transform, [](Metric & metric) { metric.UseMovingImageGradientFilterOff(); });
  }
}

TEST_P(V4Metrics, MasksAFixedTransformAndAnotherDomainMatchStock)
{
  const auto fixedMask = itk::EllipseSpatialObject<3>::New();
  fixedMask->SetRadiusInObjectSpace(9);
  fixedMask->Update();
  const auto movingMask = itk::ImageMaskSpatialObject<3>::New();
  movingMask->SetImage(Paint<itk::Image<unsigned char, 3>>({ 15, 15, 15 }, Centred({ 15, 15, 15 }, { 1.3, 1.4, 1.5 }),
                                                           [](const Vector & p) { return Texture(p) > 0.4; }));
  movingMask->GetModifiableObjectToParentTransform()->Translate(itk::Vector<double, 3>(0.9));
  movingMask->Update();
  const auto fixedTransform = AnyAffine<3>(random);
  const auto domain = Scene({ 14, 15, 9 }, ObliqueGrid(random, 3, { 14, 15, 9 }));
  for (const auto & transform : Transforms())
  {
    ExpectStockResults(transform,
                       [&](Metric & metric)
                       {
                         metric.SetFixedImageMask(fixedMask);
                         metric.SetMovingImageMask(movingMask);
                         metric.SetFixedTransform(fixedTransform);
                         if (!metric.HasLocalSupport())
                         {
                           metric.SetVirtualDomainFromImage(domain);
                         }
                       });
  }
}

TEST_P(V4Metrics, SampledPointsMatchStock)
{
  // One in a voxel at most, since stock Mattes mixes up a field's samples that share one.
  std::vector<Vector> drawn(CountOf(size) / 3);
  for (std::ptrdiff_t n = 0; n < CountOf(size) / 3; ++n)
  {
    drawn[n] = grid(
      AffineMap::Translation({ Uniform(-0.4, 0.4), Uniform(-0.4, 0.4), Uniform(-0.4, 0.4) })(IndexAt(size, 3 * n)));
  }
  const AffineMap toMoving = IndexToWorldOf<3>(*moving).Inverse();
  const Extent    movingSize = ExtentOf(GridOf<3>(*moving).region.size);
  for (const auto & transform : Transforms())
  {
    const auto points = Metric::FixedSampledPointSetType::New();
    for (const Vector & point : drawn)
    {
      // Closer to the border than this, float and double may disagree on the side.
      if (std::abs(DepthInside(movingSize, toMoving(Mapped(*transform, point)))) > FloatPosition)
      {
        points->SetPoint(points->GetNumberOfPoints(), itk::Point<double, 3>(point.data()));
      }
    }
    ExpectStockResults(transform,
                       [&](Metric & metric)
                       {
                         metric.SetFixedSampledPointSet(points);
                         metric.UseSampledPointSetOn();
                       });
  }
}

// Sums of raw squares in float would lose the texture, as the stock class's do.
TEST_P(V4Metrics, NeighborhoodCorrelationIgnoresALargeOffsetAlsoInFlatWindows)
{
  const auto evaluate = [this](Backend backend, double offset)
  {
    const auto paint = [&](double shift)
    {
      return Paint<Image>(size, grid,
                          [&](const Vector & p) {
                            return offset + (p[0] < -3 ? 0 : std::round(60 * Texture({ p[0], p[1] + shift, p[2] })));
                          });
    };
    fixed = paint(0);
    moving = paint(1);
    const auto configure = [](Metric & metric) { metric.UseMovingImageGradientFilterOff(); };
    return Evaluate(
      *Initialized(MetricKind::NeighborhoodCorrelation, backend, ToComposite<3>({ AffineMap() }), configure).object);
  };
  ExpectAgreement(evaluate(GetParam(), 3000), evaluate(Backend::ITK, 0));
}

TEST_P(V4Metrics, SlicesAndManyBinsMatchStock)
{
  const Extent slice{ 120, 100, 1 };
  const auto   a = Scene<2>(slice, ObliqueGrid(random, 2, slice));
  const auto   b = Scene<2>(slice, ObliqueGrid(random, 2, slice));
  for (const int transformKind : { 0, 3 })
  {
    const auto transform = AnyTransform(random, *a, transformKind);
    for (const MetricKind kind : Kinds)
    {
      std::vector<Evaluation> evaluations;
      for (const Backend backend : { GetParam(), Backend::ITK })
      {
        const auto metric = NewMetric<2>(kind, backend, 100);
        metric.object->SetFixedImage(a);
        metric.object->SetMovingImage(b);
        metric.object->SetMovingTransform(transform);
        metric.object->Initialize();
        evaluations.push_back(Evaluate(*metric.object));
        EXPECT_EQ(metric.report().used, backend);
      }
      ExpectAgreement(evaluations[0], evaluations[1]);
    }
  }
}

// Stock correlation has no derivative for a field, but a translation moves all its vectors at once.
TEST_P(V4Metrics, AFieldsCorrelationDerivativeSumsToATranslations)
{
  Evaluation local = Evaluate(*Initialized(MetricKind::Correlation, GetParam(), FieldOnFixedGrid(0), AsItIs).object);
  Evaluation global =
    Evaluate(*Initialized(MetricKind::Correlation, Backend::ITK, ToComposite<3>({ AffineMap() }), AsItIs).object);
  EXPECT_GT(std::count_if(local.derivative.begin(), local.derivative.end(), [](double value) { return value != 0; }),
            local.validCount);
  for (std::size_t n = 3; n < local.derivative.size(); ++n)
  {
    local.derivative[n % 3] += local.derivative[n];
  }
  local.derivative.resize(3);
  global.derivative.erase(global.derivative.begin(), global.derivative.begin() + 9);
  ExpectAgreement(local, global);
}

TEST_P(V4Metrics, WhatIsNotKnownGoesToStock)
{
  ExpectStockResults(
    AnyAffine<3>(random),
    [](Metric & metric) { metric.SetMovingInterpolator(itk::NearestNeighborInterpolateImageFunction<Image>::New()); },
    Backend::ITK);
  // Stock ITK reads beyond a field's buffer for its gradients, unless the field starts at index 0 and holds every
  // point.
  const AffineMap wide = AffineMap::Translation({ -110, -110, -110 }) * AffineMap::Scaling({ 20, 20, 20 });
  const StockTransform<3>::Pointer throughField =
    After(AnyAffine<3>(random), AnyField<3>(random, { 12, 12, 12 }, wide, 2));
  ExpectStockResults(throughField, AsItIs, Backend::ITK);

  const Reporting<Metric> changed = Initialized(MetricKind::Mattes, GetParam(), AnyAffine<3>(random), AsItIs);
  Evaluate(*changed.object);
  changed.object->SetMovingTransform(throughField);
  ExpectAgreement(Evaluate(*changed.object),
                  Evaluate(*Initialized(MetricKind::Mattes, Backend::ITK, throughField, AsItIs).object));
}

TEST_P(V4Metrics, ImagesStayOnTheBackendAndThreadsChangeNoBit)
{
  const auto spline = AnySpline<3>(random, *fixed, 3, 1);
  for (const MetricKind kind : Kinds)
  {
    const auto metric =
      Initialized(kind, GetParam(), spline, [](Metric & ours) { ours.SetMaximumNumberOfWorkUnits(1); });
    const Traffic before = DeviceTraffic();
    Evaluate(*metric.object);
    Perturb(random, *spline, 0.1);
    const Evaluation serial = Evaluate(*metric.object);
    EXPECT_LT(DeviceTraffic().uploadedBytes - before.uploadedBytes, sizeof(float) * CountOf(size));
    const Evaluation threaded = Evaluate(
      *Initialized(kind, GetParam(), spline, [](Metric & ours) { ours.SetMaximumNumberOfWorkUnits(7); }).object);
    EXPECT_EQ(serial.value, threaded.value);
    EXPECT_TRUE(serial.derivative == threaded.derivative);
  }
}

TEST_P(V4Metrics, NoOverlapIsReportedAsStockDoes)
{
  const auto far = ToComposite<3>({ AffineMap::Translation({ 1000, 0, 0 }) });
  itk::Object::GlobalWarningDisplayOff();
  EXPECT_EQ(Initialized(MetricKind::MeanSquares, GetParam(), far, AsItIs).object->GetValue(),
            std::numeric_limits<double>::max());
  itk::Object::GlobalWarningDisplayOn();
  EXPECT_TRUE(ThrowsWith<itk::ExceptionObject>(
    "overlap", [&] { Initialized(MetricKind::Mattes, GetParam(), far, AsItIs).object->GetValue(); }));
}

TEST_P(V4Metrics, ScalesMatchStock)
{
  for (const auto & transform : Transforms())
  {
    const auto                       metric = Initialized(MetricKind::MeanSquares, GetParam(), transform, AsItIs);
    const auto                       ours = NewScalesEstimator(metric.object, GetParam());
    const auto                       stock = NewScalesEstimator(metric.object, Backend::ITK);
    itk::OptimizerParameters<double> step(transform->GetNumberOfParameters());
    std::generate(step.begin(), step.end(), [&] { return Uniform(-1e-3, 1e-3); });
    const double expectedStep = stock.object->EstimateStepScale(step);
    EXPECT_NEAR(ours.object->EstimateStepScale(step), expectedStep, ParameterScale * expectedStep);
    EXPECT_EQ(ours.report().used, transform->IsLinear() ? Backend::ITK : GetParam());

    itk::OptimizerParameters<double> actual;
    itk::OptimizerParameters<double> expected;
    ours.object->EstimateScales(actual);
    stock.object->EstimateScales(expected);
    EXPECT_TRUE(AllNear(std::vector(actual.begin(), actual.end()), std::vector(expected.begin(), expected.end()),
                        ParameterScale * expected.min_value()));
  }
}

TEST_P(V4Metrics, ARegistrationEndsAsAccuratelyAsStocks)
{
  const Extent    wide{ 36, 32, 24 };
  const AffineMap shift = AffineMap::Translation({ 1.5, -1, 0.8 });
  const Chain     truth{ RandomSpline(random, wide, Centred(wide), 18, 1.5), shift };
  fixed = Scene({ 28, 24, 16 }, Centred({ 28, 24, 16 }), truth);
  moving = Scene(wide, Centred(wide));
  const auto errorOf = [&](const StockTransform<3> & transform)
  {
    double sum = 0;
    for (int n = 0; n < 125; ++n)
    {
      const Vector point = Centred({ 5, 5, 5 }, { 4, 4, 2 })(IndexAt({ 5, 5, 5 }, n));
      sum += Distance(Mapped(transform, point), Through(truth, point));
    }
    return sum / 125;
  };
  const auto start = ToComposite<3>({ AffineMap::Translation({ 0.7, -0.4, 0.3 }) });
  for (const MetricKind kind : { MetricKind::MeanSquares, MetricKind::Correlation, MetricKind::Mattes })
  {
    std::vector<double> errors;
    for (const Backend backend : { GetParam(), Backend::ITK })
    {
      const auto metric = NewMetric<3>(kind, backend);
      const auto estimator = NewScalesEstimator(metric.object, backend);
      const auto spline = AnySpline<3>(random, *fixed, 1, 0);
      RegisterWithV4(fixed, moving, metric.object, spline, { 30, 0.3, 1, estimator.object, start });
      EXPECT_EQ(metric.report().used, backend);
      errors.push_back(errorOf(*After(spline, start)));
    }
    EXPECT_NEAR(Measured("v4 error, mm", errors[0]), Measured("stock v4 error, mm", errors[1]), 0.01);
    EXPECT_LT(errors[0], 0.6 * errorOf(*start));
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
