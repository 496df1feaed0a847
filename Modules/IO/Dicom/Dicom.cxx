#include "Compute/Parallel.h"
#include "Dicom/Frames.h"
#include "Dicom/SliceStack.h"
#include "Dicom/Volumes.h"
#include "IO/DicomSeries.h"
#include "IO/Reading.h"
#include "Images/PixelStore.h"
#include "Structures/StructureFormats.h"
#include "clregErrors.h"

#include <cmath>
#include <map>

namespace clreg
{
namespace
{
// The slices of every volume in order, as they are. Each file is decoded once, on one thread.
Image
Stacked(const ChosenFiles & chosen, const DicomVolumes & series, const SliceStack & stack)
{
  Image stacked = stack.Header();
  stacked.view.region.size = series.volumes[0][0].header.view.region.size;
  stacked.view.region.size[2] = static_cast<std::int64_t>(stack.order.size());
  stacked = WithRoom(stacked);
  const std::size_t sliceBytes = stacked.view.Bytes() / stack.order.size();
  std::vector<std::vector<std::pair<const DicomSlice *, char *>>> byFile(chosen.files.size());
  for (std::size_t n = 0; n < series.volumes.size() * stack.order.size(); ++n)
  {
    const DicomSlice & slice = series.volumes[n / stack.order.size()][stack.order[n % stack.order.size()]];
    byFile[slice.file - chosen.files.data()].emplace_back(&slice, HostData<char>(stacked.pixels) + n * sliceBytes);
  }
  const auto fill = [&](std::ptrdiff_t n)
  {
    const Image frames = byFile[n].empty() ? Image() : FramesOf(chosen.files[n]);
    for (const auto & [slice, place] : byFile[n])
    {
      slice->CutFrom(frames, stacked.view.type).Bytes().copy(place, sliceBytes);
    }
  };
  ParallelFor(DefaultThreads(), static_cast<std::ptrdiff_t>(byFile.size()), 1,
              OneByOne([&](std::ptrdiff_t n) { ReadingDicom(chosen, chosen.files[n], [&] { fill(n); }); }));
  return stacked;
}
} // namespace

Image
ReadDicom(const std::string & argument, bool needsPixels, const Image * grid)
{
  const ChosenFiles chosen(argument);
  const DicomFile & first = chosen.files[0];
  if (first.IsStructureSet() || IsSegmentation(first))
  {
    return ReadAsLabelMap(chosen, needsPixels, grid);
  }
  const DicomVolumes series(chosen);
  const SliceStack   stack(series);
  // A fractional segmentation, too, leaves out its empty frames.
  const double statedStep = first.data.Group(DCM_PixelMeasuresSequence, {}).Number(DCM_SpacingBetweenSlices, HUGE_VAL);
  if (first.data.Text(DCM_Modality) == "SEG" &&
      (!stack.isRegular || stack.Header().view.indexToWorld.Scales()[2] > 1.5 * std::abs(statedStep)))
  {
    throw InputError("is a segmentation with frames left out, which cannot be read; export it as a label map");
  }
  Image image = needsPixels ? stack.Regridded(Stacked(chosen, series, stack)) : stack.Header();
  image.AddWarning(series.warning);
  return image;
}
} // namespace clreg
