#include "Dicom/TimePoints.h"

#include "Dicom/SliceStack.h"

#include <algorithm>
#include <cmath>

namespace clreg
{
namespace
{
// By the first clock that advances. Without one, the repetition time stays the step.
void
MeasureSteps(TimePoints & times)
{
  for (const int clock : { 0, 1 })
  {
    const auto at = [&](std::size_t n)
    { return times.volumes[n][0].seconds[clock] - times.volumes[0][0].seconds[clock]; };
    const double step = at(times.volumes.size() - 1) / static_cast<double>(times.volumes.size() - 1);
    if (step > 0)
    {
      times.step = step;
      for (std::size_t n = 0; n < times.volumes.size(); ++n)
      {
        if (std::abs(at(n) - step * static_cast<double>(n)) > step / 2)
        {
          times.warning = "its volumes are not evenly spaced in time, and only their mean step is kept";
        }
      }
      return;
    }
  }
}
} // namespace

TimePoints
TimePointsOf(const std::vector<DicomSlice> & slices)
{
  std::map<Vector, std::vector<DicomSlice>> byPosition;
  for (const DicomSlice & slice : slices)
  {
    if (!slice.isPlaced || slice.contrast != slices[0].contrast)
    {
      return { { slices } };
    }
    const Vector at = slice.header.view.indexToWorld({});
    const auto   same = std::find_if(
        byPosition.begin(), byPosition.end(),
        [&](const auto & one)
        { return std::hypot(one.first[0] - at[0], one.first[1] - at[1], one.first[2] - at[2]) < CoincidentWithin; });
    byPosition[same != byPosition.end() ? same->first : at].push_back(slice);
  }
  TimePoints times{ std::vector<std::vector<DicomSlice>>(byPosition.begin()->second.size()) };
  for (auto & [position, repeats] : byPosition)
  {
    std::sort(repeats.begin(), repeats.end(), [](const auto & a, const auto & b) { return a.rank < b.rank; });
    const auto isTie = [](const auto & a, const auto & b) { return a.rank == b.rank; };
    if (repeats.size() != times.volumes.size() ||
        std::adjacent_find(repeats.begin(), repeats.end(), isTie) != repeats.end())
    {
      return { { slices } };
    }
    for (std::size_t n = 0; n < repeats.size(); ++n)
    {
      times.volumes[n].push_back(repeats[n]);
    }
  }
  times.step = slices[0].repetitionTime > 0 ? slices[0].repetitionTime / 1000 : 1;
  MeasureSteps(times);
  return times;
}
} // namespace clreg
