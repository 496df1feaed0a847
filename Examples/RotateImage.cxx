// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

// Turns a 3-D image about the z axis. Only the filter's class name differs from a program for stock ITK.
#include "itkCLResampleImageFilter.h"
#include "itkEuler3DTransform.h"
#include "itkImageFileReader.h"
#include "itkImageFileWriter.h"

int
main(int argc, char ** argv)
try
{
  if (argc != 4)
  {
    std::cerr << "Usage: RotateImage INPUT DEGREES OUTPUT\n";
    return 2;
  }
  using Image = itk::Image<float, 3>;
  const auto image = itk::ReadImage<Image>(argv[1]);
  const auto rotation = itk::Euler3DTransform<double>::New();
  rotation->SetRotation(0, 0, std::stod(argv[2]) * itk::Math::pi / 180);

  const auto resampler = itk::CLResampleImageFilter<Image, Image>::New();
  resampler->SetInput(image);
  resampler->SetTransform(rotation);
  resampler->SetOutputParametersFromImage(image);
  itk::WriteImage(resampler->GetOutput(), argv[3]);
  std::cout << "Resampled on " << resampler->GetBackendUsed() << ".\n";
  return 0;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
