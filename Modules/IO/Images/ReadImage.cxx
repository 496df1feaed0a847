#include "Compute/Text.h"
#include "Dicom/Dicom.h"
#include "IO/Reading.h"
#include "Images/Decode.h"
#include "Images/Gzip.h"
#include "Images/Pictures.h"
#include "Images/PixelStore.h"

#include <future>
#include <mutex>
#include <numeric>

namespace clreg
{
namespace
{
// ITK's factories and header parsers keep global state.
std::mutex HeaderMutex;

bool
IsNifti2(const std::string & path)
{
  const std::string magic = StartOf(path, 7).substr(4);
  return magic == "n+2" || magic == "ni2";
}

ImageSource
Open(const std::string & path)
{
  CheckPicture(path);
  const std::scoped_lock lock(HeaderMutex);
  if (CanDecodeImage(path, false))
  {
    return DecodeImage(path, false);
  }
  if (IsNifti2(path))
  {
    throw InputError("is NIfTI-2, which this version of ITK cannot read; save it as NIfTI-1");
  }
  throw InputError("is not a NIfTI, DICOM, MetaImage, NRRD, VTK, PNG, TIFF, JPEG or BMP image, or is damaged" +
                   std::string(WithLowerCaseExtension(path) != path ? ", or needs its extension in lower case" : ""));
}

Claim
ClaimOf(const ImageSource & source, const std::string & path)
{
  const std::uintmax_t values =
    std::accumulate(source.size.begin(), source.size.end(), std::uintmax_t{ source.components }, std::multiplies());
  return { path, values, values * BytesOf(HeaderOf(source).view.type) };
}

// A grid needs no pixels, so a data file may be absent.
void
CheckStores(const Claim & claim, bool needsPixels)
{
  for (const PixelStore & store : StoresOf(claim))
  {
    if ((needsPixels || std::filesystem::exists(store.file)) && !CheckLength(store))
    {
      CheckContents(store);
    }
  }
}

// The contents are checked beside ITK's reading, which a length in doubt must wait for.
Image
CheckedPixels(const ImageSource & source, const Claim & claim, Channels channels)
{
  std::future<std::string> warning =
    std::async(std::launch::async, [&] { return CheckContents(claim, source.components > 1); });
  Image image;
  try
  {
    image = ReadPixels(source, channels);
  }
  catch (const std::exception &)
  {
    warning.get(); // Its cause is the clearer.
    throw;
  }
  image.warning = warning.get();
  return image;
}

// Without `channels`, only the header.
Image
Read(const std::string & path, std::optional<Channels> channels)
{
  if (NamesDicom(path))
  {
    return ReadDicom(path, channels);
  }
  const FileBeingRead reading(path);
  const ReadableName  name(path);
  const auto          read = [&]
  {
    const ImageSource source = Open(name.Get());
    const Claim       claim = ClaimOf(source, name.Get());
    CheckStores(claim, channels.has_value());
    return channels ? CheckedPixels(source, claim, *channels) : HeaderOf(source);
  };
  try
  {
    Image image = Naming(path, read);
    image.warning.insert(0, image.warning.empty() ? "" : path + ": ");
    return image;
  }
  catch (const CodecError & error)
  {
    throw InputError(path + (HasDataFile(path) ? ": it or its data file cannot be read: " : ": cannot be read: ") +
                     error.what());
  }
}
} // namespace

bool
IsImageFile(const std::string & path)
{
  const ReadableName     name(path);
  const std::scoped_lock lock(HeaderMutex);
  return CanDecodeImage(name.Get(), false);
}

std::vector<std::filesystem::path>
DataFilesOf(const std::string & path)
{
  std::vector<std::filesystem::path> files;
  for (const PixelStore & store : HasDataFile(path) && std::filesystem::is_regular_file(path)
                                    ? Naming(path, [&] { return StoresOf({ path }); })
                                    : std::vector<PixelStore>())
  {
    files.push_back(store.file);
  }
  return files;
}

Image
ReadImageHeader(const std::string & path)
{
  Image header = Read(path, {});
  header.volumes = 1;
  return header;
}

Image
ReadSeries(const std::string & path, Channels channels)
{
  return Read(path, channels);
}

Image
ReadImage(const std::string & path, Channels channels)
{
  Image image = ReadSeries(path, channels);
  Naming(path, [&] { image.CheckIsOneVolume(); });
  return image;
}
} // namespace clreg
