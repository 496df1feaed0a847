#include "itkCLGrayscaleDilateImageFilter.h"
#include "itkCLGrayscaleErodeImageFilter.h"
#include "itkFlatStructuringElement.h"
#include "itkIndexRange.h"
#include "itkTestTransforms.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
template <typename TFilter>
std::vector<double>
PlainLoop(const TFilter & filter, bool erodes)
{
  const auto &        image = *filter.GetInput();
  const auto &        kernel = filter.GetKernel();
  std::vector<double> values;
  for (const auto index : itk::ImageRegionIndexRange<TFilter::ImageDimension>(filter.GetOutput()->GetBufferedRegion()))
  {
    double extreme = erodes ? HUGE_VAL : -HUGE_VAL;
    for (unsigned int n = 0; n < kernel.Size(); ++n)
    {
      const auto   at = index + kernel.GetOffset(n);
      const double value = image.GetBufferedRegion().IsInside(at) ? image.GetPixel(at) : filter.GetBoundary();
      extreme = !kernel[n] ? extreme : erodes ? std::min(extreme, value) : std::max(extreme, value);
    }
    values.push_back(extreme);
  }
  return values;
}

class Morphology : public BackendTest
{
protected:
  template <typename TDropIn>
  void
  ExpectStockResults(bool erodes)
  {
    using Image = typename TDropIn::InputImageType;
    using Kernel = typename TDropIn::KernelType;
    for (int trial = 0; trial < 24; ++trial)
    {
      constexpr bool isVolume = Image::ImageDimension == 3;
      const Extent   size{ Between(1, 70), Between(1, 30), isVolume ? Between(1, 9) : 1 };
      const auto     image =
        NoiseOn<Image>(random, size, ObliqueGrid(random, Image::ImageDimension, size), -900, trial % 2 == 0 ? -5 : 900);
      StartAt(*image, { 3, -2, 5 });
      typename Kernel::RadiusType radius;
      std::generate(radius.begin(), radius.end(), [&] { return Between(1, isVolume ? 3 : 6); });
      radius[0] *= trial % 3 == 0 ? 6 : 1;
      Kernel kernel = trial % 4 == 0   ? Kernel::Box(radius)
                      : trial % 4 == 1 ? Kernel::Cross(radius)
                                       : Kernel::Ball(radius);
      if (trial % 4 == 3)
      {
        std::generate(kernel.Begin(), kernel.End() - 1, [&] { return Uniform(0, 1) < 0.6; });
        *(kernel.End() - 1) = true;
      }
      const auto ours = TDropIn::New();
      const auto stock = TDropIn::Superclass::New();
      auto       piece = image->GetLargestPossibleRegion();
      if (trial % 5 == 0 && size.x > 4)
      {
        piece.SetIndex(0, piece.GetIndex(0) + 2);
        piece.SetSize(0, size.x / 2);
      }
      ours->SetBackend(GetParam());
      for (typename TDropIn::Superclass * filter : std::array<typename TDropIn::Superclass *, 2>{ ours, stock })
      {
        filter->SetInput(image);
        filter->SetKernel(kernel);
        if (trial % 7 == 4)
        {
          filter->SetBoundary(-20);
        }
        filter->GetOutput()->SetRequestedRegion(piece);
        filter->Update();
      }
      EXPECT_EQ(ours->GetBackendUsed(), GetParam());
      const auto actual = ComponentsOf(ours->GetOutput());
      EXPECT_TRUE(AllNear(actual, PlainLoop(*stock, erodes), 0)) << "trial " << trial;
      // Stock ITK's algorithm for boxes goes wrong on a volume that is thinner than the box.
      const auto sizes = image->GetLargestPossibleRegion().GetSize();
      if (!isVolume || !kernel.GetDecomposable() ||
          std::equal(sizes.begin(), sizes.end(), radius.begin(), std::greater()))
      {
        EXPECT_TRUE(AllNear(actual, ComponentsOf(stock->GetOutput()), 0)) << "trial " << trial;
      }
    }
  }
};

using Slice = itk::Image<float, 2>;
using Volume = itk::Image<short, 3>;
using Dilation = itk::CLGrayscaleDilateImageFilter<Slice, Slice, itk::FlatStructuringElement<2>>;
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(Morphology);

TEST_P(Morphology, DilationMatchesStockForDrawnElements)
{
  ExpectStockResults<Dilation>(false);
}

TEST_P(Morphology, ErosionMatchesStockForDrawnElements)
{
  ExpectStockResults<itk::CLGrayscaleErodeImageFilter<Volume, Volume, itk::FlatStructuringElement<3>>>(true);
}

TEST_P(Morphology, NaNIsIgnoredAndAPolygonOfLinesGoesToStock)
{
  const auto dilation = Dilation::New();
  dilation->SetBackend(GetParam());
  dilation->SetInput(Paint<Slice>({ 4, 1, 1 }, {}, [](const Vector & p) { return p[0] == 1 ? NAN : -p[0]; }));
  dilation->Update();
  EXPECT_EQ(ComponentsOf(dilation->GetOutput()), (std::vector<float>{ 0, 0, -2, -2 }));
  dilation->SetInput(NoiseOn<Slice>(random, { 20, 20, 1 }, {}, 0, 1));
  dilation->SetKernel(Dilation::KernelType::Polygon({ 5, 5 }, 4));
  dilation->UpdateLargestPossibleRegion();
  EXPECT_EQ(dilation->GetBackendUsed(), Backend::ITK);
}
} // namespace clreg::testing::CLREG_THIS_FILE
