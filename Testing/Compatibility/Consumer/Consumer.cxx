#include "itkCLResampleImageFilter.h"

#include <cstdlib>

int
main()
try
{
  using Image = itk::Image<float, 2>;
  const auto image = Image::New();
  image->SetRegions(Image::SizeType{ { 8, 8 } });
  image->Allocate();
  image->FillBuffer(3);

  const auto filter = itk::CLResampleImageFilter<Image, Image>::New();
  filter->SetInput(image);
  filter->SetOutputParametersFromImage(image);
  filter->SetBackend(itk::CLBackend::OpenCL);
  filter->Update();
  const bool isRight =
    filter->GetBackendUsed() == itk::CLBackend::OpenCL && filter->GetOutput()->GetPixel({ { 4, 4 } }) == 3;
  return isRight ? EXIT_SUCCESS : EXIT_FAILURE;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
