#pragma once

#include "clregEvaluation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clreg
{
/** The figures are NaN if there is none. */
template <typename TValue>
Distances
SummaryOfDistances(std::vector<TValue> values)
{
  if (values.empty())
  {
    return { 0, NAN, NAN, NAN, NAN };
  }
  const auto count = static_cast<double>(values.size());
  const auto percentile = [&](double share)
  {
    const double rank = share * (count - 1);
    const auto   below = values.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(values.begin(), below, values.end());
    const double above = below + 1 != values.end() ? *std::min_element(below + 1, values.end()) : *below;
    return *below + (rank - std::floor(rank)) * (above - *below);
  };
  return { values.size(), std::accumulate(values.begin(), values.end(), 0.0) / count, percentile(0.5), percentile(0.95),
           *std::max_element(values.begin(), values.end()) };
}
} // namespace clreg
