#include "itkCLSyNImageRegistrationMethod.h"
#include "itkDisplacementFieldTransformParametersAdaptor.h"
#include "itkDropIns.h"
#include "itkV4.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
template <unsigned int VDimension>
using DropIn = itk::CLSyNImageRegistrationMethod<itk::Image<float, VDimension>, itk::Image<float, VDimension>>;
using Method = DropIn<3>::Superclass;
using Field = Method::DisplacementFieldType;

constexpr MetricKind Windows = MetricKind::NeighborhoodCorrelation;

class SyN : public BackendTest
{
protected:
  struct Recipe
  {
    std::vector<MetricKind>   kinds;
    std::vector<unsigned int> iterations;
    std::array<bool, 2>       hasMask{};
    bool                      smoothsGradient = false;
    Backend                   ofMetrics = Backend::ITK;
  };

  // A moving image that covers the fixed one, since a voxel on its border may fall on either side.
  template <unsigned int VDimension = 3, typename TConfigure>
  void
  ExpectStockFields(const Recipe & recipe, TConfigure && configure, std::optional<Backend> expected = {})
  {
    using Image = itk::Image<float, VDimension>;
    const Extent    size{ Between(18, 26), Between(14, 18), VDimension > 2 ? Between(10, 12) : 1 };
    const Extent    wide{ 44, 44, VDimension > 2 ? 44 : 1 };
    const AffineMap grid = ObliqueGrid(random, VDimension, size);
    const auto      paint = [&](Extent extent, const AffineMap & on, double shift)
    {
      return Paint<Image>(extent, on,
                          [&](const Vector & p) {
                            return 90 * Texture({ p[0] + shift, p[1] - shift, p[2] }) + Uniform(0, 3);
                          });
    };
    const std::array images{ paint(size, grid, 0), paint(wide, Centred(wide, { 1.3, 1.2, 1 }), 1) };
    const auto       maskOf = [&](int side)
    {
      const auto mask = itk::ImageMaskSpatialObject<VDimension>::New();
      mask->SetImage(Paint<itk::Image<unsigned char, VDimension>>(wide, Centred(wide),
                                                                  [&](const Vector & p) { return p[side] < 2.2; }));
      mask->Update();
      return recipe.hasMask.at(side) ? mask : nullptr;
    };
    const auto initial = AnyAffine<VDimension>(random);

    std::vector<std::vector<double>> logs;
    const auto                       run = [&](auto & method)
    {
      using Stock = std::remove_reference_t<decltype(method)>;
      const auto multi = Stock::MultiMetricType::New();
      for (std::size_t n = 0; n < recipe.kinds.size(); ++n)
      {
        const auto metric =
          NewMetric<VDimension>(recipe.kinds[n], logs.empty() ? recipe.ofMetrics : Backend::ITK, 16).object;
        metric->SetUseMovingImageGradientFilter(recipe.smoothsGradient);
        metric->SetFixedImageMask(maskOf(0));
        metric->SetMovingImageMask(maskOf(1));
        multi->AddMetric(metric);
        method.SetMetric(metric);
        method.SetFixedImage(n, images[0]);
        method.SetMovingImage(n, images[1]);
      }
      if (recipe.kinds.size() > 1)
      {
        multi->SetMetricWeights(itk::Array<double>(std::array{ 3.0, 1.0, 2.0 }.data(), recipe.kinds.size()));
        method.SetMetric(multi);
      }
      method.SetMovingInitialTransform(initial);
      SetLevels(method, *images[0], recipe.iterations);
      method.AddObserver(
        itk::IterationEvent(),
        [&method, &log = logs.emplace_back()](const itk::EventObject &) {
          log.insert(log.end(), { static_cast<double>(method.GetCurrentIteration()), method.GetCurrentMetricValue() });
        });
      configure(method);
      method.Update();
    };
    logs.reserve(2);
    const auto [ours, stock] = RunBoth<DropIn<VDimension>>(GetParam(), run, expected);
    ASSERT_EQ(logs[0].size(), logs[1].size());
    for (std::size_t n = 0; n < logs[0].size(); ++n)
    {
      EXPECT_NEAR(logs[0][n], logs[1][n], IteratedMeasure * std::abs(logs[1][n]));
    }
    EXPECT_EQ(ours->GetCurrentIteration(), stock->GetCurrentIteration());
    for (const auto & [actual, wanted] :
         { std::pair(ours->GetTransform(), stock->GetTransform()),
           { ours->GetModifiableFixedToMiddleTransform(), stock->GetModifiableFixedToMiddleTransform() } })
    {
      EXPECT_TRUE(SameField(actual->GetDisplacementField(), wanted->GetDisplacementField(), IteratedField));
      EXPECT_TRUE(
        SameField(actual->GetInverseDisplacementField(), wanted->GetInverseDisplacementField(), IteratedField));
    }
  }

