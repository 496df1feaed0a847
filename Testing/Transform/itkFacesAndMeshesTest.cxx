#include "Tolerances.h"
#include "itkCLResampleImageFilter.h"
#include "itkCLTransformMeshFilter.h"
#include "itkCLTransformToDisplacementFieldFilter.h"
#include "itkMesh.h"
#include "itkTestTransforms.h"
#include "itkTriangleCell.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Spatial = StockTransform<3>;
using Mesh = itk::Mesh<float, 3>;

class FacesAndMeshes : public BackendTest
{
protected:
  template <typename TFilter, typename TSetUp>
  void
  ExpectStock(TSetUp && setUp, double tolerance)
  {
    const auto ours = TFilter::New();
    const auto stock = TFilter::Superclass::New();
    setUp(*ours);
    setUp(*stock);
    ours->SetBackend(GetParam());
    ours->GetDeviceOutput()->Update(); // So that the pixels pass through the device's copy.
    ours->Update();
    stock->Update();
    EXPECT_EQ(ours->GetBackendUsed(), GetParam()) << ours->GetFallbackReason();
    EXPECT_TRUE(AllNear(ComponentsOf(ours->GetOutput()), ComponentsOf(stock->GetOutput()), tolerance));
  }

  // The textbook's domain has the outermost voxels on its faces. Returns how many of them stock ITK left out.
  template <unsigned int VDimension>
  std::size_t
  ExpectStockOnFaces(bool isOblique, bool isComposite)
  {
    using Image = itk::Image<float, VDimension>;
    using Field = itk::Image<itk::Vector<float, VDimension>, VDimension>;
    const Extent    size{ Between(9, 30), Between(9, 20), VDimension > 2 ? Between(7, 12) : 1 };
    const AffineMap grid = ObliqueGrid(random, VDimension, size);
    const auto      image = NoiseOn<Image>(
      random, size, isOblique ? grid : AffineMap::Translation(grid({})) * AffineMap::Scaling(grid.Scales()), 0, 1);
    StartAt(*image, { 3, -2, 5 });
    const auto composite = itk::CompositeTransform<double, VDimension>::New();
    isComposite ? composite->AddTransform(AnySpline<3>(random, *image, 2, 1, 0)) : void();
    composite->AddTransform(AnySpline<3>(random, *image, Between(1, 6), 2, 0));
    const auto input = NoiseOn<Image>(random, { 60, 60, VDimension > 2 ? 60 : 1 },
                                      Centred({ 60, 60, VDimension > 2 ? 60 : 1 }, { 1.5, 1.5, 1.5 }), 0, 1);
    ExpectStock<itk::CLResampleImageFilter<Image, Image>>(
      [&](auto & filter)
      {
        filter.SetInput(input);
        filter.SetTransform(composite);
        filter.SetOutputParametersFromImage(image);
      },
      FloatResampling);
    ExpectStock<itk::CLTransformToDisplacementFieldFilter<Field>>(
      [&](auto & filter)
      {
        filter.SetTransform(composite);
        filter.SetReferenceImage(image);
        filter.UseReferenceImageOn();
      },
      FloatPosition);
    return isComposite ? 0 : PinnedToStock(Flatten(*composite), *composite, *image, ViewOf(*image)).voxels.size();
  }

  template <typename TPoints>
  typename TPoints::Pointer
  Moved(const TPoints * points, Spatial * transform, Backend expected)
  {
    const auto filter = itk::CLTransformMeshFilter<TPoints, TPoints, Spatial>::New();
    filter->SetInput(points);
    filter->SetTransform(transform);
    filter->SetBackend(GetParam());
    filter->Update();
    EXPECT_EQ(filter->GetBackendUsed(), expected);
    EXPECT_EQ(filter->GetOutput()->GetNumberOfPoints(), points->GetNumberOfPoints());
    for (unsigned int n = 0; n < points->GetNumberOfPoints(); ++n)
    {
      EXPECT_LT(Distance(VectorOf(filter->GetOutput()->GetPoint(n)), Mapped(*transform, VectorOf(points->GetPoint(n)))),
                1e-4)
        << n;
    }
    return filter->GetOutput();
  }
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(FacesAndMeshes);

TEST_P(FacesAndMeshes, VoxelsOnASplinesFacesFallAsInStockITK)
{
  std::size_t leftOut = 0;
  for (int trial = 0; trial < 12; ++trial)
  {
    leftOut +=
      ExpectStockOnFaces<2>(trial % 2 > 0, trial % 3 == 2) + ExpectStockOnFaces<3>(trial % 2 > 0, trial % 3 == 2);
  }
  EXPECT_GT(leftOut, 100);
}

TEST_P(FacesAndMeshes, MeshesAndPointSetsMoveAsUnderTheStockTransform)
{
  const Extent size{ 12, 10, 8 };
  const auto   image = NoiseOn<itk::Image<float, 3>>(random, size, ObliqueGrid(random, 3, size), 0, 1);
  const auto   composite = itk::CompositeTransform<double, 3>::New();
  composite->AddTransform(AnyAffine<3>(random));
  composite->AddTransform(AnySpline<3>(random, *image, 3, 2, 0));
  const auto mesh = Mesh::New();
  const auto set = itk::PointSet<int, 3, itk::DefaultStaticMeshTraits<int, 3, 3, double>>::New();
  for (unsigned int n = 0; n < CountOf(size); ++n)
  {
    set->SetPoint(n, itk::Point<double, 3>(IndexToWorldOf<3>(*image)(IndexAt(size, n)).data()));
    mesh->SetPoint(
      n, itk::Point<double, 3>(Vector{ Draw(random, -9, 9), Draw(random, -9, 9), Draw(random, -9, 9) }.data()));
    mesh->SetPointData(n, static_cast<float>(n));
  }
  Mesh::CellAutoPointer triangle;
  triangle.TakeOwnership(new itk::TriangleCell<Mesh::CellType>);
  triangle->SetPointIds(std::array<itk::IdentifierType, 3>{ 4, 2, 7 }.data());
  mesh->SetCell(0, triangle);

  Moved(set.GetPointer(), composite, GetParam());
  const Mesh::Pointer moved = Moved(mesh.GetPointer(), composite, GetParam());
  ASSERT_TRUE(moved->GetCell(0, triangle));
  EXPECT_EQ(*triangle->GetPointIds(), 4);
  EXPECT_EQ(moved->GetPointData()->ElementAt(5), 5);
  Moved(Mesh::New().GetPointer(), composite, GetParam());
  Moved(mesh.GetPointer(), itk::BSplineTransform<double, 3, 0>::New(), Backend::ITK);
}
} // namespace clreg::testing::CLREG_THIS_FILE
