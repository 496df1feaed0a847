#include "Images/PixelStore.h"

#include "Compute/Text.h"
#include "IO/NumberTable.h"
#include "IO/Paths.h"
#include "Images/BinaryHeader.h"
#include "Images/Gzip.h"
#include "Images/TextHeader.h"
#include "clregErrors.h"

#include <iterator>
#include <map>
#include <numeric>
#include <optional>
#include <regex>

namespace clreg
{
namespace
{
namespace fs = std::filesystem;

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

// "LIST 2D" says how many axes each file holds.
std::vector<std::string>
ListedFiles(TextHeader & header, const std::string & list, const std::vector<long> & sizes)
{
  const auto dimension = static_cast<long>(sizes.size());
  const long axes = std::strtol(list.c_str() + 4, nullptr, 10);
  const long count = std::accumulate(sizes.begin() + (axes > 0 && axes <= dimension ? axes : dimension - 1),
                                     sizes.end(), 1L, std::multiplies());
  std::vector<std::string> names;
  while (static_cast<long>(names.size()) < count)
  {
    const std::optional<std::string> name = header.NextLine();
    if (!name)
    {
      throw InputError("lists fewer than the " + std::to_string(count) +
                       " data files that it needs, each on a whole line");
    }
    names.push_back(*name);
  }
  return names;
}

// From ITK 5.4 on, the reader takes "5 nan 7" or "5,5 6 7" for 5 0 0.
void
CheckMetaGrid(TextHeader & header)
{
  const long dimension = std::strtol(header.fields["ndims"].c_str(), nullptr, 10);
  const auto check = [&](const std::string & key, long count)
  {
    const auto field = header.fields.find(Lowercase(key));
    if (field == header.fields.end())
    {
      return;
    }
    std::istringstream text(field->second);
    std::string        word;
    for (long n = 0; n < count; ++n)
    {
      if (!(text >> word) || !NumberIn(word))
      {
        throw InputError("its " + key + " cannot be read as " + std::to_string(count) + " finite numbers");
      }
    }
  };
  for (const char * key : { "Offset", "Origin", "Position", "ElementSpacing", "ElementSize" })
  {
    check(key, dimension);
  }
  for (const char * key : { "TransformMatrix", "Rotation", "Orientation" })
  {
    check(key, dimension * dimension);
  }
}

std::vector<PixelStore>
MetaStores(const Claim & claim)
{
  const fs::path & path = claim.path;
  TextHeader       header = MetaHeaderOf(path);
  CheckMetaGrid(header);
  const auto isTrue = [&](const char * key) { return header.fields[key].find_first_of("Tt1") == 0; };
  PixelStore store{ path, false,
                    !isTrue("binarydata")      ? Encoding::Text
                    : isTrue("compresseddata") ? Encoding::Deflated
                                               : Encoding::Raw };
  store.size = isTrue("binarydata") ? claim.bytes : claim.values;
  store.offset = std::max(std::strtoll(header.fields["headersize"].c_str(), nullptr, 10), 0LL);
  const std::string named = header.fields["elementdatafile"];
  if (Lowercase(named) == "local")
  {
    store.offset = store.offset > 0 ? store.offset : header.End();
    return { store };
  }
  std::istringstream      sizeText(header.fields["dimsize"]);
  const std::vector<long> sizes(std::istream_iterator<long>(sizeText), {});
  if (sizes.empty() || *std::min_element(sizes.begin(), sizes.end()) < 1)
  {
    throw InputError("its DimSize is not a list of whole numbers above 0");
  }
  const std::vector<std::string> names = named.rfind("LIST", 0) == 0            ? ListedFiles(header, named, sizes)
                                         : named.find('%') != std::string::npos ? NumberedFiles(named, sizes.back())
                                                                                : std::vector{ named };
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
NrrdStores(const Claim & claim)
{
  TextHeader        header = NrrdHeaderOf(claim.path);
  const std::string encoding = Lowercase(header.fields["encoding"]);
  const std::string named = header.fields["datafile"];
  const fs::path    file = named.empty() ? claim.path : claim.path.parent_path() / named;
  if ((encoding != "raw" && encoding.rfind("gz", 0) != 0) || !fs::is_regular_file(file) ||
      header.fields.count("lineskip") > 0)
  {
    return {};
  }
  return { { file, !named.empty(), encoding == "raw" ? Encoding::Raw : Encoding::Deflated,
             named.empty() ? header.End() : 0, claim.bytes } };
}

// The pixels follow the line that names their kind or, for scalars, their table.
std::vector<PixelStore>
VtkStores(const Claim & claim)
{
  TextHeader           header = VtkHeaderOf(claim.path);
  const std::uintmax_t start = header.End();
  const bool           hasTable = Lowercase(header.NextLine().value_or("")).rfind("lookup_table", 0) == 0;
  const bool           isText = header.fields.count("ascii") > 0;
  return { { claim.path, false, isText ? Encoding::Text : Encoding::Raw, hasTable ? header.End() : start,
             isText ? claim.values : claim.bytes } };
}

// Rows are padded to four bytes. Run-length coding gives its own size.
std::vector<PixelStore>
BitmapStores(const Claim & claim)
{
  const BinaryHeader  header{ StartOf(claim.path, 38) };
  const bool          isOld = header.Unsigned(14, 4) == 12;
  const std::size_t   sideBytes = isOld ? 2 : 4;
  const std::uint64_t coding = isOld ? 0 : header.Unsigned(30, 4);
  const std::uint64_t rowBytes =
    (header.Unsigned(18, sideBytes) * header.Unsigned(20 + 2 * sideBytes, 2) + 31) / 32 * 4;
  const std::int64_t rows = static_cast<std::int32_t>(header.Unsigned(18 + sideBytes, sideBytes));
  return { { claim.path, false, Encoding::Raw, header.Unsigned(10, 4),
             coding == 1 || coding == 2 ? header.Unsigned(34, 4) : rowBytes * std::abs(rows) } };
}
} // namespace

std::vector<PixelStore>
StoresOf(const Claim & claim)
{
  static const std::map<std::string, std::vector<PixelStore> (*)(const Claim &)> formats{
    { ".mha", MetaStores },  { ".mhd", MetaStores }, { ".nrrd", NrrdStores },
    { ".nhdr", NrrdStores }, { ".vtk", VtkStores },  { ".bmp", BitmapStores }
  };
  const auto format = formats.find(ExtensionOf(claim.path));
  return format != formats.end() ? format->second(claim) : std::vector<PixelStore>();
}
} // namespace clreg
