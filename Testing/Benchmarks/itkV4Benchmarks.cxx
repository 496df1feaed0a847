// An unchanged ImageRegistrationMethodv4 on lung: Mattes, one level, 50 iterations, from the centres of the images.
#include "Benchmarks.h"
#include "Compute/Text.h"
#include "itkAffineTransform.h"
#include "itkBSplineTransform.h"
#include "itkBSplineTransformInitializer.h"
#include "itkFormats.h"
#include "itkImageFileReader.h"
#include "itkV4.h"

#include <fstream>

namespace clreg::testing
{
namespace
{
using Image = itk::Image<float, 3>;
using Affine = itk::AffineTransform<double, 3>;
using Transform = itk::Transform<double, 3, 3>;

std::string
File(const std::string & name)
{
  return Environment("CLREG_TEST_DATA") + "/lung/" + name;
}

Image::PointType
CentreOf(const Image & image)
{
  itk::ContinuousIndex<double, 3> middle;
  for (unsigned int axis = 0; axis < 3; ++axis)
  {
    middle[axis] = static_cast<double>(image.GetLargestPossibleRegion().GetSize(axis) - 1) / 2;
  }
  Image::PointType centre;
  image.TransformContinuousIndexToPhysicalPoint(middle, centre);
  return centre;
}

Transform::Pointer
MeshOver(const Image * image)
{
  using BSpline = itk::BSplineTransform<double, 3, 3>;
  const auto spline = BSpline::New();
  const auto initializer = itk::BSplineTransformInitializer<BSpline, Image>::New();
  initializer->SetTransform(spline);
  initializer->SetImage(image);
  initializer->SetTransformDomainMeshSize(BSpline::MeshSizeType::Filled(10));
  initializer->InitializeTransform();
  spline->SetIdentity();
  return spline;
}

double
MeanLandmarkError(const Transform & fitted, const Transform & initial)
{
  std::ifstream fixed(File("fixed_points.txt"));
  std::ifstream moving(File("moving_points.txt"));
  double        sum = 0;
  int           count = 0;
  for (Image::PointType a, b; fixed >> a && moving >> b; ++count)
  {
    sum += initial.TransformPoint(fitted.TransformPoint(a)).EuclideanDistanceTo(b);
  }
  return sum / count;
}

// "bspline" samples 1% and has a fixed rate. "bspline-scales" adds an estimator, which the dense "affine" has too.
double
RunV4(benchmark::State & state, Backend backend, const std::string & job)
{
  RegisterFormats();
  const auto fixed = itk::ReadImage<Image>(File("fixed.nii.gz"));
  const auto moving = itk::ReadImage<Image>(File("moving.nii.gz"));
  const auto initial = Affine::New();
  initial->SetCenter(CentreOf(*fixed));
  initial->SetTranslation(CentreOf(*moving) - CentreOf(*fixed));
  const Transform::Pointer transform = job == "affine" ? Transform::Pointer(Affine::New()) : MeshOver(fixed);
  const auto               metric = NewMetric<3>(MetricKind::Mattes, backend, 50);
  const auto               estimator = NewScalesEstimator(metric.object, backend);
  const V4Settings         settings{ 50, job == "affine" ? 1 : 0.01, 3000,
                             job == "bspline" ? nullptr : estimator.object.GetPointer(), initial };
  const double seconds = SecondsOf([&] { RegisterWithV4(fixed, moving, metric.object, transform, settings); });
  state.counters["error_mm"] = MeanLandmarkError(*transform, *initial);
  state.SetLabel(NameOf(metric.report().used));
  return seconds;
}
} // namespace

void
RegisterV4Benchmarks()
{
  for (const Backend backend : { Backend::OpenCL, Backend::CPU, Backend::ITK })
  {
    for (const std::string job : { "bspline", "bspline-scales", "affine" })
    {
      if (!Environment("CLREG_TEST_DATA").empty())
      {
        Add(std::string("v4/") + NameOf(backend) + "/" + job + "/lung", backend == Backend::ITK ? 1 : 5,
            [=](benchmark::State & state) { return RunV4(state, backend, job); });
      }
    }
  }
}
} // namespace clreg::testing
