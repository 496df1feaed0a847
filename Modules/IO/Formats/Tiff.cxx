#include "Compute/Text.h"
#include "Formats/Formats.h"
#include "IO/Axes.h"
#include "IO/NumberTable.h"
#include "Images/Components.h"
#include "Images/PixelStore.h"

#include <cstring>
#include <tiffio.h>

namespace clreg
{
namespace
{
using TiffFile = std::unique_ptr<TIFF, void (*)(TIFF *)>;

TiffFile
OpenTiff(const std::filesystem::path & path, const char * mode)
{
  [[maybe_unused]] static const bool isQuiet = (TIFFSetErrorHandler(nullptr), TIFFSetWarningHandler(nullptr), true);
  return { TIFFOpen(path.string().c_str(), mode), TIFFClose };
}

template <typename TValue = std::uint16_t>
TValue
TiffField(TIFF * file, ttag_t tag, TValue value = {})
{
  TIFFGetFieldDefaulted(file, tag, &value);
  return value;
}

// What follows the key in a description, up to the end of its line, quotes, list or field.
std::string
Described(const std::string & description, const std::string & key)
{
  const std::size_t first = description.find(key) + key.size();
  return description.find(key) == std::string::npos
           ? ""
           : Trimmed(description.substr(first, description.find_first_of("\n\"]|", first) - first));
}

Image
TiffPageHeader(TIFF * file)
{
  const int bits = TiffField(file, TIFFTAG_BITSPERSAMPLE);
  const int format = TiffField(file, TIFFTAG_SAMPLEFORMAT);
  const int colours = TiffField<std::uint16_t>(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const int width = bits <= 8 ? 0 : bits <= 16 ? 1 : bits <= 32 ? 2 : 3;
  if (colours == PHOTOMETRIC_YCBCR && TiffField(file, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG)
  {
    TIFFSetField(file, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
  else if (colours > PHOTOMETRIC_PALETTE)
  {
    throw InputError("has colours other than grey, RGB or a palette, such as CMYK; save it as RGB");
  }
  const bool isPacked = bits != 8 << width;
  if (format > SAMPLEFORMAT_VOID || (isPacked && (format != SAMPLEFORMAT_UINT || bits > 15)) ||
      (format == SAMPLEFORMAT_IEEEFP && width < 2) || TiffField<std::uint32_t>(file, TIFFTAG_IMAGEDEPTH) > 1)
  {
    throw InputError("has an unknown pixel type");
  }
  return PictureOf(
    { TiffField<std::uint32_t>(file, TIFFTAG_IMAGEWIDTH), TiffField<std::uint32_t>(file, TIFFTAG_IMAGELENGTH), 1 },
    static_cast<PixelType>(format == SAMPLEFORMAT_IEEEFP ? 6 + width
                                                         : 2 * width + (format == SAMPLEFORMAT_INT ? 1 : 0)),
    TiffField(file, TIFFTAG_SAMPLESPERPIXEL));
}

// Samples that fill no whole bytes follow each other from the highest bit.
void
CopySamples(const char * from, std::size_t count, std::size_t bits, std::size_t stride, char * to)
{
  const std::size_t bytes = (bits + 7) / 8;
  if (bits % 8 == 0 && stride == 1)
  {
    std::memcpy(to, from, count * bytes);
    return;
  }
  for (std::size_t n = 0; n < count; ++n)
  {
    unsigned int value = 0;
    for (std::size_t bit = n * bits; bits % 8 != 0 && bit < (n + 1) * bits; ++bit)
    {
      value = value << 1U | (static_cast<unsigned char>(from[bit / 8]) >> (7 - bit % 8) & 1U);
    }
    std::memcpy(to + n * stride * bytes, bits % 8 != 0 ? reinterpret_cast<char *>(&value) : from + n * bytes, bytes);
  }
}

// Strips are tiles as wide as the page.
void
DecodeTiffPage(TIFF * file, const Image & page, char * pixels)
{
  const Index &      size = page.view.region.size;
  const bool         isTiled = TIFFIsTiled(file) != 0;
  const std::int64_t width = isTiled ? TiffField<std::uint32_t>(file, TIFFTAG_TILEWIDTH) : size[0];
  const std::int64_t height = TiffField<std::uint32_t>(file, isTiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
  const int          planes = TiffField(file, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? page.view.components : 1;
  const auto         rowBytes = isTiled ? TIFFTileRowSize(file) : TIFFScanlineSize(file);
  const auto         tileBytes = isTiled ? TIFFTileSize(file) : TIFFStripSize(file);
  const Image        tile = WithRoom(PictureOf({ tileBytes, 1, 1 }, PixelType::UInt8, 1));
  std::uint32_t      number = 0;
  for (int plane = 0; plane < planes; ++plane)
  {
    for (std::int64_t top = 0; top < size[1]; top += height)
    {
      for (std::int64_t left = 0; left < size[0]; left += width)
      {
        const std::int64_t rows = std::min(height, size[1] - top);
        if ((isTiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(file, number++, tile.view.pixels, -1) <
            rows * rowBytes)
        {
          throw InputError("is cut short or damaged, or is compressed by a method that libtiff lacks");
        }
        for (std::int64_t y = 0; y < rows; ++y)
        {
          CopySamples(HostData<char>(tile.pixels) + y * rowBytes,
                      std::min(width, size[0] - left) * page.view.components / planes,
                      TiffField(file, TIFFTAG_BITSPERSAMPLE), planes,
                      pixels + (((top + y) * size[0] + left) * page.view.components + plane) * BytesOf(page.view.type));
        }
      }
    }
  }
}

// Where each page lies in the file. Thumbnails and a pyramid's coarser levels are no pages.
std::vector<toff_t>
TiffPages(TIFF * file, const Image & first, bool isSlide)
{
  std::vector<toff_t> pages{ TIFFCurrentDirOffset(file) };
  while (!isSlide && TIFFLastDirectory(file) == 0)
  {
    if (TIFFReadDirectory(file) == 0)
    {
      throw InputError("is cut short or damaged: a page cannot be read");
    }
    if ((TiffField<std::uint32_t>(file, TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0)
    {
      const OutputView page = TiffPageHeader(file).view;
      if (page.region.size != first.view.region.size || page.type != first.view.type ||
          page.components != first.view.components)
      {
        throw InputError("is no volume: its pages differ in size or pixel type; save one of them alone");
      }
      pages.push_back(TIFFCurrentDirOffset(file));
    }
  }
  TIFFSetSubDirectory(file, pages[0]);
  return pages;
}

// ImageJ's, OME's and tifffile's descriptions say what the pages are.
void
CheckIsOneStack(const std::string & description, const Image & image)
{
  const auto isSeveral = [&](const char * key, const char * other)
  { return NumberIn(Described(description, key) + Described(description, other)) > 1; };
  const std::string shape = Described(description, "{\"shape\": [") + ',';
  const auto        longAxes = std::count(shape.begin(), shape.end(), ',') - (shape.rfind("1,", 0) == 0 ? 1 : 0);
  if (image.dimension == 3 &&
      ((isSeveral("\nchannels=", " SizeC=\"") && image.kind == PixelKind::Scalar) ||
       (isSeveral("\nframes=", " SizeT=\"") && isSeveral("\nslices=", " SizeZ=\"")) ||
       description.find("<Image ") != description.rfind("<Image ") || longAxes > (image.view.components > 1 ? 4 : 3)))
  {
    throw InputError("is a hyperstack, whose pages mix channels, slices or times; save one channel and time");
  }
}

// Programs stamp any picture with dots per inch, so only a microscope's own scale counts: ImageJ's, OME's or Aperio's.
void
ScaleTiff(TIFF * file, const std::string & description, Image & image)
{
  Vector spacing{ 1, 1, 1 };
  for (int axis = 0; axis < image.dimension; ++axis)
  {
    const char  name = "XYZ"[axis];
    std::string unit = Described(description, std::string(" PhysicalSize") + name + "Unit=\"");
    auto        step =
      NumberIn(Described(description, std::string(" PhysicalSize") + name + "=\"") + Described(description, "|MPP ="));
    if (const std::string ofImageJ = Described(description, "\nunit="); !ofImageJ.empty())
    {
      unit = Described(description, Lowercase({ '\n', name }) + "unit=");
      unit = unit.empty() ? ofImageJ : unit;
      step = axis == 2 ? NumberIn(Described(description, "\nspacing=")).value_or(1)
                       : 1.0 / TiffField<float>(file, axis == 0 ? TIFFTAG_XRESOLUTION : TIFFTAG_YRESOLUTION, 1);
    }
    // These are the ways in which the programs spell the letter mu.
    const bool isMicro =
      unit.empty() || unit == "\\u00B5m" || unit == "\xB5m" || unit == "&#181;m" || unit == "&#xB5;m";
    const std::optional<double> millimetres = isMicro ? 1e-3 : MillimetresIn(unit);
    spacing[axis] = step && millimetres ? std::abs(*step) * *millimetres : axis == 2 ? spacing[0] : 1;
  }
  image.view.indexToWorld = AffineMap::Scaling(spacing);
  image.CheckGrid();
}

// In ImageJ's files a palette or an inverted scale only says how to show the values, which a straight line may
// calibrate.
Image
AsTiffMeans(TIFF * file, const std::string & description, const Image & image)
{
  if (description.rfind("ImageJ=", 0) == 0)
  {
    const auto number = [&](const char * key, double usual)
    { return NumberIn(Described(description, key)).value_or(usual); };
    return number("\ncf=", -1) == 0 ? Rescaled(image, number("\nc1=", 1), number("\nc0=", 0)) : image;
  }
  const int                      bits = TiffField(file, TIFFTAG_BITSPERSAMPLE);
  const int                      colours = TiffField<std::uint16_t>(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  std::array<std::uint16_t *, 3> map{};
  if (colours == PHOTOMETRIC_PALETTE && bits <= 16 && image.pixels &&
      TIFFGetField(file, TIFFTAG_COLORMAP, map.data(), &map[1], &map[2]) != 0)
  {
    std::vector<std::vector<double>> table(3, std::vector<double>(std::size_t{ 1 } << bits));
    for (int n = 0; n < 3; ++n)
    {
      std::transform(map[n], map[n] + table[n].size(), table[n].begin(),
                     [](unsigned int value) { return value >> 8U; });
    }
    return LookedUp(image, table, 0, PixelType::UInt8);
  }
  return colours == PHOTOMETRIC_MINISWHITE && bits <= 16 && TiffField(file, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_UINT
           ? Rescaled(image, -1, (1U << bits) - 1, image.view.type)
           : image;
}
} // namespace

Image
ReadTiff(const std::filesystem::path & path, bool needsPixels)
{
  const TiffFile    owner = OpenTiff(path, "rm"); // Not mapped, so that a file which shrinks is no crash.
  TIFF *            file = owner ? owner.get() : throw InputError("is cut short or damaged");
  const std::string description = TiffField<const char *>(file, TIFFTAG_IMAGEDESCRIPTION, "");
  const Image       first = TiffPageHeader(file);
  const auto        pages = TiffPages(file, first, description.rfind("Aperio", 0) == 0);
  const double      claimed = NumberIn(Described(description, "\nimages=")).value_or(0);
  Index             size = first.view.region.size;
  size[2] = static_cast<std::int64_t>(std::clamp(claimed, static_cast<double>(pages.size()), 1e9));
  Image image = PictureOf(size, first.view.type, first.view.components);
  CheckIsOneStack(description, image);
  if (claimed > static_cast<double>(pages.size())) // ImageJ gives a large stack one page, which the others follow.
  {
    const bool isPlain = TiffField(file, TIFFTAG_COMPRESSION) == COMPRESSION_NONE && TIFFIsTiled(file) == 0;
    image = isPlain && pages.size() == 1
              ? ReadStores({ { path, false, Encoding::Raw, TIFFGetStrileOffset(file, 0), image.view.Bytes() } }, image,
                           needsPixels, TIFFIsBigEndian(file) != 0)
              : throw InputError("is cut short: it has fewer pages than its description claims");
  }
  else if (needsPixels)
  {
    image = WithRoom(image);
    for (std::size_t n = pages.size(); n-- > 0;) // Ending on the first, whose tags count.
    {
      TIFFSetSubDirectory(file, pages[n]);
      DecodeTiffPage(file, TiffPageHeader(file), HostData<char>(image.pixels) + n * first.view.Bytes());
    }
  }
  image = Upright(AsTiffMeans(file, description, image), TiffField(file, TIFFTAG_ORIENTATION));
  ScaleTiff(file, description, image);
  return image;
}

// The scale is in centimetres, in which ImageJ's and TIFF's own meaning of the resolution agree.
void
WriteTiff(const Image & image, const std::filesystem::path & path)
{
  const TiffFile    owner = OpenTiff(path, image.view.Bytes() > 0xF0000000 ? "w8" : "w");
  TIFF *            file = owner.get();
  const Index &     size = image.view.region.size;
  const Vector      spacing = image.view.indexToWorld.Scales();
  const std::string description = "ImageJ=1.11a\nimages=" + std::to_string(size[2]) +
                                  "\nslices=" + std::to_string(size[2]) +
                                  "\nunit=cm\nspacing=" + ShortestText(spacing[2] / 10) + '\n';
  const auto          pageBytes = static_cast<tmsize_t>(image.view.Bytes() / size[2]);
  const bool          isSigned = static_cast<int>(image.view.type) % 2 == 1;
  const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
  for (std::int64_t z = 0; z < size[2]; ++z)
  {
    for (const auto & [tag, value] : std::initializer_list<std::pair<ttag_t, std::int64_t>>{
           { TIFFTAG_IMAGEWIDTH, size[0] },
           { TIFFTAG_IMAGELENGTH, size[1] },
           { TIFFTAG_ROWSPERSTRIP, size[1] },
           { TIFFTAG_SAMPLESPERPIXEL, image.view.components },
           { TIFFTAG_BITSPERSAMPLE, 8 * BytesOf(image.view.type) },
           { TIFFTAG_SAMPLEFORMAT, !IsInteger(image.view.type) ? SAMPLEFORMAT_IEEEFP
                                   : isSigned                  ? SAMPLEFORMAT_INT
                                                               : SAMPLEFORMAT_UINT },
           { TIFFTAG_PHOTOMETRIC, image.kind == PixelKind::Colour ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK },
           { TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG },
           { TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER } })
    {
      file != nullptr && TIFFSetField(file, tag, static_cast<std::uint32_t>(value)) != 0
        ? void()
        : throw std::runtime_error(std::strerror(errno));
    }
    TIFFSetField(file, TIFFTAG_XRESOLUTION, 10 / spacing[0]);
    TIFFSetField(file, TIFFTAG_YRESOLUTION, 10 / spacing[1]);
    if (image.view.components == 4)
    {
      TIFFSetField(file, TIFFTAG_EXTRASAMPLES, 1, &alpha);
    }
    if (z == 0 && spacing != Vector{ 1, 1, 1 })
    {
      TIFFSetField(file, TIFFTAG_IMAGEDESCRIPTION, description.c_str());
    }
    if (TIFFWriteRawStrip(file, 0, static_cast<char *>(image.view.pixels) + z * pageBytes, pageBytes) != pageBytes ||
        TIFFWriteDirectory(file) == 0)
    {
      throw std::runtime_error(std::strerror(errno));
    }
  }
}
} // namespace clreg
