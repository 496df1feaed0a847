// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

// Makes frames of a drifting, swelling blob. Then corrects their motion, builds their template, and labels one from the
// others.
#include "itkCLLabelFusionImageFilter.h"
#include "itkCLSeriesRegistrationFilter.h"
#include "itkCLTemplateConstructionFilter.h"

namespace
{
using Frame = itk::Image<float, 2>;
using Stack = itk::Image<float, 3>;
using Labels = itk::Image<unsigned char, 2>;

constexpr unsigned int Side = 64;
constexpr unsigned int Frames = 4;

template <typename TImage>
typename TImage::Pointer
Drawn(const typename TImage::SizeType & size, unsigned int firstFrame, float threshold = 0)
{
  auto image = TImage::New();
  image->SetRegions(size);
  image->Allocate();
  for (unsigned int n = 0; n < image->GetBufferedRegion().GetNumberOfPixels(); ++n)
  {
    const unsigned int frame = firstFrame + n / Side / Side;
    const double       x = (n % Side - 28.0 - frame) / (14 + 0.2 * frame);
    const double       y = (n / Side % Side - 32.0) / 20;
    const double       value = (100 + 30 * std::sin(9 * x) * std::cos(7 * y + x)) / (1 + std::pow(x * x + y * y, 8));
    image->GetBufferPointer()[n] =
      static_cast<typename TImage::PixelType>(threshold > 0 ? double(value > threshold) : value);
  }
  return image;
}
} // namespace

int
main()
try
{
  const auto series = itk::CLSeriesRegistrationFilter<Stack>::New();
  series->SetInput(Drawn<Stack>({ { Side, Side, Frames } }, 0));
  series->SetReferenceVolume(0);
  series->Update();
  const double drift = series->GetTransform(Frames - 1)->TransformPoint(itk::Point<double, 2>(30.0))[0] - 30;
  std::cout << "The last frame drifted by " << drift << " pixels.\n";

  const auto mean = itk::CLTemplateConstructionFilter<Frame>::New();
  const auto fusion = itk::CLLabelFusionImageFilter<Frame, Labels>::New();
  for (unsigned int n = 0; n < Frames; ++n)
  {
    const auto frame = Drawn<Frame>({ { Side, Side } }, n);
    mean->AddImage(frame);
    fusion->AddAtlas(frame, Drawn<Labels>({ { Side, Side } }, n, 50));
  }
  fusion->SetInput(mean->GetOutput());
  fusion->Update();
  std::cout << "In their template the blob has " << fusion->GetVoxelCounts().at(1) << " pixels.\n";
  return std::abs(drift - 3) < 0.3 && fusion->GetVoxelCounts().at(1) > 800 ? 0 : 1;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
