// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

// Smooths a 3-D image with a stock class. One call beforehand makes that class its drop-in.
#include "itkCLRegisterFactories.h"
#include "itkDiscreteGaussianImageFilter.h"
#include "itkImageFileReader.h"
#include "itkImageFileWriter.h"

int
main(int argc, char ** argv)
try
{
  if (argc != 3)
  {
    std::cerr << "Usage: UseFactories INPUT OUTPUT\n";
    return 2;
  }
  using Image = itk::Image<float, 3>;
  itk::CLRegisterFactories();

  const auto smoother = itk::DiscreteGaussianImageFilter<Image, Image>::New();
  smoother->SetInput(itk::ReadImage<Image>(argv[1]));
  smoother->SetVariance(4);
  itk::WriteImage(smoother->GetOutput(), argv[2]);
  std::cout << "Smoothed by " << smoother->GetNameOfClass() << ".\n";
  return 0;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