  // Each level has twice the voxels of the one before along each axis.
  template <typename TMethod, typename TImage>
  static void
  SetLevels(TMethod & method, const TImage & fixed, const std::vector<unsigned int> & iterations)
  {
    using Transform = typename TMethod::OutputTransformType;
    const auto count = static_cast<unsigned int>(iterations.size());
    const auto output = Transform::New();
    const auto zeros = TMethod::DisplacementFieldType::New();
    zeros->CopyInformation(&fixed);
    zeros->SetRegions(fixed.GetBufferedRegion());
    zeros->Allocate(true);
    output->SetDisplacementField(zeros);
    method.SetInitialTransform(output);
    method.SetNumberOfLevels(count);
    itk::Array<itk::SizeValueType>                             shrinks(count);
    itk::Array<itk::SizeValueType>                             perLevel(count);
    typename TMethod::TransformParametersAdaptorsContainerType adaptors;
    for (unsigned int level = 0; level < count; ++level)
    {
      const auto shrinker = itk::ShrinkImageFilter<TImage, TImage>::New();
      shrinker->SetInput(&fixed);
      shrinker->SetShrinkFactors(shrinks[level] = 1U << (count - 1 - level));
      shrinker->UpdateOutputInformation();
      const auto adaptor = itk::DisplacementFieldTransformParametersAdaptor<Transform>::New();
      adaptor->SetRequiredSize(shrinker->GetOutput()->GetLargestPossibleRegion().GetSize());
      adaptor->SetRequiredSpacing(shrinker->GetOutput()->GetSpacing());
      adaptor->SetRequiredOrigin(shrinker->GetOutput()->GetOrigin());
      adaptor->SetRequiredDirection(fixed.GetDirection());
      adaptors.emplace_back(adaptor);
      perLevel[level] = iterations[level];
    }
    method.SetShrinkFactorsPerLevel(shrinks);
    method.SetSmoothingSigmasPerLevel(itk::Array<double>(count, 0.0));
    method.SetNumberOfIterationsPerLevel(perLevel);
    method.SetTransformParametersAdaptorsPerLevel(adaptors);
  }
};

const auto AsItIs = [](auto &) {};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(SyN);

TEST_P(SyN, EachMetricMatchesStockAfterOneAndFiveIterations)
{
  for (const MetricKind kind : { Windows, MetricKind::Mattes, MetricKind::MeanSquares })
  {
    for (const unsigned int iterations : { 1, 5 })
    {
      SCOPED_TRACE(::testing::Message() << "metric " << static_cast<int>(kind) << ", " << iterations << " iterations");
      ExpectStockFields({ { kind }, { iterations } }, AsItIs);
      ExpectStockFields<2>({ { kind }, { iterations }, {}, true, GetParam() }, AsItIs);
    }
  }
}

