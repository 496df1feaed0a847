// Does with stock ITK what an example did with the drop-ins, and compares the two images.
#include "itkDiscreteGaussianImageFilter.h"
#include "itkEuler3DTransform.h"
#include "itkImageFileReader.h"
#include "itkResampleImageFilter.h"
#include "itkTransformFileReader.h"

namespace
{
using Image = itk::Image<float, 3>;
using Transform = itk::Transform<double, 3, 3>;

Image::Pointer
Smoothed(const Image * image, double variance)
{
  const auto filter = itk::DiscreteGaussianImageFilter<Image, Image>::New();
  filter->SetInput(image);
  filter->SetVariance(variance);
  filter->Update();
  return filter->GetOutput();
}

Image::Pointer
Resampled(const Image * image, const Transform * transform, const Image * grid)
{
  const auto filter = itk::ResampleImageFilter<Image, Image>::New();
  filter->SetInput(image);
  filter->SetTransform(transform);
  filter->SetOutputParametersFromImage(grid);
  filter->Update();
  return filter->GetOutput();
}

Transform::Pointer
Turn(double radians)
{
  const auto turn = itk::Euler3DTransform<double>::New();
  turn->SetRotation(0, 0, radians);
  return turn.GetPointer();
}

Transform::Pointer
Saved(const char * path)
{
  const auto reader = itk::TransformFileReader::New();
  reader->SetFileName(path);
  reader->Update();
  return dynamic_cast<Transform *>(reader->GetTransformList()->front().GetPointer());
}
} // namespace

int
main(int argc, char ** argv)
try
{
  if (argc < 4)
  {
    std::cerr << "Usage: StockExample EXAMPLE INPUT ITS_OUTPUT [DEGREES | TRANSFORM]\n";
    return 2;
  }
  const std::string    name = argv[1];
  const auto           input = itk::ReadImage<Image>(argv[2]);
  const auto           ours = itk::ReadImage<Image>(argv[3]);
  const Image::Pointer stock =
    name == "UseFactories"      ? Smoothed(input, 4)
    : name == "StayOnTheDevice" ? Smoothed(Resampled(Smoothed(input, 1), Turn(0.2), input), 4)
    : name == "RotateImage"     ? Resampled(input, Turn(std::stod(argv[4]) * itk::Math::pi / 180), input)
                                : Resampled(input, Saved(argv[4]), ours);
  float highest = 0;
  float farthest = 0;
  for (std::size_t n = 0; n < stock->GetPixelContainer()->Size(); ++n)
  {
    highest = std::max(highest, stock->GetBufferPointer()[n]);
    farthest = std::max(farthest, std::abs(stock->GetBufferPointer()[n] - ours->GetBufferPointer()[n]));
  }
  std::cout << "They differ by up to " << farthest << ", where the values reach " << highest << ".\n";
  return farthest < 1e-4 * highest ? 0 : 1;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
