// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

// An affine registration in ITK's v4 framework. Only the two class names that start with CL differ from stock ITK.
#include "itkCLMattesMutualInformationImageToImageMetricv4.h"
#include "itkCLRegistrationParameterScalesFromPhysicalShift.h"
#include "itkImageFileReader.h"
#include "itkImageRegistrationMethodv4.h"
#include "itkRegularStepGradientDescentOptimizerv4.h"
#include "itkTransformFileWriter.h"

int
main(int argc, char ** argv)
try
{
  if (argc != 4)
  {
    std::cerr << "Usage: RegisterWithV4 FIXED MOVING TRANSFORM\n";
    return 2;
  }
  using Image = itk::Image<float, 3>;
  using Metric = itk::CLMattesMutualInformationImageToImageMetricv4<Image, Image>;
  using Scales = itk::CLRegistrationParameterScalesFromPhysicalShift<Metric>;
  using Method = itk::ImageRegistrationMethodv4<Image, Image, itk::AffineTransform<double, 3>>;

  const auto metric = Metric::New();
  const auto scales = Scales::New();
  scales->SetMetric(metric);
  const auto optimizer = itk::RegularStepGradientDescentOptimizerv4<double>::New();
  optimizer->SetScalesEstimator(scales);
  optimizer->SetNumberOfIterations(50);

  const auto method = Method::New();
  method->SetFixedImage(itk::ReadImage<Image>(argv[1]));
  method->SetMovingImage(itk::ReadImage<Image>(argv[2]));
  method->SetMetric(metric);
  method->SetOptimizer(optimizer);
  method->SetMetricSamplingStrategy(Method::MetricSamplingStrategyEnum::RANDOM);
  method->SetMetricSamplingPercentage(0.05);
  method->Update();

  const auto writer = itk::TransformFileWriter::New();
  writer->SetInput(method->GetTransform());
  writer->SetFileName(argv[3]);
  writer->Update();
  std::cout << "Registered on " << metric->GetBackendUsed() << ", to a metric of " << optimizer->GetValue() << ".\n";
  return 0;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
