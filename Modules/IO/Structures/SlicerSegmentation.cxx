#include "Compute/Text.h"
#include "Formats/Formats.h"
#include "IO/NumberTable.h"
#include "IO/Paths.h"
#include "Images/Components.h"
#include "Images/PixelStore.h"
#include "Structures/Runs.h"
#include "Structures/StructureFormats.h"

#include <cmath>
#include <set>

// A NRRD file of label maps, the layers. Its keys say which layer and value each segment has.
namespace clreg
{
namespace
{
constexpr const char * TypeTag = "RTROIInterpretedType";

std::vector<std::string>
SplitAt(const std::string & text, char separator, std::size_t leastCount)
{
  std::vector<std::string> parts;
  std::istringstream       words(text);
  for (std::string word; std::getline(words, word, separator);)
  {
    parts.push_back(word);
  }
  parts.resize(std::max(parts.size(), leastCount));
  return parts;
}

// "Name:value|Name:value|". A terminology is "context~category~type~...", and each code "scheme^value^meaning".
void
ReadTags(const std::string & tags, Roi & roi)
{
  const auto codeIn = [](const std::string & text) -> Code
  {
    const std::vector<std::string> parts = SplitAt(text, '^', 3);
    return { parts[0], parts[1], parts[2] };
  };
  for (const std::string & tag : SplitAt(tags, '|', 0))
  {
    const std::string name = tag.substr(0, tag.find(':'));
    const std::string value = tag.substr(tag.find(':') + 1);
    if (name == "TerminologyEntry")
    {
      roi.category = codeIn(SplitAt(value, '~', 3)[1]);
      roi.property = codeIn(SplitAt(value, '~', 3)[2]);
    }
    else if (name == TypeTag && value.size() <= 16 &&
             value.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_ ") == std::string::npos)
    {
      roi.type = value;
    }
  }
}

std::string
TagsOf(const Roi & roi)
{
  const auto plain = [](std::string text)
  {
    std::replace_if(
      text.begin(), text.end(), [](char c) { return c == '|' || c == '~' || c == '^'; }, ' ');
    return text;
  };
  const auto textOf = [&](const Code & code)
  { return plain(code.scheme) + '^' + plain(code.value) + '^' + plain(code.meaning); };
  const bool isCoded = !roi.category.value.empty() && !roi.property.value.empty();
  return (roi.type.empty() ? "" : TypeTag + (':' + plain(roi.type)) + '|') +
         "TerminologyEntry:Segmentation category and type - DICOM master list~" +
         textOf(isCoded ? roi.category : UnknownTissue) + '~' + textOf(isCoded ? roi.property : UnknownTissue) +
         "~^^~Anatomic codes - DICOM master list~^^~^^|";
}

// By layer and value. Layers lie side by side in each voxel, or else one after another.
std::map<std::pair<double, double>, Runs>
PartsOfLayers(const Image & image)
{
  const Index &                             size = image.view.region.size;
  const std::int64_t                        area = size[0] * size[1];
  const std::size_t                         bytes = area * BytesOf(image.view.type);
  const int                                 count = image.view.components;
  std::vector<char>                         apart(bytes * count);
  std::map<std::pair<double, double>, Runs> parts;
  for (std::int64_t z = 0; z < size[2] * image.volumes; ++z)
  {
    Transpose(&image.Bytes()[z * apart.size()], area, count, image.view.type, apart.data());
    for (int component = 0; component < count; ++component)
    {
      const ImageView    slice{ &apart[component * bytes], image.view.type, { {}, { size[0], size[1], 1 } }, {} };
      const std::int64_t layer = z / size[2] * count + component;
      const std::int64_t first = z % size[2] * area;
      for (const Structure & part : StructuresOf(slice, "a layer").all)
      {
        std::transform(part.runs.begin(), part.runs.end(), std::back_inserter(parts[{ layer, part.label }]),
                       [=](const VoxelRun & run) {
                         return VoxelRun{ first + run.first, first + run.end };
                       });
      }
    }
  }
  return parts;
}

// Each goes in the first layer that has room for it.
std::vector<std::size_t>
LayersOf(const std::vector<Roi> & rois)
{
  std::vector<std::size_t> layers;
  std::vector<Runs>        taken;
  for (const Roi & roi : rois)
  {
    auto layer =
      std::find_if(taken.begin(), taken.end(), [&](const Runs & runs) { return Intersection(runs, roi.runs).empty(); });
    layer = layer != taken.end() ? layer : taken.emplace(layer);
    const auto added = layer->insert(layer->end(), roi.runs.begin(), roi.runs.end());
    std::inplace_merge(layer->begin(), added, layer->end(),
                       [](const VoxelRun & a, const VoxelRun & b) { return a.first < b.first; });
    layers.push_back(layer - taken.begin());
  }
  return layers;
}

void
DescribeForSlicer(const Roi & roi, std::size_t place, std::size_t layer, const Index & size, NrrdKeys & keys)
{
  const std::string   segment = "Segment" + std::to_string(place) + '_';
  const Region        box = BoxAround({ &roi.runs }, size);
  const auto          rgb = roi.colour.value_or(std::array{ 128, 128, 128 });
  std::vector<double> extent;
  for (int axis = 0; axis < 3; ++axis)
  {
    extent.insert(extent.end(), { static_cast<double>(box.start[axis]), static_cast<double>(box.End(axis) - 1) });
  }
  keys[segment + "ID"] = "Segment_" + Structure{ roi.label }.Title();
  keys[segment + "Name"] = roi.Title();
  keys[segment + "NameAutoGenerated"] = roi.name.empty() ? "1" : "0";
  keys[segment + "Color"] = ShortestText({ rgb[0] / 255.0, rgb[1] / 255.0, rgb[2] / 255.0 });
  keys[segment + "ColorAutoGenerated"] = roi.colour ? "0" : "1";
  keys[segment + "Extent"] = ShortestText(extent);
  keys[segment + "LabelValue"] = Structure{ roi.label }.Title();
  keys[segment + "Layer"] = std::to_string(layer);
  keys[segment + "Tags"] = TagsOf(roi);
}
} // namespace

bool
IsSlicerSegmentation(const std::string & path)
{
  return ExtensionOf(path) == ".nrrd" && std::filesystem::is_regular_file(path) &&
         StartOf(path, 1U << 16U).find("\nSegment0_") != std::string::npos;
}

StructureFile
ReadSlicerSegmentation(const std::string & path)
{
  NrrdKeys      keys;
  const Image   stored = ReadNrrdLayers(path, keys);
  const auto    layers = static_cast<double>(stored.view.components * stored.volumes);
  auto          parts = PartsOfLayers(stored);
  StructureFile read{ {}, StructureFormat::Slicer, {}, true, stored };
  read.grid.pixels = {};
  read.grid.kind = PixelKind::Scalar;
  read.grid.view = { nullptr, stored.view.type, stored.view.region, stored.view.indexToWorld };
  read.grid.volumes = 1;
  std::set<double> labels;
  for (std::string segment = "Segment0_"; keys.count(segment + "ID") > 0;
       segment = "Segment" + std::to_string(read.rois.size()) + '_')
  {
    // Older files have a layer of ones for each segment.
    const double layer = NumberIn(keys[segment + "Layer"]).value_or(layers > 1 ? read.rois.size() : 0);
    const double value = NumberIn(keys[segment + "LabelValue"]).value_or(1);
    if (layer < 0 || layer >= layers)
    {
      throw InputError("has a broken reference: the segment " + keys[segment + "Name"] + " lies in no layer of it");
    }
    Roi & roi = read.rois.emplace_back(Roi{ { value, keys[segment + "Name"], parts[{ layer, value }] } });
    roi.name = keys[segment + "NameAutoGenerated"] == "1" && NumberIn(roi.name) == value ? "" : roi.name;
    roi.label = labels.count(value) == 0 ? value : *labels.rbegin() + 1; // Each layer counts from 1.
    labels.insert(roi.label);
    ReadTags(keys[segment + "Tags"], roi);
    const std::vector<std::string> rgb = SplitAt(keys[segment + "Color"], ' ', 3);
    const auto                     part = [&](int n)
    { return static_cast<int>(std::lround(255 * std::clamp(NumberIn(rgb[n]).value_or(0.5), 0.0, 1.0))); };
    roi.colour = { part(0), part(1), part(2) };
  }
  return read;
}

void
WriteSlicerSegmentation(const StructureFile & file, const std::filesystem::path & path, int threads)
{
  const std::vector<std::size_t> layers = LayersOf(file.rois);
  const std::size_t              count = layers.empty() ? 1 : *std::max_element(layers.begin(), layers.end()) + 1;
  const auto                     needsWords = [](const Roi & roi) { return roi.label > 255; };
  const Image                    image =
    file.grid.Blank(std::any_of(file.rois.begin(), file.rois.end(), needsWords) ? PixelType::UInt16 : PixelType::UInt8,
                    PixelKind::Scalar, static_cast<int>(count));
  NrrdKeys   keys{ { "Segmentation_MasterRepresentation", "Binary labelmap" },
                 { "Segmentation_ContainedRepresentationNames", "Binary labelmap|" },
                 { "Segmentation_ReferenceImageExtentOffset", "0 0 0" } };
  const auto paint = [&](auto pixel)
  {
    auto * values = HostData<decltype(pixel)>(image.pixels);
    std::fill_n(values, image.ValueCount(), 0);
    for (std::size_t n = 0; n < file.rois.size(); ++n)
    {
      DescribeForSlicer(file.rois[n], n, layers[n], image.view.region.size, keys);
      for (const VoxelRun & run : file.rois[n].runs)
      {
        for (std::int64_t voxel = run.first; voxel < run.end; ++voxel)
        {
          values[voxel * count + layers[n]] = static_cast<decltype(pixel)>(file.rois[n].label);
        }
      }
    }
  };
  image.view.type == PixelType::UInt8 ? paint(std::uint8_t{}) : paint(std::uint16_t{});
  WriteNrrdLayers(image, keys, path, threads);
}
} // namespace clreg
