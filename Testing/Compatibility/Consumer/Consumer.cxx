// Crops, equalises, scores and resamples on each backend, and saves the pixels for wrapped.py to compare.
#include "itkCLCropAndResizeImageFilter.h"
#include "itkCLGICOVImageFilter.h"
#include "itkCLHistogramEqualizationImageFilter.h"
#include "itkCLResampleImageFilter.h"
#include "itkTranslationTransform.h"

#include <fstream>

namespace
{
using Image = itk::Image<float, 2>;

Image::Pointer
Blobs()
{
  const auto image = Image::New();
  image->SetRegions(Image::SizeType{ { 56, 48 } });
  image->Allocate();
  for (itk::ImageRegionIteratorWithIndex<Image> pixel(image, image->GetBufferedRegion()); !pixel.IsAtEnd(); ++pixel)
  {
    const auto blob = [at = pixel.GetIndex()](int x, int y)
    { return 100 * std::exp(-(std::pow(at[0] - x, 2) + std::pow(at[1] - y, 2)) / 40); };
    pixel.Set(static_cast<float>(blob(16, 14) + blob(36, 20) + blob(24, 34)));
  }
  return image;
}

bool
RunsOn(const std::string & backend)
{
  const auto crop = itk::CLCropAndResizeImageFilter<Image>::New();
  const auto even = itk::CLHistogramEqualizationImageFilter<Image>::New();
  const auto score = itk::CLGICOVImageFilter<Image>::New();
  const auto resample = itk::CLResampleImageFilter<Image, Image>::New();
  const auto shift = itk::TranslationTransform<double, 2>::New();
  shift->SetOffset(itk::Vector<double, 2>(std::array{ 1.5, -0.25 }.data()));
  crop->SetInput(Blobs());
  crop->AddBox(0, { 0.1, 0.1 }, { 0.9, 0.9 });
  crop->SetSize({ { 64, 60 } });
  even->SetDeviceInput(crop->GetDeviceOutput());
  score->SetDeviceInput(even->GetDeviceOutput());
  score->SetRadii(3, 8);
  resample->SetInput(score->GetOutput());
  resample->SetTransform(shift);
  resample->SetReferenceImage(score->GetOutput());
  resample->UseReferenceImageOn();
  crop->SetBackendName(backend);
  even->SetBackendName(backend);
  score->SetBackendName(backend);
  resample->SetBackendName(backend);
  resample->Update();
  const float * pixels = resample->GetOutput()->GetBufferPointer();
  std::ofstream("pipeline-" + backend + ".raw", std::ios::binary)
    .write(reinterpret_cast<const char *>(pixels), sizeof(float) * 64 * 60);
  return resample->GetBackendUsedName() == backend && *std::min_element(pixels, pixels + 64 * 60) < -0.5;
}
} // namespace

int
main()
try
{
  return RunsOn("cpu") && RunsOn("opencl") ? 0 : 1;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
