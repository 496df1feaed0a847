// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLMatchPlan_h
#define itkCLMatchPlan_h

#include "clregMatching.h"
#include "clregPixelValue.h"
#include "itkCLStockBins.h"

// Stock ITK's histogram matching: straight lines between evenly spaced quantiles of the two images.
namespace clreg
{
/** Counts the pixels from the threshold up, which is returned. The end bins reach to the image's lowest and highest. */
template <typename TPixel, typename TMeasurement>
double
FillForMatching(itk::Statistics::Histogram<TMeasurement> & histogram,
                const Census &                             census,
                std::size_t                                levels,
                bool                                       startsAtMean)
{
  using Histogram = itk::Statistics::Histogram<TMeasurement>;
  const Spread spread = census.SpreadOf(0);
  if (spread.count == 0)
  {
    throw InputError("an image has no finite pixels");
  }
  const auto threshold = static_cast<double>(
    Saturate<TPixel>(static_cast<double>(Saturate<TMeasurement>(startsAtMean ? spread.mean : spread.low))));
  typename Histogram::SizeType              size(1);
  typename Histogram::MeasurementVectorType low(1);
  typename Histogram::MeasurementVectorType high(1);
  size[0] = levels;
  low[0] = Saturate<TMeasurement>(threshold);
  high[0] = Saturate<TMeasurement>(spread.high);
  InitializeStockBins(histogram, size, low, high);
  histogram.SetBinMin(0, 0, Saturate<TMeasurement>(spread.low));
  histogram.SetBinMax(0, levels - 1, high[0]);
  const std::vector<BinEdges> cells{ CellsOf(histogram, 0, threshold, spread.high) };
  AddCells(histogram, cells, census.Count(cells));
  return threshold;
}

/** The image's lowest value, its threshold, `points` quantiles, and its highest value. */
template <typename THistogram>
std::vector<double>
MatchKnotsOf(const THistogram & histogram, double threshold, std::size_t points)
{
  if (points > MostMatchPoints)
  {
    throw InputError("there are more than " + std::to_string(MostMatchPoints) + " match points");
  }
  std::vector<double> knots{ static_cast<double>(histogram.GetBinMin(0, 0)), threshold };
  for (std::size_t point = 1; point <= points; ++point)
  {
    knots.push_back(histogram.Quantile(0, static_cast<double>(point) * (1 / (static_cast<double>(points) + 1))));
  }
  knots.push_back(static_cast<double>(histogram.GetDimensionMaxs(0).back()));
  return knots;
}
} // namespace clreg

#endif
