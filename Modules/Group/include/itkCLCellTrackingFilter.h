// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLCellTrackingFilter_h
#define itkCLCellTrackingFilter_h

#include "clregTracking.h"
#include "itkCLCellDetectionFilter.h"
#include "itkCLSeriesViews.h"

namespace itk
{
struct CLTrackData : CLCellData
{
  int frame = 0;
  int id = 0;     ///< Of its track, from 1. A track skips the frames in which its cell was not seen.
  int parent = 0; ///< The track that ended by dividing into this one and another, or 0.

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): templates choose by the type.
  std::vector<double>
  Fields() const
  {
    return { radius, score, 1.0 * frame, 1.0 * id, 1.0 * parent };
  }
};

/** \class CLCellTrackingFilter
 * \brief Follows round cells through a scalar image whose last axis is time: 2-D frames, or 3-D ones.
 *
 * It finds the cells as CLCellDetectionFilter does, takes away the stage's drift, and links them over gaps and through
 * divisions. The output has a point for each cell in each frame, in that frame's own coordinates, with a CLTrackData.
 * They are sorted by frame, and then by track. A sign of doubt gives a warning.
 *
 * \ingroup ImageFeatureExtraction
 * \ingroup CLRegistration
 */
template <typename TSeries>
class ITK_TEMPLATE_EXPORT CLCellTrackingFilter
  : public CLCellSource<TSeries, CLTrackData, TSeries::ImageDimension - 1, CLBackendSelector<ProcessObject>>
{
public:
  static_assert(TSeries::ImageDimension == 3 || TSeries::ImageDimension == 4, "The frames must be 2-D or 3-D.");

  itkCLClassMacro(CLCellTrackingFilter);
  using Superclass = CLCellSource<TSeries, CLTrackData, TSeries::ImageDimension - 1, CLBackendSelector<ProcessObject>>;

  /** Of the last update, with the drift, the radii and the verdict. */
  const clreg::Tracks &
  GetTracks() const
  {
    return m_Tracks;
  }

protected:
  CLCellTrackingFilter() = default;
  ~CLCellTrackingFilter() override = default;

  void
  GenerateData() override
  {
    const TSeries &               series = *this->GetInput();
    std::vector<clreg::ImageView> frames(series.GetBufferedRegion().GetSize(TSeries::ImageDimension - 1));
    for (std::size_t n = 0; n < frames.size(); ++n)
    {
      frames[n] = clreg::VolumeOfSeries<clreg::ImageView>(series, n);
    }
    this->RunOperation(
      [&](const clreg::Execution & execution)
      { return (m_Tracks = clreg::TrackCells(execution, frames, this->DetectionSettings())).backend; });
    this->ClearOutput();
    for (const auto & [cell, frame, id, parent] : m_Tracks.cells)
    {
      this->AddPoint(cell.centre, { { cell.radius, cell.score }, frame, id, parent });
    }
    for (const std::string & reason : m_Tracks.reasons)
    {
      itkWarningMacro(<< reason);
    }
  }

private:
  clreg::Tracks m_Tracks;
};
} // namespace itk

#endif
