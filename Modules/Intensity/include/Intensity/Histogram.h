#pragma once

#include "Intensity/BinTable.h"

// Images are scalar, with up to MostFilteredVoxels voxels. A mask has the same region, or no pixels.
namespace clreg
{
/** The program of Histogram.cl that serves these. */
Kernel
HistogramKernel(const Executor &    executor,
                const char *        name,
                const PixelBuffer & image,
                const PixelBuffer & mask,
                bool                holdsIndices = false);

/** `bins` unsigned counts, at least as many as the table has, which stay on the backend. */
Buffer
CountBins(const Executor &    executor,
          const PixelBuffer & image,
          const PixelBuffer & mask,
          const BinTable &    table,
          std::size_t         bins);

/** Adds `stride` times each pixel's bin to int32 `indices`, which are made if they have no pixels. A pixel that does
 * not count gets -1. */
void
AddBinIndices(const Executor &    executor,
              const PixelBuffer & image,
              const PixelBuffer & mask,
              const BinTable &    table,
              int                 stride,
              PixelBuffer &       indices);

/** The mean is in float on a device that has no doubles. */
Spread
SpreadOf(const Executor & executor, const PixelBuffer & image, const PixelBuffer & mask);

class PixelCensus : public Census
{
public:
  PixelCensus(const Executor & executor, std::vector<PixelBuffer> channels, PixelBuffer mask = {})
    : m_Executor(executor)
    , m_Channels(std::move(channels))
    , m_Mask(std::move(mask))
  {
  }

  Spread
  SpreadOf(std::size_t channel) const override
  {
    return clreg::SpreadOf(m_Executor, m_Channels.at(channel), m_Mask);
  }

  std::vector<std::uint32_t>
  Count(const std::vector<BinEdges> & axes) const override;

private:
  const Executor &         m_Executor;
  std::vector<PixelBuffer> m_Channels;
  PixelBuffer              m_Mask;
};
} // namespace clreg
