// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

// Registers two 3-D images, and saves the warped image and the transform.
#include "itkCLImageRegistrationFilter.h"
#include "itkImageFileReader.h"
#include "itkImageFileWriter.h"
#include "itkTransformFileWriter.h"

int
main(int argc, char ** argv)
try
{
  if (argc != 5)
  {
    std::cerr << "Usage: RegisterImages FIXED MOVING WARPED TRANSFORM.h5\n";
    return 2;
  }
  using Image = itk::Image<float, 3>;
  const auto registration = itk::CLImageRegistrationFilter<Image, Image>::New();
  registration->SetFixedImage(itk::ReadImage<Image>(argv[1]));
  registration->SetMovingImage(itk::ReadImage<Image>(argv[2]));
  registration->Update();

  itk::WriteImage(registration->GetOutput(), argv[3]);
  const auto writer = itk::TransformFileWriter::New();
  writer->SetInput(registration->GetTransform());
  writer->SetFileName(argv[4]);
  writer->Update();

  const auto & report = registration->GetReport();
  std::cout << "Mutual information went from " << report.similarityBefore << " to " << report.similarityAfter << " on "
            << registration->GetBackendUsed() << ".\n";
  return report.similarityAfter > report.similarityBefore ? 0 : 1;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
