// From host images to host results, with a new filter, inputs and output each time. Counters give each level's
// milliseconds. A cold run is cold only if it is the first in its process.
#include "Benchmarks.h"
#include "Compute/Text.h"
#include "IO/ImageFile.h"
#include "Oracles.h"
#include "clregMapPoints.h"
#include "itkCLImageRegistrationFilter.h"

namespace clreg::testing
{
namespace
{
// "lung" or "brain" from CLREG_TEST_DATA, "lung-x10" for ten times its voxels, or a side for a phantom.
clreg::Image
Load(const std::string & pair, bool isFixed)
{
  clreg::Image source;
  Chain        chain;
  clreg::Image grid;
  if (std::isdigit(pair.front()) != 0)
  {
    const int side = std::stoi(pair);
    grid.view.region.size = { side, side, side };
    grid.view.indexToWorld = AffineMap::Scaling({ 64.0 / side, 64.0 / side, 64.0 / side });
    source.view.region.size = { 64, 64, 64 };
    source = source.Blank(PixelType::Float32);
    for (int n = 0; n < 64 * 64 * 64; ++n)
    {
      HostData(source.pixels)[n] =
        static_cast<float>(1000 * Phantom({ (n & 63) - 32.0, (n >> 6 & 63) - 32.0, (n >> 12) - 32.0 }, 28));
    }
    chain = isFixed ? WarpOf("bspline", 64) : WarpOf("affine", 64);
  }
  else
  {
    grid = source = ReadImage(Environment("CLREG_TEST_DATA") + "/" + pair.substr(0, pair.find('-')) +
                                (isFixed ? "/fixed.nii.gz" : "/moving.nii.gz"),
                              Channels::ToLuminance);
    const double zoom = pair.find("-x10") != std::string::npos ? std::cbrt(10.0) : 1;
    for (std::int64_t & size : grid.view.region.size)
    {
      size = std::llround(static_cast<double>(size) * zoom);
    }
    grid.view.indexToWorld = grid.view.indexToWorld * AffineMap::Scaling({ 1 / zoom, 1 / zoom, 1 / zoom });
  }
  clreg::Image image = grid.Blank(PixelType::Int16);
  Resample({ Backend::CPU, Threads(), {}, "benchmark" }, source.View(), chain, image.view, {});
  return image;
}

using Shorts = itk::Image<short, 3>;

Shorts::Pointer
CopyOf(const clreg::Image & image)
{
  const Vector          spacing = image.view.indexToWorld.Scales();
  Shorts::SizeType      size;
  Shorts::DirectionType direction;
  for (unsigned int entry = 0; entry < 9; ++entry)
  {
    size[entry % 3] = image.view.region.size[entry % 3];
    direction(entry / 3, entry % 3) = image.view.indexToWorld.rows[entry / 3][entry % 3] / spacing[entry % 3];
  }
  auto copy = Shorts::New();
  copy->SetRegions(size);
  copy->SetSpacing(spacing.data());
  copy->SetOrigin(image.view.indexToWorld({}).data());
  copy->SetDirection(direction);
  copy->Allocate();
  std::memcpy(copy->GetBufferPointer(), image.view.pixels, image.view.Bytes());
  return copy;
}

// Within the phantom, which is 64 wide.
double
MeanErrorOf(Chain found)
{
  constexpr Extent    lattice{ 16, 16, 16 };
  std::vector<Vector> points(CountOf(lattice));
  for (std::ptrdiff_t n = 0; n < CountOf(lattice); ++n)
  {
    points[n] = AffineMap::Translation({ 17, 17, 17 })(AffineMap::Scaling({ 2, 2, 2 })(IndexAt(lattice, n)));
  }
  std::vector<Vector> expected = points;
  const Execution     onHost{ Backend::CPU, 1, {}, {} };
  found.push_back(WarpOf("affine", 64).front());
  MapPoints(onHost, found, points);
  MapPoints(onHost, WarpOf("bspline", 64), expected);
  double sum = 0;
  for (std::size_t n = 0; n < points.size(); ++n)
  {
    sum += Distance(points[n], expected[n]);
  }
  return sum / static_cast<double>(points.size());
}

double
RunRegistration(benchmark::State & state, Backend backend, const std::string & pair)
{
  static std::tuple<std::string, clreg::Image, clreg::Image> loaded;
  if (std::get<0>(loaded) != pair)
  {
    loaded = { pair, Load(pair, true), Load(pair, false) };
  }
  const auto filter = itk::CLImageRegistrationFilter<Shorts, Shorts>::New();
  filter->SetBackend(backend);
  filter->SetFixedImage(CopyOf(std::get<1>(loaded)));
  filter->SetMovingImage(CopyOf(std::get<2>(loaded)));
  const double seconds = SecondsOf([&] { filter->Update(); });
  for (const StageTime & stage : filter->GetReport().stages)
  {
    state.counters[stage.name] = 1000 * stage.seconds;
  }
  if (std::isdigit(pair.front()) != 0)
  {
    state.counters["error"] = MeanErrorOf(Flatten(*filter->GetTransform()).chain);
  }
  state.counters["fixed_voxels"] = static_cast<double>(std::get<1>(loaded).view.region.Count());
  state.SetLabel(NameOf(filter->GetBackendUsed()));
  return seconds;
}

// Of the three hippocampi in turn, which differ in size, or of one pair. It returns the seconds for each.
double
RunBatchOf(benchmark::State & state, Backend backend, const std::string & kind, std::size_t count)
{
  std::vector<clreg::Image> images;
  for (const std::string & pair :
       kind == "lung" ? std::vector{ kind }
                      : std::vector<std::string>{ "suite/hippocampus-1", "suite/hippocampus-3", "suite/hippocampus-5" })
  {
    for (const char * side : { "/fixed.nii.gz", "/moving.nii.gz" })
    {
      images.push_back(ReadImage(Environment("CLREG_TEST_DATA") + "/" + pair + side, Channels::ToLuminance));
    }
  }
  std::vector<clreg::Image>     warped;
  std::vector<RegistrationTask> tasks;
  for (std::size_t n = 0; n < count; ++n)
  {
    const clreg::Image * pair = &images[2 * n % images.size()];
    warped.push_back(pair[0].Blank(pair[1].view.type));
    tasks.push_back(
      { { pair[0].View(), {}, "fixed", {} }, { pair[1].View(), {}, "moving", {} }, {}, warped.back().view });
  }
  std::vector<RegistrationOutcome> outcomes;
  const double seconds = SecondsOf([&] { outcomes = RegisterBatch({ backend, Threads(), {}, "benchmark" }, tasks); });
  state.SetLabel(NameOf(outcomes.back().result.report.backend.used));
  return seconds / static_cast<double>(count);
}
} // namespace

void
RegisterRegistrationBenchmarks()
{
  std::vector<std::string> pairs{ "32", "64", "128", "256", "512", "1024" };
  if (!Environment("CLREG_TEST_DATA").empty())
  {
    pairs.insert(pairs.begin(), { "lung", "brain", "lung-x10" });
    for (const Backend backend : { Backend::OpenCL, Backend::CPU })
    {
      for (const auto & batch :
           std::map<std::string, std::size_t>{ { "hippocampus", 1 }, { "hippocampus-x300", 300 }, { "lung-x8", 8 } })
      {
        Add(std::string("batch/") + NameOf(backend) + "/bspline/" + batch.first, 3,
            [=](benchmark::State & state)
            { return RunBatchOf(state, backend, batch.first.substr(0, batch.first.find('-')), batch.second); });
      }
    }
  }
  for (const Backend backend : { Backend::OpenCL, Backend::Auto, Backend::CPU })
  {
    for (const std::string & pair : pairs)
    {
      if (pair == "1024" && backend != Backend::OpenCL)
      {
        continue; // The CPU backend would need over 60 GB.
      }
      const std::string name = std::string("/") + NameOf(backend) + "/bspline/" + pair;
      const auto        run = [=](benchmark::State & state) { return RunRegistration(state, backend, pair); };
      Add("register-cold" + name, 1, run);
      Add("register" + name, backend == Backend::CPU ? 3 : 7, run);
    }
  }
}
} // namespace clreg::testing
