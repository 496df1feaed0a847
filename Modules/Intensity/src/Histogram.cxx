#include "Intensity/Histogram.h"

#include "Compute/Blocks.h"
#include "Compute/ImageJob.h"
#include "HistogramProgram.h"
#include "clregErrors.h"

#include <mutex>

namespace clreg
{
namespace
{
constexpr int         LocalCounts = 4096;                      // LOCAL_COUNTS in Histogram.cl
constexpr std::size_t MostCensusBins = 16 * MostHistogramBins; // A stock histogram has a few more cells than bins.
} // namespace

Kernel
HistogramKernel(
  const Executor & executor, const char * name, const PixelBuffer & image, const PixelBuffer & mask, bool holdsIndices)
{
  return { HistogramProgram, name,
           TypeOptions("PIXEL", image.type) + MaskOptions(mask) + (holdsIndices ? " -DINDICES" : "") +
             (executor.Info().hasDoubles ? " -DREAL=double" : "") };
}

Buffer
CountBins(const Executor &    executor,
          const PixelBuffer & image,
          const PixelBuffer & mask,
          const BinTable &    table,
          std::size_t         bins)
{
  Buffer     counts = executor.Zeros<Unsigned>(bins);
  const auto total = static_cast<int>(image.region.Count());
  if (executor.OnDevice())
  {
    const int  batches = DivideUp(total, static_cast<int>(16 / BytesOf(image.type)));
    const int  span = 256 * std::max(4, DivideUp(batches, 256 * 16 * executor.Info().computeUnits));
    const bool areFew = table.binning.bins <= LocalCounts || BytesOf(image.type) == 1;
    executor.Launch(HistogramKernel(executor, areFew ? "CountFewBins" : "CountManyBins", image, mask, !table.starts),
                    OverGroups(DivideUp(batches, span)), image.pixels, mask.pixels, total, span, table.binning,
                    table.starts, counts);
    return counts;
  }
  const int  slots = table.binning.bins + 1;        // The first takes what does not count.
  const int  copies = slots <= LocalCounts ? 4 : 1; // Equal neighbours need not wait for each other.
  std::mutex mutex;
  const auto countRange = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    std::vector<Unsigned> own(slots * copies);
    Block<int>            found;
    Block<int>            includes;
    for (std::ptrdiff_t first = begin; first < end; first += BlockLength)
    {
      const auto count = static_cast<int>(std::min<std::ptrdiff_t>(BlockLength, end - first));
      FindBins(image, first, count, table, Outliers::Skip, found.data());
      LoadMaskBlock(mask, first, count, includes.data());
      for (int n = 0; n < count; ++n)
      {
        own[(found[n] + 1) * copies + (n & (copies - 1))] += includes[n];
      }
    }
    const std::scoped_lock lock(mutex);
    for (int n = copies; n < slots * copies; ++n)
    {
      HostData<Unsigned>(counts)[n / copies - 1] += own[n];
    }
  };
  executor.ParallelFor(total, std::max(std::ptrdiff_t{ 1 } << 15, std::ptrdiff_t{ 4 } * slots), countRange);
  return counts;
}

void
AddBinIndices(const Executor &    executor,
              const PixelBuffer & image,
              const PixelBuffer & mask,
              const BinTable &    table,
              int                 stride,
              PixelBuffer &       indices)
{
  const auto total = static_cast<int>(image.region.Count());
  const bool isFirst = !indices.pixels;
  indices = isFirst ? AllocatePixels(executor, PixelType::Int32, image.region) : indices;
  if (executor.OnDevice())
  {
    executor.Launch(HistogramKernel(executor, "AddBinIndices", image, mask), OverItems(total), image.pixels,
                    mask.pixels, total, table.binning, table.starts, stride, isFirst ? 1 : 0, indices.pixels);
    return;
  }
  ForEachBlock(executor, total,
               [&](std::ptrdiff_t first, int count)
               {
                 Block<int> bins;
                 Block<int> includes;
                 FindBins(image, first, count, table, Outliers::Skip, bins.data());
                 LoadMaskBlock(mask, first, count, includes.data());
                 int * own = HostData<int>(indices.pixels) + first;
                 for (int n = 0; n < count; ++n)
                 {
                   const int index = isFirst ? 0 : own[n];
                   own[n] = index >= 0 && bins[n] >= 0 && includes[n] != 0 ? index + stride * bins[n] : -1;
                 }
               });
}

std::vector<std::uint32_t>
PixelCensus::Count(const std::vector<BinEdges> & axes) const
{
  const auto tableOf = [&](std::size_t axis) { return TableOf(m_Executor, axes.at(axis), m_Channels[axis].type); };
  if (m_Channels.size() == 1)
  {
    const std::size_t bins = axes.at(0).starts.size();
    return m_Executor.Download<Unsigned>(CountBins(m_Executor, m_Channels[0], m_Mask, tableOf(0), bins), bins);
  }
  PixelBuffer indices;
  std::size_t bins = 1;
  for (std::size_t axis = 0; axis < m_Channels.size(); ++axis)
  {
    AddBinIndices(m_Executor, m_Channels[axis], m_Mask, tableOf(axis), static_cast<int>(bins), indices);
    bins *= axes[axis].starts.size();
    if (bins > MostCensusBins)
    {
      throw InputError("the joint histogram has too many bins");
    }
  }
  return m_Executor.Download<Unsigned>(CountBins(m_Executor, indices, {}, TableOfIndices(static_cast<int>(bins)), bins),
                                       bins);
}

BackendReport
TakeCensus(const Execution &                           execution,
           const std::vector<ImageView> &              images,
           const Mask &                                mask,
           const Region &                              region,
           const std::function<void(const Census &)> & use)
{
  Workload workload = WorkloadOver(images.front(), 2e-9 * static_cast<double>(images.size()), mask);
  for (auto image = images.begin() + 1; image != images.end(); ++image)
  {
    workload.transferBytes += TransferBytesOf(*image);
    workload.needsDoubles |= image->type == PixelType::Float64;
  }
  const auto job = [&](const Executor & executor)
  {
    std::vector<PixelBuffer> channels;
    for (const ImageView & image : images)
    {
      const PixelBuffer pixels = Fetch(executor, image);
      for (int component = 0; component < image.components; ++component)
      {
        channels.push_back(ComponentOf(executor, pixels, component, image.type, region));
      }
    }
    use(PixelCensus(executor, channels, FetchMask(executor, mask, region)));
  };
  return RunOnBackend(execution, workload, job);
}
} // namespace clreg
