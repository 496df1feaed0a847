#include "itkCLComposeDisplacementFieldsImageFilter.h"
#include "itkCLInvertDisplacementFieldImageFilter.h"
#include "itkCLWarpImageFilter.h"
#include "itkDropIns.h"
#include "itkVectorNearestNeighborInterpolateImageFunction.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Image = itk::Image<float, 3>;
using Field = itk::Image<itk::Vector<float, 3>, 3>;
using FlatField = itk::Image<itk::Vector<double, 2>, 2>;

class FieldAlgebra : public BackendTest
{
protected:
  template <typename TField>
  std::array<typename TField::Pointer, 2>
  TwoFields(const Index & start)
  {
    const Extent    size{ Between(14, 40), Between(12, 24), TField::ImageDimension > 2 ? Between(8, 14) : 1 };
    const AffineMap grid = ObliqueGrid(random, TField::ImageDimension, size);
    std::array      fields{ WavyField<TField>(random, size, grid, 2), WavyField<TField>(random, size, grid, 0.5) };
    StartAt(*fields[0], start);
    StartAt(*fields[1], start);
    return fields;
  }

  template <typename TField>
  void
  ExpectStockComposition(double tolerance)
  {
    const auto fields = TwoFields<TField>({ 3, -2, 1 });
    const auto [ours, stock] =
      RunBoth<itk::CLComposeDisplacementFieldsImageFilter<TField>>(GetParam(),
                                                                   [&](auto & filter)
                                                                   {
                                                                     filter.SetWarpingField(fields[0]);
                                                                     filter.SetDisplacementField(fields[1]);
                                                                     filter.Update();
                                                                   });
    EXPECT_TRUE(SameField(ours->GetOutput(), stock->GetOutput(), tolerance));
  }

  template <typename TField>
  void
  ExpectStockInverse(unsigned int iterations, int variant)
  {
    SCOPED_TRACE(::testing::Message() << iterations << " iterations, variant " << variant);
    const auto fields = TwoFields<TField>(variant == 1 ? Index{ 2, -3, 0 } : Index());
    const auto [ours, stock] = RunBoth<itk::CLInvertDisplacementFieldImageFilter<TField>>(
      GetParam(),
      [&](auto & filter)
      {
        filter.SetInput(fields[0]);
        filter.SetInverseFieldInitialEstimate(variant == 2 ? fields[1] : nullptr);
        filter.SetEnforceBoundaryCondition(variant != 3);
        filter.SetMaximumNumberOfIterations(iterations);
        filter.SetMeanErrorToleranceThreshold(variant == 0 ? 0.2F : 0.001F);
        filter.Update();
      });
    EXPECT_TRUE(SameField(ours->GetOutput(), stock->GetOutput(), IteratedField));
    EXPECT_NEAR(ours->GetMaxErrorNorm(), stock->GetMaxErrorNorm(), IteratedMeasure * stock->GetMaxErrorNorm());
    EXPECT_NEAR(ours->GetMeanErrorNorm(), stock->GetMeanErrorNorm(), IteratedMeasure * stock->GetMeanErrorNorm());
  }

  template <typename TConfigure>
  void
  ExpectStockWarp(TConfigure && configure, std::optional<Backend> expected = {})
  {
    const Extent size{ 21, 18, 11 };
    const auto   image = NoiseOn<Image>(random, size, ObliqueGrid(random, 3, size), 0, 1);
    const auto   field = TwoFields<Field>({ -4, 1, 2 })[0];
    const auto   run = [&](auto & filter)
    {
      filter.SetInput(image);
      filter.SetDisplacementField(field);
      filter.SetOutputParametersFromImage(field);
      filter.SetEdgePaddingValue(-3);
      configure(filter);
      filter.Update();
    };
    const auto [ours, stock] = RunBoth<itk::CLWarpImageFilter<Image, Image, Field>>(GetParam(), run, expected);
    EXPECT_TRUE(AllNear(ComponentsOf(ours->GetOutput()), ComponentsOf(stock->GetOutput()), FloatResampling));
  }
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(FieldAlgebra);

TEST_P(FieldAlgebra, CompositionsMatchStock)
{
  ExpectStockComposition<Field>(FloatPosition);
  CLREG_GIVEN_DOUBLES(ExpectStockComposition<FlatField>(DoublePosition));
}

TEST_P(FieldAlgebra, AnotherInterpolatorGoesToStock)
{
  const auto fields = TwoFields<Field>({});
  const auto run = [&](auto & filter)
  {
    filter.SetWarpingField(fields[0]);
    filter.SetDisplacementField(fields[1]);
    filter.SetInterpolator(itk::VectorNearestNeighborInterpolateImageFunction<Field, float>::New());
    filter.Update();
  };
  const auto [ours, stock] = RunBoth<itk::CLComposeDisplacementFieldsImageFilter<Field>>(GetParam(), run, Backend::ITK);
  EXPECT_TRUE(SameField(ours->GetOutput(), stock->GetOutput(), 0));
}

TEST_P(FieldAlgebra, InversesMatchStockAfterOneAndFiveIterations)
{
  for (int variant = 0; variant < 4; ++variant)
  {
    for (const unsigned int iterations : { 1, 5 })
    {
      ExpectStockInverse<Field>(iterations, variant);
      ExpectStockInverse<FlatField>(iterations, variant);
    }
  }
}

TEST_P(FieldAlgebra, WarpsMatchStockOnTheFieldsGridAndOnAnotherWithinIt)
{
  ExpectStockWarp([](auto &) {});
  ExpectStockWarp([](auto & filter) { filter.SetInterpolator(itk::BSplineInterpolateImageFunction<Image>::New()); });
  const auto inner = NoiseOn<Image>(random, { 9, 8, 7 }, Centred({ 9, 8, 7 }, { 0.4, 0.5, 0.45 }), 0, 1);
  ExpectStockWarp([&](auto & filter) { filter.SetOutputParametersFromImage(inner); });
}

TEST_P(FieldAlgebra, AWarpBeyondItsFieldGoesToStock)
{
  const auto outer = NoiseOn<Image>(random, { 9, 8, 7 }, Centred({ 9, 8, 7 }, { 4, 5, 6 }), 0, 1);
  ExpectStockWarp([&](auto & filter) { filter.SetOutputParametersFromImage(outer); }, Backend::ITK);
}
} // namespace clreg::testing::CLREG_THIS_FILE
