#include "Formats/Formats.h"
#include "Formats/TiffDescription.h"
#include "Formats/TiffFile.h"
#include "IO/Paths.h"
#include "Images/Components.h"

#include <cstring>

namespace clreg
{
namespace
{
void
CheckTiffWritten(bool isWritten)
{
  isWritten ? void() : throw std::runtime_error(std::strerror(errno));
}

// Labels shrink a hundredfold, and quickly. Other images would gain little.
void
WriteTiffDirectory(TIFF * file, const Image & image, int samples)
{
  const Index &       size = image.view.region.size;
  const Vector        spacing = image.view.indexToWorld.Scales();
  const bool          isSigned = static_cast<int>(image.view.type) % 2 == 1;
  const bool          isPacked = image.meaning.intent == Meaning::Labels;
  const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
  for (const auto & [tag, value] : std::initializer_list<std::pair<ttag_t, std::int64_t>>{
         { TIFFTAG_IMAGEWIDTH, size[0] },
         { TIFFTAG_IMAGELENGTH, size[1] },
         { TIFFTAG_ROWSPERSTRIP, size[1] },
         { TIFFTAG_SAMPLESPERPIXEL, samples },
         { TIFFTAG_BITSPERSAMPLE, 8 * BytesOf(image.view.type) },
         { TIFFTAG_SAMPLEFORMAT, !IsInteger(image.view.type) ? SAMPLEFORMAT_IEEEFP
                                 : isSigned                  ? SAMPLEFORMAT_INT
                                                             : SAMPLEFORMAT_UINT },
         { TIFFTAG_PHOTOMETRIC, image.kind == PixelKind::Colour ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK },
         { TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG },
         { TIFFTAG_COMPRESSION, isPacked ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE },
         { TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER } })
  {
    CheckTiffWritten(TIFFSetField(file, tag, static_cast<std::uint32_t>(value)) != 0);
  }
  TIFFSetField(file, TIFFTAG_XRESOLUTION, 10 / spacing[0]);
  TIFFSetField(file, TIFFTAG_YRESOLUTION, 10 / spacing[1]);
  samples == 4 ? void(TIFFSetField(file, TIFFTAG_EXTRASAMPLES, 1, &alpha)) : void();
  CheckTiffWritten(TIFFDeferStrileArrayWriting(file) != 0 && TIFFWriteCheck(file, 0, "page") != 0 &&
                   TIFFWriteDirectory(file) != 0);
}

// To the directory that was last read.
void
WriteTiffPixels(TIFF * file, const Image & image, const char * pixels, std::size_t bytes)
{
  image.meaning.intent == Meaning::Labels ? void(TIFFSetField(file, TIFFTAG_ZIPQUALITY, 1)) : void();
  const auto count = static_cast<tmsize_t>(bytes);
  CheckTiffWritten(TIFFWriteEncodedStrip(file, 0, const_cast<char *>(pixels), count) == count &&
                   TIFFForceStrileArrayWriting(file) != 0);
}
} // namespace

bool
NamesOmeTiff(const std::filesystem::path & path)
{
  return ExtensionOf(path.stem()) == ".ome";
}

void
WriteTiff(const Image & image, const std::filesystem::path & path)
{
  const TiffFile file = OpenTiff(path, image.Bytes().size() > 0xF0000000 ? "w8m" : "wm");
  CheckTiffWritten(file != nullptr);
  if (const std::string description = NamesOmeTiff(path) ? OmeDescription(image) : ImageJDescription(image);
      !description.empty())
  {
    TIFFSetField(file.get(), TIFFTAG_IMAGEDESCRIPTION, description.c_str());
  }
  const Index &     size = image.view.region.size;
  const int         channels = image.kind == PixelKind::Channels ? image.view.components : 1;
  const std::size_t sliceBytes = image.view.Bytes() / size[2];
  // All directories come first, since ImageJ takes the pages' pixels to follow each other.
  for (std::int64_t page = 0; page < size[2] * image.volumes * channels; ++page)
  {
    WriteTiffDirectory(file.get(), image, image.view.components / channels);
  }
  std::vector<char> planes(channels > 1 ? sliceBytes : 0);
  for (std::int64_t slice = 0; slice < size[2] * image.volumes; ++slice)
  {
    const char * pixels = image.Bytes().data() + slice * sliceBytes;
    channels > 1 ? Transpose(pixels, size[0] * size[1], channels, image.view.type, planes.data()) : void();
    for (int channel = 0; channel < channels; ++channel)
    {
      CheckTiffWritten((slice + channel == 0 ? TIFFSetDirectory(file.get(), 0) : TIFFReadDirectory(file.get())) != 0);
      WriteTiffPixels(file.get(), image, channels > 1 ? &planes[channel * sliceBytes / channels] : pixels,
                      sliceBytes / channels);
    }
  }
}
} // namespace clreg
