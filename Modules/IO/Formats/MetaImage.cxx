#include "Formats/Formats.h"
#include "Formats/TextHeader.h"
#include "IO/Paths.h"
#include "Images/Components.h"
#include "Images/PixelStore.h"

#include <cmath>
#include <cstring>
#include <numeric>
#include <regex>

// MetaIO comes only as a part of ITK, and makes up the pixels that a file lacks.
namespace clreg
{
namespace
{
// In the order of PixelType.
const std::vector<std::string> MetaTypes{ "MET_UCHAR", "MET_CHAR",       "MET_USHORT",    "MET_SHORT", "MET_UINT",
                                          "MET_INT",   "MET_ULONG_LONG", "MET_LONG_LONG", "MET_FLOAT", "MET_DOUBLE" };

// "slice%03d.raw 1 40 1".
std::vector<std::string>
NumberedFiles(const std::string & pattern, long slices)
{
  const std::regex form(R"(([^%]*)%(0?)(\d?)[diu]([^%]*?)(?: +(\d{1,9})(?: +(\d{1,9})(?: +(\d{1,9}))?)?)?)");
  std::smatch      parts;
  const bool       isKnown = pattern.size() < 1000 && slices < 1000000 && std::regex_match(pattern, parts, form);
  const auto       numberOr = [&](int part, long absent)
  { return isKnown && parts.length(part) > 0 ? std::stol(parts[part]) : absent; };
  const long first = numberOr(5, 1);
  const long last = numberOr(6, first + slices - 1);
  const long step = numberOr(7, isKnown && parts[6].matched ? (last - first) / slices : 1);
  if (!isKnown || step < 1 || last < first || (last - first) / step + 1 != slices)
  {
    throw InputError("its ElementDataFile does not number one file for each slice, as 'slice%03d.raw FIRST LAST STEP'");
  }
  std::vector<std::string> names;
  for (long number = first; number <= last; number += step)
  {
    std::string digits = std::to_string(number);
    digits.insert(0, std::max<long>(numberOr(3, 0) - static_cast<long>(digits.size()), 0),
                  parts.length(2) > 0 ? '0' : ' ');
    names.push_back(parts.str(1) + digits + parts.str(4));
  }
  return names;
}

// "LIST 2D" says how many axes each file holds.
std::vector<std::string>
ListedFiles(TextHeader & header, const std::string & list, const std::vector<double> & sizes)
{
  const auto   dimension = static_cast<long>(sizes.size());
  const long   axes = std::strtol(list.c_str() + 4, nullptr, 10);
  const double count = std::accumulate(sizes.begin() + (axes > 0 && axes <= dimension ? axes : dimension - 1),
                                       sizes.end(), 1.0, std::multiplies());
  std::vector<std::string> names;
  while (static_cast<double>(names.size()) < count)
  {
    const std::optional<std::string> name = header.NextLine();
    names.push_back(name ? *name
                         : throw InputError("lists fewer than the " + Figure(count, 0) + " data files that it needs"));
  }
  return names;
}

bool
IsMetaTrue(TextHeader & header, const char * key)
{
  return header.fields[key].find_first_of("Tt1") == 0;
}

Image
MetaHeaderIn(TextHeader & header)
{
  const auto axes = static_cast<std::size_t>(CountIn(header.Numbers({ "NDims" }, { 0 })[0]));
  if (axes < 2 || axes > 4)
  {
    throw InputError("is " + std::to_string(axes) + "-D, not 2-D or 3-D");
  }
  std::vector<double> axial(axes * axes);
  for (std::size_t axis = 0; axis < axes; ++axis)
  {
    axial[axis * (axes + 1)] = 1;
  }
  const auto sizes = header.Numbers({ "DimSize" }, std::vector<double>(axes));
  const auto origin = header.Numbers({ "Origin", "Offset", "Position" }, std::vector<double>(axes));
  const auto spacing = header.Numbers({ "ElementSpacing", "ElementSize" }, std::vector<double>(axes, 1));
  const auto directions = header.Numbers({ "TransformMatrix", "Rotation", "Orientation" }, axial);
  Image      image;
  image.dimension = std::min(static_cast<int>(axes), 3);
  for (int axis = 0; axis < image.dimension; ++axis)
  {
    image.view.region.size[axis] = CountIn(sizes[axis]);
    image.view.indexToWorld.rows[axis][3] = origin[axis];
    for (int row = 0; row < image.dimension; ++row)
    {
      image.view.indexToWorld.rows[row][axis] = directions[axis * axes + row] * spacing[axis];
    }
  }
  image.volumes = axes > 3 ? CountIn(sizes[3]) : 1;
  image.volumeSpacing = axes > 3 ? spacing[3] : 1;
  std::string name = header.fields["elementtype"].substr(0, header.fields["elementtype"].find("_ARRAY"));
  name = name == "MET_LONG" ? "MET_INT" : name == "MET_ULONG" ? "MET_UINT" : name;
  const auto type = std::find(MetaTypes.begin(), MetaTypes.end(), name);
  image.view.type = type != MetaTypes.end() ? static_cast<PixelType>(type - MetaTypes.begin())
                                            : throw InputError("has an unknown pixel type");
  image.view.components = static_cast<int>(CountIn(header.Numbers({ "ElementNumberOfChannels" }, { 1 })[0]));
  image.kind = KindOfComponents(image.view.type, image.view.components);
  ToMillimetres(image, { header.fields["distanceunits"] });
  return image;
}

std::vector<PixelStore>
MetaStores(TextHeader & header, const Image & image, const std::filesystem::path & path)
{
  const std::string              named = header.fields["elementdatafile"];
  const bool                     isLocal = Lowercase(named) == "local";
  const std::vector<std::string> names = named.rfind("LIST", 0) == 0 ? ListedFiles(header, named, SizesOf(image))
                                         : named.find('%') != std::string::npos
                                           ? NumberedFiles(named, CountIn(SizesOf(image).back()))
                                           : std::vector{ named };
  const double                   skipped = header.Numbers({ "HeaderSize" }, { 0 })[0];
  std::vector<PixelStore>        stores;
  for (const std::string & name : names)
  {
    PixelStore & store = stores.emplace_back(PixelStore{ isLocal ? path : path.parent_path() / name, !isLocal });
    store.encoding = !IsMetaTrue(header, "binarydata")      ? Encoding::Text
                     : IsMetaTrue(header, "compresseddata") ? Encoding::Deflated
                                                            : Encoding::Raw;
    store.size = image.ValueCount() * (store.encoding == Encoding::Text ? 1 : BytesOf(image.view.type)) / names.size();
    store.offset = skipped > 0 || !isLocal ? CountIn(skipped) : header.End();
    std::error_code ignored;
    if (!exists(store.file, ignored) && std::filesystem::exists(store.file.string() + ".gz", ignored))
    {
      store.file += ".gz";
      store.encoding = Encoding::Deflated;
    }
    else if (skipped == -1 && store.encoding == Encoding::Raw) // The pixels end the file.
    {
      store.offset = std::max(file_size(store.file, ignored), store.size + store.offset) - store.size;
    }
  }
  return stores;
}
} // namespace

Image
ReadMetaImage(const std::filesystem::path & path, bool needsPixels)
{
  TextHeader header(path);
  header.fields = { { "binarydata", "True" } };
  header.ReadFields("=:", { "elementdatafile" });
  const Image grid = MetaHeaderIn(header);
  const Image image =
    ReadStores(MetaStores(header, grid, path), grid, needsPixels,
               IsMetaTrue(header, "binarydatabyteordermsb") || IsMetaTrue(header, "elementbyteordermsb"));
  return Rescaled(image, header.Numbers({ "ElementToIntensityFunctionSlope" }, { 1 })[0],
                  header.Numbers({ "ElementToIntensityFunctionOffset" }, { 0 })[0]);
}

void
WriteMetaImage(const Image & image, const std::filesystem::path & path)
{
  const auto          vectors = OriginAndSteps(image);
  std::vector<double> spacing;
  std::vector<double> directions;
  for (auto step = vectors.begin() + 1; step != vectors.end(); ++step)
  {
    spacing.push_back(std::sqrt(std::inner_product(step->begin(), step->end(), step->begin(), 0.0)));
    std::transform(step->begin(), step->end(), std::back_inserter(directions),
                   [&](double x) { return x / spacing.back(); });
  }
  std::ostringstream header;
  header << "ObjectType = Image\nNDims = " << spacing.size()
         << "\nBinaryData = True\nBinaryDataByteOrderMSB = False\nCompressedData = False\nTransformMatrix = "
         << ShortestText(directions) << "\nOffset = " << ShortestText(vectors[0])
         << "\nElementSpacing = " << ShortestText(spacing) << "\nDimSize = " << ShortestText(SizesOf(image))
         << "\nElementNumberOfChannels = " << image.view.components
         << "\nElementType = " << MetaTypes[static_cast<std::size_t>(image.view.type)]
         << "\nElementDataFile = " << (HasDataFile(path) ? FilesOfOutput(path).back().filename().string() : "LOCAL")
         << '\n';
  WriteWithHeader(header.str(), image, path);
}
} // namespace clreg