TEST_P(SyN, WeightedMetricsAndMasksMatchStock)
{
  for (const std::array<bool, 2> hasMask : { std::array{ true, false }, { false, true }, { true, true } })
  {
    SCOPED_TRACE(::testing::Message() << "masks " << hasMask[0] << hasMask[1]);
    ExpectStockFields<2>({ { Windows, MetricKind::Mattes, MetricKind::MeanSquares }, { 5 }, hasMask }, AsItIs);
  }
}

TEST_P(SyN, LevelsAndSettingsMatchStock)
{
  ExpectStockFields({ { Windows }, { 3, 2 } },
                    [](auto & method) { method.SetGaussianSmoothingVarianceForTheTotalField(0); });
  const auto spline = AnySpline<3>(
    random, *NoiseOn<itk::Image<float, 3>>(random, { 4, 4, 4 }, Centred({ 4, 4, 4 }, { 30, 30, 30 }), 0, 1), 3, 1);
  ExpectStockFields({ { MetricKind::MeanSquares }, { 2, 0 } },
                    [&](auto & method)
                    {
                      itk::OptimizerParameters<double> weights(std::array{ 1.0, 0.5, 0.0 }.data(), 3);
                      method.SetOptimizerWeights(weights);
                      method.SetAverageMidPointGradients(true);
                      method.SetGaussianSmoothingVarianceForTheUpdateField(0.3);
                      method.SetFixedInitialTransform(spline);
                    });
}

TEST_P(SyN, ConvergesWhenStockDoes)
{
  int iterations = 0;
  ExpectStockFields<2>({ { MetricKind::MeanSquares }, { 30 } },
                       [&](auto & method)
                       {
                         method.SetConvergenceWindowSize(3);
                         method.SetConvergenceThreshold(0.05);
                         method.AddObserver(itk::IterationEvent(), [&](const itk::EventObject &) { ++iterations; });
                       });
  EXPECT_GT(iterations, 2 * 2);
  EXPECT_LT(iterations, 2 * 30);
}

TEST_P(SyN, ObserversSeeTheHalfWayFieldsAndARestartGoesOnFromThem)
{
  std::vector<Field::ConstPointer> seen;
  const auto                       restore = [&](Method & method)
  {
    std::mt19937 same(5);
    const auto & fixed = *method.GetFixedImage();
    const auto   halfWay = [&]
    {
      const auto field = [&]
      { return WavyField<Field>(same, ExtentOf(GridOf<3>(fixed).region.size), IndexToWorldOf<3>(fixed), 0.3); };
      auto transform = Method::OutputTransformType::New();
      transform->SetDisplacementField(field());
      transform->SetInverseDisplacementField(field());
      return transform;
    };
    method.SetFixedToMiddleTransform(halfWay());
    method.SetMovingToMiddleTransform(halfWay());
    method.AddObserver(itk::IterationEvent(),
                       [&](const itk::EventObject &)
                       {
                         seen.emplace_back(std::as_const(method).GetMovingToMiddleTransform()->GetDisplacementField());
                         method.SetLearningRate(0.1);
                       });
  };
  ExpectStockFields({ { MetricKind::MeanSquares }, { 2 } }, restore);
  ASSERT_EQ(seen.size(), 6U); // A level's start is such an event too.
  EXPECT_TRUE(SameField<Field>(seen[1], seen[4], IteratedField));
}

TEST_P(SyN, WhatIsNotKnownGoesToStock)
{
  ExpectStockFields<2>(
    { { Windows }, { 2 } }, [](auto & method) { method.SetDownsampleImagesForMetricDerivatives(false); }, Backend::ITK);
  const auto correct = [](auto & method)
  { dynamic_cast<V4Metric<2> &>(*method.GetModifiableMetric()).UseFloatingPointCorrectionOn(); };
  ExpectStockFields<2>({ { MetricKind::MeanSquares }, { 2 } }, correct, Backend::ITK);
}
} // namespace clreg::testing::CLREG_THIS_FILE
