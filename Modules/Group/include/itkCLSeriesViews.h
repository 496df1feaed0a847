// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLSeriesViews_h
#define itkCLSeriesViews_h

#include "clregSeries.h"
#include "itkCLImageViews.h"

namespace clreg
{
/** One volume or frame of an itk::Image whose last axis is time. */
template <typename TView, typename TImage>
TView
VolumeOfSeries(TImage & series, std::size_t volume)
{
  constexpr unsigned int dimension = TImage::ImageDimension - 1;
  TView                  view{ nullptr, PixelTypeOf<typename TImage::PixelType>(), {}, {} };
  const auto first = series.template TransformIndexToPhysicalPoint<double>(series.GetBufferedRegion().GetIndex());
  for (unsigned int row = 0; row < 3; ++row)
  {
    view.region.size[row] = row < dimension ? series.GetBufferedRegion().GetSize(row) : 1;
    for (unsigned int column = 0; column < 3; ++column)
    {
      view.indexToWorld.rows[row][column] = series.GetDirection()(row, column) * series.GetSpacing()[column];
    }
    view.indexToWorld.rows[row][3] = first[row];
  }
  view.indexToWorld = dimension == 2 ? FrameGridOf(view.indexToWorld) : view.indexToWorld;
  view.pixels = series.GetBufferPointer() + volume * view.region.Count();
  return view;
}
} // namespace clreg

#endif
