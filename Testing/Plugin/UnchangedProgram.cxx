// Knows nothing of CLRegistration. Prints the pixels of a rotated pattern.
#include "itkAffineTransform.h"
#include "itkResampleImageFilter.h"

#include <iterator>

int
main()
try
{
  using Image = itk::Image<float, 3>;
  constexpr int side = 12;
  const auto    image = Image::New();
  image->SetRegions(Image::SizeType::Filled(side));
  image->Allocate();
  std::generate_n(image->GetBufferPointer(), side * side * side,
                  [n = 0]() mutable { return static_cast<float>(n++ * 37 % 101); });
  const auto rotation = itk::AffineTransform<double, 3>::New();
  rotation->Rotate(0, 1, 0.2);

  const auto resampler = itk::ResampleImageFilter<Image, Image>::New();
  resampler->SetInput(image);
  resampler->SetTransform(rotation);
  resampler->SetOutputParametersFromImage(image);
  resampler->Update();
  std::copy_n(resampler->GetOutput()->GetBufferPointer(), side * side * side,
              std::ostream_iterator<float>(std::cout, "\n"));
  return 0;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
