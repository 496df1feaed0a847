// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

// Smooths, turns and smooths a 3-D image again. On a GPU it is uploaded once and downloaded once.
#include "clregDevices.h"
#include "itkCLDiscreteGaussianImageFilter.h"
#include "itkCLResampleImageFilter.h"
#include "itkEuler3DTransform.h"
#include "itkImageFileReader.h"
#include "itkImageFileWriter.h"

int
main(int argc, char ** argv)
try
{
  if (argc != 3)
  {
    std::cerr << "Usage: StayOnTheDevice INPUT OUTPUT\n";
    return 2;
  }
  using Image = itk::Image<float, 3>;
  const auto image = itk::ReadImage<Image>(argv[1]);
  const auto rotation = itk::Euler3DTransform<double>::New();
  rotation->SetRotation(0, 0, 0.2);

  const auto first = itk::CLDiscreteGaussianImageFilter<Image>::New();
  first->SetInput(image);
  first->SetVariance(1);

  const auto second = itk::CLResampleImageFilter<Image, Image>::New();
  second->SetDeviceInput(first->GetDeviceOutput());
  second->SetTransform(rotation);
  second->SetOutputParametersFromImage(image);

  const auto third = itk::CLDiscreteGaussianImageFilter<Image>::New();
  third->SetDeviceInput(second->GetDeviceOutput());
  third->SetVariance(4);
  itk::WriteImage(third->GetOutput(), argv[2]);

  const clreg::Traffic traffic = clreg::DeviceTraffic();
  std::cout << "Ran on " << third->GetBackendUsed() << ", with " << traffic.imageUploads << " uploads and "
            << traffic.imageDownloads << " downloads.\n";
  return 0;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
