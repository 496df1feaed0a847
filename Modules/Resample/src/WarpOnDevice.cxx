#include "Compute/Volume.h"
#include "Resample/Warp.h"
#include "ResampleProgram.h"

namespace clreg
{
namespace
{
template <typename Real>
std::string
OptionsFor(const WarpJob<Real> & job)
{
  const ResampleSettings & settings = job.settings;
  const PixelType          output = job.output.type;
  const bool               copies = CopiesPixels(job.input.type, output, settings);
  // Copied doubles are only bits, so the device need not have them.
  const bool  asBits = copies && output == PixelType::Float64 && settings.interpolation == Interpolation::Nearest;
  std::string options = "-DREAL=" + OpenCLName(PixelTypeOf<Real>());
  options += " -DPIXEL=" + OpenCLName(asBits ? PixelType::UInt64 : job.input.type);
  options += " -DOUTPUT=" + OpenCLName(asBits ? PixelType::UInt64 : output);
  options += job.input.region.Count() > std::numeric_limits<int>::max() ? " -DOFFSET=long" : "";
  options += settings.extrapolates ? " -DEXTRAPOLATE" : "";
  if (copies)
  {
    return options + " -DCOPY";
  }
  options += " -DTO_OUTPUT=convert_" + OpenCLName(output);
  return options + (IsInteger(output) ? (settings.rounds ? "_sat_rte" : "_sat_rtz") : "");
}

template <typename Real>
void
LaunchWarp(const Executor &      executor,
           const WarpJob<Real> & job,
           const std::string &   interpolation,
           const Buffer &        polynomials = {})
{
  const CompiledChain<Real> & chain = job.chain;
  const Extent                start = ExtentOf(job.output.region.start);
  const Extent                size = ExtentOf(job.output.region.size);
  const std::string           options = OptionsFor(job) + " " + interpolation;
  const std::size_t           width = WindowWidth(job.settings);
  const std::size_t           reads = width * width * width + (chain.isAligned ? 4 : chain.ReadsPerPoint());
  const auto                  launch = [&](const char * name, int longestRun, const auto &... chainArguments)
  {
    const int run = executor.RunLength(size, longestRun);
    VisitPixelType(job.output.type,
                   [&](auto pixel)
                   {
                     executor.Launch({ ResampleProgram, name, options },
                                     OverItems(size.x, size.y, DivideUp(size.z, run)).EachReading(run * reads),
                                     job.input.pixels, BoxOf(job.input.region), job.output.pixels, start, size, run,
                                     job.settings.outside.template As<decltype(pixel)>(), chain.last, job.prefiltered,
                                     polynomials, VoteShapeOf<Real>(job.settings.label), chainArguments...);
                   });
  };
  if (chain.links.empty() && !chain.starts)
  {
    launch("ResampleAffine", 16);
  }
  else if (chain.isAligned)
  {
    const ChainLink<Real> &    link = chain.links.front();
    std::vector<Support<Real>> slices(size.z);
    for (int z = 0; z < size.z; ++z)
    {
      slices[z] = SupportOfVoxel(link, 2, start.z + z, link.size.z);
    }
    launch("ResampleAlignedSpline", 64, link, chain.controlPoints, executor.Upload(slices));
  }
  else
  {
    launch("ResampleChain", 1, chain.UploadLinks(executor), chain.LinkCount(), chain.controlPoints, chain.starts);
  }
}
} // namespace

template <typename Real>
void
WarpOnDevice(const Executor & executor, const WarpJob<Real> & job)
{
  const Interpolation interpolation = job.settings.interpolation;
  if (UsesTaps(interpolation))
  {
    const TapKernel kernel = TapKernelOf(job.settings, PixelTypeOf<Real>());
    LaunchWarp(executor, job,
               "-DTAPS=" + std::to_string(kernel.taps) + " -DDEGREE=" + std::to_string(kernel.degree) +
                 " -DEDGES=" + std::to_string(kernel.edges),
               executor.Upload(std::vector<Real>(kernel.polynomials.begin(), kernel.polynomials.end())));
  }
  else if (interpolation == Interpolation::Label)
  {
    LaunchWarp(executor, job, "-DLABEL");
  }
  else
  {
    LaunchWarp(executor, job, interpolation == Interpolation::Nearest ? "-DNEAREST" : "-DLINEAR");
  }
}

template void
WarpOnDevice(const Executor &, const WarpJob<float> &);
template void
WarpOnDevice(const Executor &, const WarpJob<double> &);
} // namespace clreg
