#include "itkCLN4BiasFieldCorrectionImageFilter.h"
#include "itkDropIns.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
template <unsigned int VDimension>
using N4 = itk::CLN4BiasFieldCorrectionImageFilter<itk::Image<float, VDimension>>;

class BiasField : public BackendTest
{
protected:
  template <unsigned int VDimension = 3, typename TConfigure>
  void
  ExpectStockImage(const std::vector<unsigned int> & iterations,
                   TConfigure &&                     configure,
                   std::optional<Backend>            expected = {})
  {
    size = { Between(20, 40), Between(18, 30), VDimension > 2 ? Between(8, 16) : 1 };
    grid = ObliqueGrid(random, VDimension, size);
    // Two tissues under a slope, and a corner of zeros, whose lowest value stock ITK overlooks.
    const auto shaded = [&](const Vector & p)
    {
      return grid.Inverse()(p)[0] < 2.5
               ? 0
               : ((Texture(p) > 0.5 ? 90 : 60) + Uniform(0, 6)) * std::exp(0.01 * p[0] - 0.006 * p[1]);
    };
    const auto image = Paint<itk::Image<float, VDimension>>(size, grid, shaded);

    std::vector<std::vector<double>> logs;
    logs.reserve(2);
    const auto run = [&](auto & filter)
    {
      filter.SetInput(image);
      filter.SetNumberOfFittingLevels(iterations.size());
      filter.SetMaximumNumberOfIterations({ iterations.data(), iterations.size() });
      filter.SetConvergenceThreshold(0);
      filter.AddObserver(itk::IterationEvent(),
                         [&filter, &log = logs.emplace_back()](const itk::EventObject &)
                         {
                           log.insert(log.end(), { 1.0 * filter.GetCurrentLevel(), 1.0 * filter.GetElapsedIterations(),
                                                   filter.GetCurrentConvergenceMeasurement() });
                         });
      configure(filter);
      filter.Update();
    };
    const auto [ours, stock] = RunBoth<N4<VDimension>>(GetParam(), run, expected);
    const std::vector<float> actual = ComponentsOf(ours->GetOutput());
    const std::vector<float> wanted = ComponentsOf(stock->GetOutput());
    double                   worst = 0;
    for (std::size_t n = 0; n < wanted.size(); ++n)
    {
      worst = std::max<double>(std::abs(actual.at(n) - wanted[n]) / std::max(wanted[n], 1.0F), worst);
    }
    EXPECT_LT(worst, CorrectedImage);
    EXPECT_FALSE(AllNear(wanted, ComponentsOf(image.GetPointer()), 1000 * CorrectedImage));
    EXPECT_TRUE(AllNear(logs[0], logs[1], CorrectedImage));
    EXPECT_EQ(ours->GetElapsedIterations(), stock->GetElapsedIterations());
    EXPECT_EQ(ours->GetCurrentLevel(), stock->GetCurrentLevel());
    const auto * lattice = ours->GetLogBiasFieldControlPointLattice();
    const auto * stockLattice = stock->GetLogBiasFieldControlPointLattice();
    EXPECT_TRUE(AllNear(ComponentsOf(lattice), ComponentsOf(stockLattice), 10 * CorrectedImage));
    EXPECT_LT(Distance(IndexToWorldOf(*lattice)({ 1, 2, 0 }), IndexToWorldOf(*stockLattice)({ 1, 2, 0 })), 1e-4);
  }

  Extent    size{};
  AffineMap grid;
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(BiasField);

TEST_P(BiasField, MatchesStockAfterOneAndFiveIterationsAndOverLevels)
{
  for (const std::vector<unsigned int> & iterations : { std::vector{ 1U }, { 5U }, { 2U, 2U, 1U } })
  {
    SCOPED_TRACE(::testing::PrintToString(iterations));
    ExpectStockImage(iterations, [](auto &) {});
    ExpectStockImage<2>(iterations, [](auto &) {});
  }
}

TEST_P(BiasField, MasksLabelsConfidenceAndSettingsMatchStock)
{
  for (const unsigned int order : { 1, 2, 4 })
  {
    SCOPED_TRACE(order);
    ExpectStockImage({ 3, 2 },
                     [&](auto & filter)
                     {
                       filter.SetMaskImage(Paint<itk::Image<unsigned char, 3>>(
                         size, grid, [](const Vector & p) { return p[1] > 4    ? 0
                                                                   : p[0] > -5 ? 2
                                                                               : 1; }));
                       filter.SetMaskLabel(2);
                       filter.SetUseMaskLabel(order == 2);
                       filter.SetConfidenceImage(
                         Paint<itk::Image<float, 3>>(size, grid, [](const Vector & p) { return Texture(p) - 0.3; }));
                       filter.SetSplineOrder(order);
                       filter.SetNumberOfControlPoints(
                         itk::FixedArray<unsigned int, 3>(std::array{ order + 2, order + 1, order + 1 }));
                       filter.SetNumberOfHistogramBins(100 + order);
                       filter.SetBiasFieldFullWidthAtHalfMaximum(0.2F);
                       filter.SetWienerFilterNoise(0.05F);
                     });
  }
}

TEST_P(BiasField, ConvergesWhenStockDoes)
{
  ExpectStockImage<2>({ 50 }, [](auto & filter) { filter.SetConvergenceThreshold(0.1F); });
}

TEST_P(BiasField, TooManyBinsGoToStock)
{
  ExpectStockImage<2>(
    { 2 }, [](auto & filter) { filter.SetNumberOfHistogramBins(5000); }, Backend::ITK);
}
} // namespace clreg::testing::CLREG_THIS_FILE
