#include "Compute/Text.h"
#include "Dicom/NewObject.h"
#include "IO/Contours.h"
#include "IO/DicomSeries.h"
#include "IO/Reading.h"
#include "Images/PixelStore.h"
#include "Structures/Combinations.h"
#include "Structures/Runs.h"
#include "Structures/StructureFormats.h"

#include <dcmtk/dcmdata/dcuid.h>

namespace clreg
{
namespace
{
// The other regions' planes show where slices were, so those are noted first.
void
KeepChosenRoi(const std::string & choice, StructureFile & file)
{
  const auto isChosen = [&, wanted = Lowercase(choice)](const Roi & roi)
  {
    const std::string number = Structure{ roi.label }.Title();
    return wanted == Lowercase(roi.name) || wanted == number || (file.hasVoxels && wanted == "segment" + number);
  };
  std::vector<Roi>         chosen;
  std::vector<std::string> offered;
  for (const Roi & roi : file.rois)
  {
    offered.push_back('@' + roi.Title());
    chosen.insert(chosen.end(), isChosen(roi) ? 1 : 0, roi);
    std::transform(roi.contours.begin(), roi.contours.end(), std::back_inserter(file.otherPlanes),
                   [](const Contour & contour) { return contour[0]; });
  }
  file.rois = !chosen.empty() ? chosen : throw InputError("has no such region; choose one of " + Joined(offered, ", "));
}

StructureFile
ReadDicomStructures(const ChosenFiles & chosen, const Image * image)
{
  const DicomFile & first = chosen.files[0];
  if (chosen.files.size() > 1)
  {
    throw InputError("holds several structure sets or segmentations; name one file");
  }
  StructureFile file = first.IsStructureSet() ? ReadStructureSet(first, image) : ReadSegmentation(first, image);
  chosen.part.empty() ? void() : KeepChosenRoi(chosen.part, file);
  return file;
}

Structures
VoxelsOfRois(const StructureFile & file, const Image * grid)
{
  Structures structures{
    file.name, file.grid.view.region.size, file.grid.view.indexToWorld, { file.rois.begin(), file.rois.end() }
  };
  if (!file.hasVoxels)
  {
    const ContourStacks stacks(file, grid);
    const OutputView    view = stacks.isOnGrid ? grid->view : GridAround(stacks).view;
    structures.size = view.region.size;
    structures.indexToWorld = view.indexToWorld;
    for (std::size_t n = 0; n < file.rois.size(); ++n)
    {
      structures.all[n].runs =
        VoxelsOf(stacks.ofRois[n], (stacks.toAxes * view.indexToWorld).Inverse(), structures.size);
    }
  }
  return structures;
}

Image
HeaderOfLabels(const StructureFile & file, const Index & size, const AffineMap & indexToWorld)
{
  Image header = file.grid;
  header.view = { nullptr, PixelType::UInt16, { {}, size }, indexToWorld };
  header.meaning = { Meaning::Labels };
  return header;
}
} // namespace

std::shared_ptr<DcmItem>
CopyOfItem(const DataSet & item)
{
  auto copy = std::make_shared<DcmItem>(*item.item);
  RemovePrivateElements(*copy);
  return copy;
}

Code
CodeIn(const DataSet & item)
{
  return { item.Text(DCM_CodingSchemeDesignator), item.Text(DCM_CodeValue) + item.Text(DCM_LongCodeValue),
           item.Text(DCM_CodeMeaning) };
}

bool
NamesStructures(const std::string & argument)
{
  const FileBeingRead reading(argument);
  const auto          isOne = [&]
  {
    const ChosenFiles chosen(argument);
    return chosen.files[0].IsStructureSet() || IsSegmentation(chosen.files[0]);
  };
  return NamesDicom(argument) ? Naming(argument, isOne) : IsSlicerSegmentation(argument);
}

StructureFile
ReadStructureFile(const std::string & argument, const Image * image)
{
  const FileBeingRead reading(argument);
  const auto          read = [&] {
    return NamesDicom(argument) ? ReadDicomStructures(ChosenFiles(argument), image) : ReadSlicerSegmentation(argument);
  };
  StructureFile file = Naming(argument, read);
  file.name = argument;
  return file;
}

Structures
Drawn(const StructureFile & file, const Image * grid)
{
  return Naming(file.name, [&] { return VoxelsOfRois(file, grid); });
}

Image
LabelMapOf(const Structures & structures, const StructureFile & file)
{
  Image labels = WithRoom(HeaderOfLabels(file, structures.size, structures.indexToWorld));
  std::fill_n(HostData<std::uint16_t>(labels.pixels), labels.ValueCount(), 0);
  for (const Structure & one : structures.all)
  {
    FillRuns(one.runs, static_cast<std::uint16_t>(one.label), HostData<std::uint16_t>(labels.pixels));
  }
  return labels;
}

std::optional<std::array<std::size_t, 2>>
OverlapIn(const Structures & structures)
{
  const auto members = Combinations(structures).members;
  const auto shared = std::find_if(members.begin(), members.end(), [](const auto & some) { return some.size() > 1; });
  return shared != members.end() ? std::optional(std::array{ (*shared)[0], (*shared)[1] }) : std::nullopt;
}

Image
ReadAsLabelMap(const ChosenFiles & chosen, bool needsPixels, const Image * grid)
{
  const StructureFile file = ReadDicomStructures(chosen, grid);
  if (!needsPixels)
  {
    const OutputView view = file.hasVoxels ? file.grid.view : GridAround(ContourStacks(file, nullptr)).view;
    return HeaderOfLabels(file, view.region.size, view.indexToWorld);
  }
  if (!file.hasVoxels &&
      std::all_of(file.rois.begin(), file.rois.end(), [](const Roi & roi) { return roi.contours.empty(); }))
  {
    throw InputError("has no closed contour");
  }
  Structures structures = VoxelsOfRois(file, grid);
  if (auto pair = OverlapIn(structures))
  {
    const auto sizeOf = [&](std::size_t place) { return VoxelsIn(structures.all[place].runs); };
    std::sort(pair->begin(), pair->end(), [&](std::size_t a, std::size_t b) { return sizeOf(a) > sizeOf(b); });
    const std::string one = structures.all[pair->front()].Title();
    const std::string other = structures.all[pair->back()].Title();
    throw InputError("its regions " + one + " and " + other +
                     " overlap, which one label image cannot hold; write an image for each, as FILE@" + one +
                     " and FILE@" + other + ", or a .seg.nrrd, to keep them all whole");
  }
  if (file.hasVoxels && !chosen.part.empty()) // One segment is a mask.
  {
    structures.all[0].label = 1;
  }
  return LabelMapOf(structures, file);
}

bool
IsReferable(const Image & image)
{
  const auto hasUIDs = [](const ScannedSlice & slice)
  {
    const auto & [sopClass, instance, frame] = slice.reference;
    return !instance.empty() && !sopClass.empty() && sopClass != UID_RTDoseStorage;
  };
  const DicomSource * series = image.dicom.get();
  return series != nullptr && image.isPlaced && !image.frameOfReference.empty() && !series->study.empty() &&
         !series->series.empty() && !series->slices.empty() &&
         std::all_of(series->slices.begin(), series->slices.end(), hasUIDs);
}

void
WriteStructureFile(const StructureFile & file, const std::filesystem::path & path, int threads)
{
  file.format == StructureFormat::StructureSet   ? WriteStructureSet(file, path)
  : file.format == StructureFormat::Segmentation ? WriteSegmentation(file, path)
                                                 : WriteSlicerSegmentation(file, path, threads);
}
} // namespace clreg
