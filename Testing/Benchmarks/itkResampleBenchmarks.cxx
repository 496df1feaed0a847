// From itk::Image to itk::Image, with a new filter, input and output each time.
#include "Benchmarks.h"
#include "itkCLResampleImageFilter.h"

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
} // namespace

void
RegisterResampleBenchmarks()
{
  for (const Backend backend : { Backend::OpenCL, Backend::Auto, Backend::CPU, Backend::ITK })
  {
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
