#include "Tolerances.h"
#include "clregMapPoints.h"
#include "itkCLDisplacementFieldJacobianDeterminantFilter.h"
#include "itkCLTransformToDisplacementFieldFilter.h"
#include "itkCenteredEuler3DTransform.h"
#include "itkComposeScaleSkewVersor3DTransform.h"
#include "itkFixedCenterOfRotationAffineTransform.h"
#include "itkQuaternionRigidTransform.h"
#include "itkScaleLogarithmicTransform.h"
#include "itkScaleSkewVersor3DTransform.h"
#include "itkSimilarity3DTransform.h"
#include "itkTestTransforms.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
template <typename T, unsigned int VDimension>
using FieldOf = itk::Image<itk::Vector<T, VDimension>, VDimension>;
using Field = FieldOf<float, 3>;

class FieldFilters : public BackendTest
{
protected:
  template <typename TField>
  typename TField::Pointer
  AnyGrid()
  {
    const Extent size{ Between(20, 40), Between(9, 20), TField::ImageDimension > 2 ? Between(7, 12) : 1 };
    auto         field = NoiseOn<TField>(random, size, ObliqueGrid(random, TField::ImageDimension, size), -0.5, 0.5);
    StartAt(*field, { 3, -2, 5 });
    return field;
  }

  template <typename TFilter>
  static typename TFilter::Pointer
  FieldFilter(const typename TFilter::OutputImageType * grid, const typename TFilter::TransformType * transform)
  {
    auto filter = TFilter::New();
    filter->SetTransform(transform);
    filter->SetReferenceImage(grid);
    filter->UseReferenceImageOn();
    return filter;
  }

  template <typename TField>
  void
  ExpectStockField(const itk::SmartPointer<TField> &              grid,
                   const StockTransform<TField::ImageDimension> * transform,
                   double                                         tolerance)
  {
    using Filter = itk::CLTransformToDisplacementFieldFilter<TField>;
    const auto ours = FieldFilter<Filter>(grid, transform);
    const auto stock = FieldFilter<typename Filter::Superclass>(grid, transform);
    ours->SetBackend(GetParam());
    ours->Update();
    stock->Update();
    EXPECT_EQ(ours->GetBackendUsed(), GetParam()) << ours->GetFallbackReason();
    EXPECT_TRUE(AllNear(ComponentsOf(ours->GetOutput()), ComponentsOf(stock->GetOutput()), tolerance))
      << transform->GetNameOfClass();
  }

  template <typename... TTransforms>
  void
  ExpectStockFields(const Field::Pointer & grid)
  {
    for (const auto & transform :
         std::vector<itk::MatrixOffsetTransformBase<double, 3, 3>::Pointer>{ TTransforms::New()... })
    {
      transform->SetCenter(itk::Point<double, 3>(1.5));
      Perturb(random, *transform, 0.1);
      ExpectStockField(grid, transform, FloatPosition);
    }
  }

  /** How many voxels stock ITK does not take back to themselves from where the inverse puts them, and how many the
   * filter admits to. */
  template <typename TField>
  std::pair<std::size_t, std::size_t>
  Misses(const itk::SmartPointer<TField> &              grid,
         const StockTransform<TField::ImageDimension> * transform,
         double                                         tolerance)
  {
    const auto filter = FieldFilter<itk::CLTransformToDisplacementFieldFilter<TField>>(grid, transform);
    filter->SetBackend(GetParam());
    filter->InvertOn();
    filter->Update();
    EXPECT_EQ(filter->GetBackendUsed(), GetParam());
    std::size_t misses = 0;
    for (itk::ImageRegionConstIteratorWithIndex<TField> vector(filter->GetOutput(), grid->GetBufferedRegion());
         !vector.IsAtEnd(); ++vector)
    {
      typename TField::PointType point;
      grid->TransformIndexToPhysicalPoint(vector.GetIndex(), point);
      misses += transform->TransformPoint(point + itk::Vector<double, TField::ImageDimension>(vector.Get()))
                      .EuclideanDistanceTo(point) <= tolerance
                  ? 0
                  : 1;
    }
    return { misses, filter->GetNumberOfUnreachedPixels() };
  }

