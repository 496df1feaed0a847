#include "ResampleProgram.h"
#include "Volume.h"
#include "Warp.h"

#include <algorithm>

namespace clreg
{
namespace
{
std::string
OpenCLName(PixelType type)
{
  constexpr std::array names{ "uchar", "char", "ushort", "short", "uint", "int", "ulong", "long", "float", "double" };
  return names.at(static_cast<std::size_t>(type));
}

std::string
OptionsFor(PixelType real, const PixelBuffer & input, PixelType output, const ResampleSettings & settings)
{
  const bool copies = CopiesPixels(input.type, output, settings);
  // Copied doubles are only bits, so the device need not have them.
  const bool  asBits = copies && output == PixelType::Float64;
  std::string options = "-DREAL=" + OpenCLName(real);
  options += " -DPIXEL=" + OpenCLName(asBits ? PixelType::UInt64 : input.type);
  options += " -DOUTPUT=" + OpenCLName(asBits ? PixelType::UInt64 : output);
  options += input.region.Count() > std::numeric_limits<int>::max() ? " -DOFFSET=long" : "";
  if (copies)
  {
    return options + " -DCOPY";
  }
  options += " -DTO_OUTPUT=convert_" + OpenCLName(output);
  options += IsInteger(output) ? (settings.rounds ? "_sat_rte" : "_sat_rtz") : "";
  return options + (settings.interpolation == Interpolation::Nearest ? " -DNEAREST" : "");
}
} // namespace

template <typename Real>
void
WarpOnDevice(const Executor &            executor,
             const PixelBuffer &         input,
             const CompiledChain<Real> & chain,
             const PixelBuffer &         output,
             const ResampleSettings &    settings)
{
  const Extent      size = ExtentOf(output.region.size);
  const std::string options = OptionsFor(PixelTypeOf<Real>(), input, output.type, settings);
  const auto        launch = [&](const char * name, int longestRun, const auto &... chainArguments)
  {
    const int run = executor.RunLength(size, longestRun);
    VisitPixelType(output.type,
                   [&](auto pixel)
                   {
                     executor.Launch({ ResampleProgram, name, options },
                                     OverItems(size.x, size.y, DivideUp(size.z, run)), input.pixels,
                                     BoxOf(input.region), output.pixels, ExtentOf(output.region.start), size, run,
                                     settings.outside.As<decltype(pixel)>(), chain.last, chainArguments...);
                   });
  };
  if (chain.stages.empty())
  {
    launch("ResampleAffine", 16);
  }
  else if (chain.isAligned)
  {
    const ChainStage<Real> &       stage = chain.stages.front();
    std::vector<KnotSupport<Real>> slices(size.z);
    for (int z = 0; z < size.z; ++z)
    {
      slices[z] = SupportOfVoxel(stage, 2, static_cast<int>(output.region.start[2]) + z, stage.size.z);
    }
    launch("ResampleAlignedSpline", 64, stage, chain.knots, executor.Upload(slices));
  }
  else
  {
    launch("ResampleChain", 1, chain.UploadStages(executor), chain.StageCount(), chain.knots);
  }
}

template void
WarpOnDevice(
  const Executor &, const PixelBuffer &, const CompiledChain<float> &, const PixelBuffer &, const ResampleSettings &);
template void
WarpOnDevice(
  const Executor &, const PixelBuffer &, const CompiledChain<double> &, const PixelBuffer &, const ResampleSettings &);
} // namespace clreg
