// The drop-ins beside their stock classes, from itk::Image to itk::Image, with a new filter each time.
#include "Benchmarks.h"
#include "itkCLDemonsRegistrationFilter.h"
#include "itkCLDiffeomorphicDemonsRegistrationFilter.h"
#include "itkCLDiscreteGaussianImageFilter.h"
#include "itkCLDisplacementFieldJacobianDeterminantFilter.h"
#include "itkCLGrayscaleDilateImageFilter.h"
#include "itkCLHistogramMatchingImageFilter.h"
#include "itkCLImageToHistogramFilter.h"
#include "itkCLMultiResolutionPyramidImageFilter.h"
#include "itkCLResampleImageFilter.h"
#include "itkCLSmoothingRecursiveGaussianImageFilter.h"
#include "itkCLTransformToDisplacementFieldFilter.h"
#include "itkFlatStructuringElement.h"

namespace clreg::testing
{
namespace
{
using Image = itk::Image<float, 3>;
using Field = itk::Image<itk::Vector<float, 3>, 3>;

template <typename TImage>
typename TImage::Pointer
NoiseCube(int side)
{
  auto image = TImage::New();
  image->SetRegions(TImage::SizeType::Filled(side));
  image->Allocate();
  const OutputView view = ViewOf(*image);
  FillWithNoise(static_cast<float *>(view.pixels), view.Bytes() / sizeof(float));
  return image;
}

// A sum of waves, which unlike Texture is quick to paint.
Image::Pointer
TextureCube(int side, double shift)
{
  auto               image = NoiseCube<Image>(side);
  std::vector<float> wave(3 * side);
  for (int n = 0; n < 3 * side; ++n)
  {
    wave[n] = static_cast<float>(20 * std::sin(0.2 * (n + shift)));
  }
  for (int n = 0; n < side * side * side; ++n)
  {
    const int x = n % side;
    const int y = n / side % side;
    image->GetBufferPointer()[n] += wave[x + y / 3] + wave[y + n / side / side] + wave[2 * (n / side / side)];
  }
  return image;
}

auto
StockWarp(const std::string & job, int side)
{
  auto composite = itk::CompositeTransform<double, 3>::New();
  AssignChain(WarpOf(job, side), *composite, 1);
  return composite;
}

template <typename TDropIn, typename TConfigure>
void
AddFilter(const std::string & job, const TConfigure & configure)
{
  for (const Backend backend : { Backend::OpenCL, Backend::CPU, Backend::ITK })
  {
    for (const int side : { 32, 64, 128, 256 })
    {
      const auto run = [=](benchmark::State &)
      {
        const auto ours = TDropIn::New();
        ours->SetBackend(backend == Backend::ITK ? Backend::CPU : backend);
        const auto filter =
          backend == Backend::ITK ? TDropIn::Superclass::New() : typename TDropIn::Superclass::Pointer(ours);
        configure(*filter, side);
        return SecondsOf([&] { filter->Update(); });
      };
      Add(std::string("filter/") + NameOf(backend) + "/" + job + "/" + std::to_string(side),
          backend == Backend::ITK ? 1 : 5, run);
    }
  }
}

template <typename TInterpolator>
void
AddResampler(const std::string & job)
{
  AddFilter<itk::CLResampleImageFilter<Image, Image>>(
    job,
    [job](auto & filter, int side)
    {
      const auto image = NoiseCube<Image>(side);
      for (int n = 0; job == "label" && n < side * side * side; ++n) // Blocks of 16 voxels a side.
      {
        image->GetBufferPointer()[n] =
          static_cast<float>((n % side >> 4) + 16 * (n / side % side >> 4) + 256 * (n / side / side >> 4));
      }
      filter.SetInput(image);
      filter.SetOutputParametersFromImage(image);
      filter.SetTransform(StockWarp("affine", side));
      filter.SetInterpolator(TInterpolator::New());
    });
}
} // namespace

void
RegisterFilterBenchmarks()
{
  AddResampler<itk::BSplineInterpolateImageFunction<Image>>("cubic");
  AddResampler<itk::WindowedSincInterpolateImageFunction<Image, 3>>("sinc");
  AddResampler<itk::LabelImageGaussianInterpolateImageFunction<Image>>("label");
  const auto smooth = [](auto & filter, int side)
  {
    filter.SetInput(NoiseCube<Image>(side));
    filter.SetSigma(2);
  };
  AddFilter<itk::CLDiscreteGaussianImageFilter<Image>>("discrete", smooth);
  AddFilter<itk::CLSmoothingRecursiveGaussianImageFilter<Image>>("recursive", smooth);
  AddFilter<itk::CLMultiResolutionPyramidImageFilter<Image, Image>>("pyramid",
                                                                    [](auto & filter, int side)
                                                                    {
                                                                      filter.SetInput(NoiseCube<Image>(side));
                                                                      filter.SetNumberOfLevels(3);
                                                                    });
  AddFilter<itk::CLTransformToDisplacementFieldFilter<Field>>("field",
                                                              [](auto & filter, int side)
                                                              {
                                                                filter.SetTransform(StockWarp("bspline", side));
                                                                filter.SetSize(Field::SizeType::Filled(side));
                                                              });
  AddFilter<itk::CLDisplacementFieldJacobianDeterminantFilter<Field>>("jacobian", [](auto & filter, int side)
                                                                      { filter.SetInput(NoiseCube<Field>(side)); });
  AddFilter<itk::Statistics::CLImageToHistogramFilter<Image>>("histogram", [](auto & filter, int side)
                                                              { filter.SetInput(NoiseCube<Image>(side)); });
  AddFilter<itk::CLHistogramMatchingImageFilter<Image, Image>>("matching",
                                                               [](auto & filter, int side)
                                                               {
                                                                 filter.SetInput(NoiseCube<Image>(side));
                                                                 filter.SetReferenceImage(NoiseCube<Image>(side));
                                                                 filter.SetNumberOfMatchPoints(7);
                                                               });
  const auto demons = [](auto & filter, int side)
  {
    filter.SetFixedImage(TextureCube(side, 0));
    filter.SetMovingImage(TextureCube(side, 2));
    filter.SetNumberOfIterations(50);
  };
  AddFilter<itk::CLDemonsRegistrationFilter<Image, Image, Field>>("demons", demons);
  AddFilter<itk::CLDiffeomorphicDemonsRegistrationFilter<Image, Image, Field>>("diffeomorphic", demons);
  using Element = itk::FlatStructuringElement<3>;
  for (const auto & [job, element] : { std::pair("dilate-ball", Element::Ball(Element::RadiusType::Filled(3))),
                                       { "dilate-box", Element::Box(Element::RadiusType::Filled(10)) } })
  {
    AddFilter<itk::CLGrayscaleDilateImageFilter<Image, Image, Element>>(job,
                                                                        [kernel = element](auto & filter, int side)
                                                                        {
                                                                          filter.SetInput(NoiseCube<Image>(side));
                                                                          filter.SetKernel(kernel);
                                                                        });
  }
}
} // namespace clreg::testing
