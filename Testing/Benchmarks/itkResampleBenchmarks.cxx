// From itk::Image to itk::Image, with a new filter, input and output each time.
#include "Benchmarks.h"
#include "itkCLResampleImageFilter.h"
#include "itkCLTransformMeshFilter.h"
#include "itkMesh.h"

namespace clreg::testing
{
namespace
{
using Image = itk::Image<float, 3>;

double
RunResample(benchmark::State & state, Backend backend, const std::string & job, int side)
{
  const auto image = Image::New();
  image->SetRegions(Image::SizeType::Filled(side));
  image->Allocate();
  FillWithNoise(image->GetBufferPointer(), image->GetBufferedRegion().GetNumberOfPixels());
  const auto composite = itk::CompositeTransform<double, 3>::New();
  AssignChain(WarpOf(job, side), *composite, 1);

  const auto update = [&](const auto & filter)
  {
    filter->SetInput(image);
    filter->SetTransform(composite->GetNthTransform(0));
    filter->SetOutputParametersFromImage(image);
    return SecondsOf([&] { filter->Update(); });
  };
  if (backend == Backend::ITK)
  {
    return update(itk::ResampleImageFilter<Image, Image>::New());
  }
  const auto filter = itk::CLResampleImageFilter<Image, Image>::New();
  filter->SetBackend(backend);
  const double seconds = update(filter);
  state.SetLabel(NameOf(filter->GetBackendUsed()));
  return seconds;
}

// A million points in no order. The label has the largest distance from stock ITK's.
double
RunMesh(benchmark::State & state, Backend backend)
{
  using Mesh = itk::Mesh<float, 3>;
  using Transform = itk::Transform<double, 3, 3>;
  constexpr int      side = 256;
  std::vector<float> places(3'000'000);
  FillWithNoise(places.data(), places.size());
  const float highest = *std::max_element(places.begin(), places.end());
  const auto  mesh = Mesh::New();
  for (std::size_t n = 0; n < places.size() / 3; ++n)
  {
    mesh->SetPoint(n, Mesh::PointType(0.0F) + Mesh::PointType::VectorType(&places[3 * n]) * (side / highest));
  }
  const auto composite = itk::CompositeTransform<double, 3>::New();
  AssignChain(WarpOf("bspline", side), *composite, 1);
  const auto update = [&](const auto & filter)
  {
    filter->SetInput(mesh);
    filter->SetTransform(composite->GetNthTransformModifiablePointer(0));
    return SecondsOf([&] { filter->Update(); });
  };
  if (backend == Backend::ITK)
  {
    return update(itk::TransformMeshFilter<Mesh, Mesh, Transform>::New());
  }
  const auto filter = itk::CLTransformMeshFilter<Mesh, Mesh, Transform>::New();
  filter->SetBackend(backend);
  const double seconds = update(filter);
  double       farthest = 0;
  for (std::size_t n = 0; n < mesh->GetNumberOfPoints(); n += 7)
  {
    farthest = std::max<double>(
      farthest, composite->TransformPoint(mesh->GetPoint(n)).EuclideanDistanceTo(filter->GetOutput()->GetPoint(n)));
  }
  state.SetLabel(NameOf(filter->GetBackendUsed()) + (", within " + std::to_string(farthest)));
  return seconds;
}
} // namespace

void
RegisterResampleBenchmarks()
{
  for (const Backend backend : { Backend::OpenCL, Backend::Auto, Backend::CPU, Backend::ITK })
  {
    Add(std::string("mesh/") + NameOf(backend) + "/bspline/1000000", 5,
        [=](benchmark::State & state) { return RunMesh(state, backend); });
    for (const int side : Sides)
    {
      for (const std::string job : { "affine", "bspline" })
      {
        const std::string name = std::string("/") + NameOf(backend) + "/" + job + "/" + std::to_string(side);
        const auto        run = [=](benchmark::State & state) { return RunResample(state, backend, job, side); };
        Add("resample" + name, backend == Backend::ITK ? 3 : 9, run);
        if (backend != Backend::ITK)
        {
          Add("resample-cold" + name, 1, run);
        }
      }
    }
  }
}
} // namespace clreg::testing