  template <typename TField, typename TReal>
  void
  ExpectStockDeterminants(double tolerance)
  {
    using Filter = itk::CLDisplacementFieldJacobianDeterminantFilter<TField, TReal>;
    const auto field = AnyGrid<TField>();
    for (const bool hasWeights : { false, true })
    {
      const auto ours = Filter::New();
      const auto stock = Filter::Superclass::New();
      ours->SetBackend(GetParam());
      for (typename Filter::Superclass * filter : std::array<typename Filter::Superclass *, 2>{ ours, stock })
      {
        filter->SetInput(field);
        if (hasWeights)
        {
          auto piece = field->GetBufferedRegion();
          piece.ShrinkByRadius(2);
          filter->SetDerivativeWeights(typename Filter::WeightsType(0.3F));
          filter->GetOutput()->SetRequestedRegion(piece);
        }
        filter->Update();
      }
      EXPECT_EQ(ours->GetBackendUsed(), GetParam());
      EXPECT_TRUE(AllNear(ComponentsOf(ours->GetOutput()), ComponentsOf(stock->GetOutput()), tolerance));
    }
  }
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(FieldFilters);

TEST_P(FieldFilters, EveryKindOfTransformGivesStocksField)
{
  const auto volume = AnyGrid<Field>();
  const auto slice = AnyGrid<FieldOf<double, 2>>();
  for (int kind = 0; kind < TransformKindCount; ++kind)
  {
    ExpectStockField(volume, AnyTransform(random, *volume, kind), FloatPosition);
    CLREG_GIVEN_DOUBLES(ExpectStockField(slice, AnyTransform(random, *slice, kind), DoublePosition));
  }
  ExpectStockFields<itk::CenteredEuler3DTransform<double>, itk::ComposeScaleSkewVersor3DTransform<double>,
                    itk::FixedCenterOfRotationAffineTransform<double, 3>, itk::QuaternionRigidTransform<double>,
                    itk::ScalableAffineTransform<double, 3>, itk::ScaleLogarithmicTransform<double, 3>,
                    itk::ScaleSkewVersor3DTransform<double>, itk::Similarity3DTransform<double>>(volume);
}

TEST_P(FieldFilters, ABSplineOfAnyOrderMovesTheFacesOfItsDomainAndNothingBeyond)
{
  const auto grid = NoiseOn<FieldOf<float, 2>>(
    random, { 2, 1, 1 }, AffineMap::Translation({ 1, 0.5, 0 }) * AffineMap::Scaling({ 0.001, 1, 1 }), 0, 1);
  const auto expectFacesMove = [&](const auto & spline)
  {
    for (const unsigned int mesh : { 1, 7, 40 })
    {
      spline->SetTransformDomainMeshSize({ { mesh, mesh } });
      itk::OptimizerParameters<double> coefficients(spline->GetNumberOfParameters());
      coefficients.Fill(0.75);
      spline->SetParametersByValue(coefficients);
      const auto filter = FieldFilter<itk::CLTransformToDisplacementFieldFilter<FieldOf<float, 2>>>(grid, spline);
      filter->SetBackend(GetParam());
      filter->Update();
      EXPECT_EQ(filter->GetBackendUsed(), GetParam());
      EXPECT_TRUE(AllNear(ComponentsOf(filter->GetOutput()), std::vector{ 0.75, 0.75, 0.0, 0.0 }, 1e-6)) << mesh;
    }
  };
  expectFacesMove(itk::BSplineTransform<double, 2, 1>::New());
  expectFacesMove(itk::BSplineTransform<double, 2, 2>::New());
  expectFacesMove(itk::BSplineTransform<double, 2, 3>::New());
}

TEST_P(FieldFilters, AnOrderZeroBSplineGoesToStockAndCannotBeInverted)
{
  const auto spline = itk::BSplineTransform<double, 3, 0>::New();
  spline->SetIdentity();
  const auto filter = FieldFilter<itk::CLTransformToDisplacementFieldFilter<Field>>(AnyGrid<Field>(), spline);
  filter->SetBackend(GetParam());
  filter->Update();
  EXPECT_EQ(filter->GetBackendUsed(), Backend::ITK);
  filter->InvertOn();
  EXPECT_TRUE(ThrowsWith<itk::ExceptionObject>("cannot invert", [&] { filter->Update(); }));
}

TEST_P(FieldFilters, StockITKUndoesTheInverseOfAStrongChain)
{
  const auto      volume = AnyGrid<Field>();
  const Extent    wide{ 120, 120, 120 };
  const AffineMap around = Centred(wide);
  const auto      chain =
    ToComposite<3>({ RandomSpline(random, wide, around, 5, 2), RandomSpline(random, wide, around, 9, 6),
                     Rotation(20, { 1, 0, 1 }), RandomSpline(random, wide, around, 4, 1.6) });
  chain->AddTransform(AnyField<3>(random, { 30, 30, 30 }, Centred({ 30, 30, 30 }, { 4, 4, 4 }), 0.8));
  EXPECT_EQ(Misses(volume, chain, 1e-3), std::pair(0UL, 0UL));

  // Fixed-point iteration diverges on a stretch this large.
  const auto slice = AnyGrid<FieldOf<double, 2>>();
  const auto stretch = AnyField<2>(random, { 50, 50, 1 }, Centred({ 50, 50, 1 }, { 2, 2, 1 }), 0);
  for (int n = 0; n < 50 * 50; ++n)
  {
    stretch->GetModifiableDisplacementField()->GetBufferPointer()[n][0] = 25 * std::tanh((n % 50 - 24.5) / 3);
  }
  CLREG_GIVEN_DOUBLES(EXPECT_EQ(Misses(slice, stretch, 1e-8), std::pair(0UL, 0UL)));
}

TEST_P(FieldFilters, TheInverseCountsTheVoxelsThatNothingReaches)
{
  const auto slice = AnyGrid<FieldOf<double, 2>>();
  for (int kind = 1; kind < TransformKindCount; ++kind)
  {
    CLREG_GIVEN_DOUBLES({
      const auto [misses, admitted] = Misses(slice, AnyTransform(random, *slice, kind), 1e-8);
      EXPECT_EQ(misses, admitted) << kind;
      EXPECT_LT(misses, slice->GetBufferedRegion().GetNumberOfPixels() / 4);
    });
  }
  const auto shift = AnyField<2>(random, { 10, 1, 1 }, {}, 0);
  shift->GetModifiableDisplacementField()->FillBuffer(itk::Vector<double, 2>(std::array{ 3.0, 0.0 }.data()));
  CLREG_GIVEN_DOUBLES(
    EXPECT_EQ(Misses(NoiseOn<FieldOf<double, 2>>(random, { 20, 1, 1 }, {}, 0, 0), shift, 1e-8), std::pair(3UL, 3UL)));

  // 11 both stays outside the field and is reached from 8, which is the one meant.
  std::vector<Vector> points{ { 11, 0, 0 }, { 15, 0, 0 }, { 1, 0, 0 } };
  EXPECT_EQ(MapPointsBack(execution, Flatten(*shift).chain, points), 1U);
  EXPECT_EQ(points, (std::vector<Vector>{ { 8, 0, 0 }, { 15, 0, 0 }, { -2, 0, 0 } }));
}

TEST_P(FieldFilters, DeterminantsMatchStock)
{
  ExpectStockDeterminants<Field, float>(FloatDeterminant);
  CLREG_GIVEN_DOUBLES(ExpectStockDeterminants<FieldOf<double, 2>, double>(DoublePosition));
}
} // namespace clreg::testing::CLREG_THIS_FILE
