// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregHistogram_h
#define clregHistogram_h

#include "clregBackend.h"
#include "clregMask.h"

#include <functional>
#include <vector>

namespace clreg
{
/** Of a whole histogram, joint or not. */
inline constexpr std::size_t MostHistogramBins = std::size_t{ 1 } << 24U;

struct Spread
{
  double      low = 0;
  double      high = 0;
  double      mean = 0;
  std::size_t count = 0;
};

/** A value belongs to the last bin that starts at or below it, unless it is above `top`. */
struct BinEdges
{
  std::vector<double> starts;
  double              top = 0;

  /** Throws an InputError unless the range is finite and in order, and the number of bins within the limit. */
  static BinEdges
  Even(double low, double high, std::size_t bins);
};

/** Measures pixels that are on a backend. Only finite ones count, and only those inside the mask. */
class Census
{
public:
  virtual ~Census() = default;

  virtual Spread
  SpreadOf(std::size_t channel) const = 0;

  /** With an axis for each channel, the first fastest. */
  virtual std::vector<std::uint32_t>
  Count(const std::vector<BinEdges> & axes) const = 0;
};

/** The channels are the images' components, over a region that all hold. `use` runs again if the device fails. */
BackendReport
TakeCensus(const Execution &                           execution,
           const std::vector<ImageView> &              images,
           const Mask &                                mask,
           const Region &                              region,
           const std::function<void(const Census &)> & use);
} // namespace clreg

#endif
