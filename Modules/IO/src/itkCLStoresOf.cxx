#include "PixelStore.h"

#include "BinaryHeader.h"
#include "Formats.h"
#include "Gzip.h"
#include "Text.h"
#include "clregErrors.h"
#include "itkMetaImageIO.h"
#include "itkVTKImageIO.h"

#include <fstream>
#include <regex>

namespace clreg
{
namespace
{
namespace fs = std::filesystem;

std::string
Trimmed(const std::string & text)
{
  const std::size_t first = std::min(text.find_first_not_of(" \t\r"), text.size());
  return text.substr(first, text.find_last_not_of(" \t\r") + 1 - first);
}

fs::path
PartOfPair(const fs::path & path, const std::string & extension)
{
  const std::string name = path.string();
  const bool        isUpper = WithLowerCaseExtension(path) != path;
  std::string       part = name.substr(0, name.size() - ExtensionOf(path).size()) + extension;
  std::transform(part.end() - 4, part.end(), part.end() - 4, isUpper ? ::toupper : ::tolower);
  const std::string packed = part + (isUpper ? ".GZ" : ".gz");
  return fs::exists(part) || !fs::exists(packed) ? part : packed;
}

// The reader takes a spacing of 0 or NaN for 1, and a rotation or an origin of NaN for 0.
void
CheckNiftiGrid(const BinaryHeader & header)
{
  const auto areFinite = [&](std::size_t first, std::size_t count)
  {
    double sum = 0;
    for (std::size_t n = 0; n < count; ++n)
    {
      sum += header.Float(first + 4 * n);
    }
    return std::isfinite(sum);
  };
  const bool isNifti = header.bytes[344] == 'n'; // Analyze has other fields there.
  bool       isSound = !isNifti || header.Unsigned(252, 2) == 0 || areFinite(256, 6);
  isSound = isSound && (!isNifti || header.Unsigned(254, 2) == 0 || areFinite(280, 12));
  for (std::size_t axis = 1; axis <= std::min<std::size_t>(header.Unsigned(40, 2), 3); ++axis)
  {
    isSound = isSound && (header.Unsigned(40 + 2 * axis, 2) <= 1 || std::isnormal(header.Float(76 + 4 * axis)));
  }
  if (!isSound)
  {
    throw InputError("has a zero or non-finite spacing, origin or direction");
  }
}

// nifti1.h gives the offsets.
PixelStore
NiftiStore(const itk::ImageIOBase & io)
{
  const fs::path path = io.GetFileName();
  const bool     isPair = ExtensionOf(path).rfind(".nii", 0) != 0;
  BinaryHeader   header{ StartOf(isPair ? PartOfPair(path, ".hdr") : path, 348) };
  header.isBigEndian = header.Unsigned(40, 2) > 7;
  CheckNiftiGrid(header);

  PixelStore store{ isPair ? PartOfPair(path, ".img") : path };
  store.isDataFile = store.file != path;
  const bool          isPacked = Lowercase(store.file.extension().string()) == ".gz" && IsGzip(store.file);
  const std::uint64_t type = header.Unsigned(70, 2);
  const auto start = static_cast<std::uintmax_t>(std::fmin(std::fmax(header.Float(108), isPair ? 0 : 348), 1e12));
  const bool isRescaled = io.GetComponentType() == itk::IOComponentEnum::FLOAT && type != 16 && type != 32;
  store.encoding = isPacked ? Encoding::Deflated : Encoding::Raw;
  (isPacked ? store.skipped : store.offset) = start;
  store.size = isRescaled ? io.GetImageSizeInPixels() * header.Unsigned(72, 2) / 8 : io.GetImageSizeInBytes();
  store.floatBytes = start % 8 != 0 ? 0 : type == 16 ? 4 : type == 64 ? 8 : 0;
  store.isBigEndian = header.isBigEndian;
  return store;
}

// "slice%03d.raw 1 40 1". MetaIO would hand any such text to printf, and loop for ever on a step of 0.
std::vector<std::string>
NumberedFiles(const std::string & pattern, long slices)
{
  const std::regex form(R"(([^%]*)%(0?)(\d?)[diu]([^%]*?)(?: +(\d{1,9})(?: +(\d{1,9})(?: +(\d{1,9}))?)?)?)");
  std::smatch      parts;
  const bool       isKnown = pattern.size() < 1000 && std::regex_match(pattern, parts, form);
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

std::vector<PixelStore>
MetaStores(itk::MetaImageIO & io)
{
  const MetaImage & meta = *io.GetMetaImagePointer();
  const fs::path    path = io.GetFileName();
  const std::string named = meta.ElementDataFileName();
  PixelStore        store{ path, false,
                    !meta.BinaryData()      ? Encoding::Text
                           : meta.CompressedData() ? Encoding::Deflated
                                                   : Encoding::Raw };
  store.size = meta.BinaryData() ? io.GetImageSizeInBytes() : io.GetImageSizeInComponents();
  store.offset = std::max(meta.HeaderSize(), 0);

  std::ifstream header(path, std::ios::binary);
  for (std::string line; std::getline(header, line) && Trimmed(line).rfind("ElementDataFile", 0) != 0;)
  {
  }
  if (Lowercase(named) == "local")
  {
    store.offset = store.offset > 0 ? store.offset
                   : header.good()  ? std::uintmax_t(header.tellg())
                                    : fs::file_size(path);
    return { store };
  }
  std::vector<std::string> names{ named };
  if (named.rfind("LIST", 0) == 0)
  {
    // "LIST 2D" says how many axes each file holds.
    const int axes = std::atoi(named.c_str() + 4);
    long      count = 1;
    for (int axis = axes > 0 && axes <= meta.NDims() ? axes : meta.NDims() - 1; axis < meta.NDims(); ++axis)
    {
      count *= meta.DimSize(axis);
    }
    names.clear();
    for (std::string line; static_cast<long>(names.size()) < count; names.push_back(Trimmed(line)))
    {
      if (!std::getline(header, line).good())
      {
        throw InputError("lists fewer than the " + std::to_string(count) +
                         " data files that it needs, each on a whole line");
      }
    }
  }
  else if (named.find('%') != std::string::npos)
  {
    names = NumberedFiles(named, meta.DimSize(meta.NDims() - 1));
  }
  store.isDataFile = true;
  store.size /= names.size();
  std::vector<PixelStore> stores(names.size(), store);
  for (std::size_t n = 0; n < names.size(); ++n)
  {
    fs::path & file = stores[n].file = path.parent_path() / names[n];
    if (!fs::exists(file) && fs::exists(file.string() + ".gz")) // MetaIO looks there too.
    {
      file += ".gz";
      stores[n].encoding = Encoding::Deflated;
    }
  }
  return stores;
}

// The NRRD reader notices a short file, but only once it has cleared all the memory that the header claims.
std::vector<PixelStore>
NrrdStores(const itk::ImageIOBase & io)
{
  const fs::path                     path = io.GetFileName();
  std::ifstream                      header(path, std::ios::binary);
  std::map<std::string, std::string> fields;
  for (std::string line; std::getline(header, line) && !Trimmed(line).empty();)
  {
    std::string key = Lowercase(line.substr(0, line.find(':')));
    key.erase(std::remove(key.begin(), key.end(), ' '), key.end());
    fields[key] = Trimmed(line.substr(line.find(':') + 1));
  }
  const std::string encoding = Lowercase(fields["encoding"]);
  const std::string named = fields["datafile"];
  const fs::path    file = named.empty() ? path : path.parent_path() / named;
  if ((encoding != "raw" && encoding.rfind("gz", 0) != 0) || !fs::is_regular_file(file) || fields.count("lineskip") > 0)
  {
    return {};
  }
  return { { file, !named.empty(), encoding == "raw" ? Encoding::Raw : Encoding::Deflated,
             !named.empty()  ? 0
             : header.good() ? std::uintmax_t(header.tellg())
                             : fs::file_size(path),
             static_cast<std::uintmax_t>(io.GetImageSizeInBytes()) } };
}

// Rows are padded to four bytes. Run-length coding gives its own size.
PixelStore
BitmapStore(const itk::ImageIOBase & io)
{
  const BinaryHeader  header{ StartOf(io.GetFileName(), 38) };
  const bool          isOld = header.Unsigned(14, 4) == 12;
  const std::uint64_t coding = isOld ? 0 : header.Unsigned(30, 4);
  const std::uint64_t rowBytes = (io.GetDimensions(0) * header.Unsigned(isOld ? 24 : 28, 2) + 31) / 32 * 4;
  return { io.GetFileName(), false, Encoding::Raw, header.Unsigned(10, 4),
           coding == 1 || coding == 2 ? header.Unsigned(34, 4) : rowBytes * io.GetDimensions(1) };
}
} // namespace

std::vector<PixelStore>
StoresOf(itk::ImageIOBase & io)
{
  const std::string format = io.GetNameOfClass();
  if (format == "NiftiImageIO")
  {
    return { NiftiStore(io) };
  }
  if (format == "MetaImageIO")
  {
    return MetaStores(static_cast<itk::MetaImageIO &>(io));
  }
  if (format == "VTKImageIO")
  {
    const bool isText = io.GetFileType() == itk::IOFileEnum::ASCII;
    return { { io.GetFileName(), false, isText ? Encoding::Text : Encoding::Raw,
               static_cast<std::uintmax_t>(static_cast<itk::VTKImageIO &>(io).GetHeaderSize()),
               static_cast<std::uintmax_t>(isText ? io.GetImageSizeInComponents() : io.GetImageSizeInBytes()) } };
  }
  if (format == "BMPImageIO")
  {
    return { BitmapStore(io) };
  }
  return format == "NrrdImageIO" ? NrrdStores(io) : std::vector<PixelStore>();
}
} // namespace clreg
