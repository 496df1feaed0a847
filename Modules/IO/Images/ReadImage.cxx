#include "Compute/Text.h"
#include "Formats/Formats.h"
#include "Formats/Mgh.h"
#include "IO/DicomSeries.h"
#include "IO/Paths.h"
#include "IO/Reading.h"
#include "Images/PixelStore.h"
#include "Nifti/NiftiHeader.h"

#include <cstring>

namespace clreg
{
namespace
{
// Pictures are known by their first bytes, since their extensions vary and are often wrong. Null for other files.
ImageReader *
ReaderFor(const std::string & path)
{
  const std::string extension = ExtensionOf(path);
  const std::string start = std::filesystem::is_regular_file(path) ? StartOf(path, 4) : "";
  return HasNiftiExtension(path)                                             ? ReadNifti
         : HasMghExtension(path)                                             ? ReadMgh
         : extension == ".mha" || extension == ".mhd"                        ? ReadMetaImage
         : extension == ".nrrd" || extension == ".nhdr"                      ? ReadNrrd
         : extension == ".vtk"                                               ? ReadVtkImage
         : start == "\x89PNG"                                                ? ReadPng
         : start.rfind("\xFF\xD8\xFF", 0) == 0                               ? ReadJpeg
         : start.rfind("BM", 0) == 0 && extension == ".bmp"                  ? ReadBmp
         : start.rfind("II", 0) == 0 || start.rfind({ 'M', 'M', 0 }, 0) == 0 ? ReadTiff
                                                                             : nullptr;
}

// In a DICOM folder, the number after @ is a series' own, which its reader looks for.
std::string
PathWithoutVolume(const std::string & argument)
{
  const std::size_t mark = argument.rfind('@');
  const std::string path = argument.substr(0, mark);
  const bool        isNumber = mark != std::string::npos && mark + 1 < argument.size() && argument.size() - mark < 12 &&
                        argument.find_first_not_of("0123456789", mark + 1) == std::string::npos;
  std::error_code ignored;
  return isNumber && !std::filesystem::exists(argument, ignored) && !NamesDicom(path) ? path : argument;
}

// A copy, so that the rest of the series is let go. A frame of a film is 2-D.
Image
VolumeOf(const Image & series, std::int64_t volume)
{
  if (volume >= series.volumes)
  {
    throw InputError("has no volume " + std::to_string(volume) + ": they are counted from 0 to " +
                     std::to_string(series.volumes - 1));
  }
  Image one = series;
  one.volumes = 1;
  if (series.pixels)
  {
    one = WithRoom(one);
    std::memcpy(one.view.pixels, series.ViewOf(volume).pixels, one.view.Bytes());
  }
  return series.isPlaced ? one : Flattened(one);
}

// Without `channels`, only the header.
Image
Read(const std::string & argument, std::optional<Channels> channels, const Image * grid = nullptr)
{
  const std::string   path = PathWithoutVolume(argument);
  const FileBeingRead reading(path);
  const bool          isDicom = NamesDicom(path);
  const bool          isFolder = !isDicom && std::filesystem::is_directory(path);
  isDicom || isFolder ? void() : CheckReadable(path);
  const auto read = [&]
  {
    ImageReader * const reader = isDicom ? nullptr : isFolder ? ReadFrameFolder : ReaderFor(path);
    if (!isDicom && reader == nullptr)
    {
      throw InputError("is not a NIfTI, DICOM, MGH, MetaImage, NRRD, VTK, PNG, TIFF, JPEG or BMP image, or is damaged");
    }
    Image image = isDicom ? ReadDicom(path, channels.has_value(), grid) : reader(path, channels.has_value());
    image = path != argument ? VolumeOf(image, std::stoll(argument.substr(path.size() + 1))) : image;
    channels ? image.CheckHasFinitePixel() : void();
    return channels ? WithChannels(image, *channels) : image;
  };
  Image image = Naming(path, read);
  image.warning.insert(0, image.warning.empty() ? "" : path + ": ");
  return image;
}
} // namespace

bool
IsImageFile(const std::string & path)
{
  CheckReadable(path);
  return ReaderFor(path) != nullptr;
}

Image
ReadImageHeader(const std::string & path)
{
  Image header = Read(path, {});
  header.volumes = 1;
  header.kind = PixelKind::Scalar;
  header.view.components = 1;
  return header;
}

Image
ReadSeries(const std::string & path, Channels channels, const Image * grid)
{
  return Read(path, channels, grid);
}

Image
ReadImage(const std::string & path, Channels channels)
{
  Image image = ReadSeries(path, channels);
  Naming(path, [&] { image.CheckIsOneVolume(); });
  return image;
}
} // namespace clreg
