#include "Compute/Text.h"
#include "IO/DicomSeries.h"
#include "IO/Reading.h"
#include "Images/Conventions.h"
#include "Images/Decode.h"
#include "Images/Mgh.h"
#include "Images/Pictures.h"
#include "Images/PixelStore.h"
#include "Nifti/NiftiHeader.h"

#include <future>
#include <mutex>
#include <numeric>

namespace clreg
{
namespace
{
// ITK's factories and header parsers keep global state.
std::mutex HeaderMutex;

ImageSource
Open(const std::string & path)
{
  CheckPicture(path);
  const std::scoped_lock lock(HeaderMutex);
  if (CanDecodeImage(path, false))
  {
    return DecodeImage(path, false);
  }
  throw InputError("is not a NIfTI, DICOM, MGH, MetaImage, NRRD, VTK, PNG, TIFF, JPEG or BMP image, or is damaged" +
                   std::string(WithLowerCaseExtension(path) != path ? ", or needs its extension in lower case" : ""));
}

Claim
ClaimOf(const ImageSource & source, const std::string & path)
{
  const std::uintmax_t values =
    std::accumulate(source.size.begin(), source.size.end(), std::uintmax_t{ source.components }, std::multiplies());
  return { path, values, values * BytesOf(HeaderOf(source).view.type) };
}

// The contents are checked beside ITK's reading.
Image
CheckedPixels(const ImageSource & source, const std::vector<PixelStore> & stores)
{
  std::future<void> check =
    std::async(std::launch::async, [&] { std::for_each(stores.begin(), stores.end(), CheckContents); });
  Image image;
  try
  {
    image = ReadPixels(source);
  }
  catch (const std::exception &)
  {
    check.get(); // Its cause is the clearer.
    throw;
  }
  check.get();
  return image;
}

Image
ReadWithCodec(const std::string & path, bool needsPixels)
{
  const ReadableName            name(path);
  const ImageSource             source = Open(name.Get());
  const std::vector<PixelStore> stores = StoresOf(ClaimOf(source, name.Get()));
  for (const PixelStore & store : stores)
  {
    CheckStore(store, needsPixels);
  }
  return AsItsHeaderMeans(needsPixels ? CheckedPixels(source, stores) : HeaderOf(source), path);
}

// Without `channels`, only the header.
Image
Read(const std::string & path, std::optional<Channels> channels, const Image * grid = nullptr)
{
  const FileBeingRead reading(path);
  if (NamesDicom(path))
  {
    return ReadDicom(path, channels, grid);
  }
  CheckReadable(path);
  const auto read = [&]
  {
    const bool needsPixels = channels.has_value();
    Image      image = HasNiftiExtension(path) ? ReadNifti(path, needsPixels)
                       : HasMghExtension(path) ? ReadMgh(path, needsPixels)
                                               : ReadWithCodec(path, needsPixels);
    if (!channels)
    {
      return image;
    }
    image.CheckHasFinitePixel();
    return WithChannels(image, *channels);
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
  return HasNiftiExtension(path) || HasMghExtension(path) || CanDecodeImage(name.Get(), false);
}

std::vector<std::filesystem::path>
DataFilesOf(const std::string & path)
{
  if (HasNiftiExtension(path) && HasDataFile(path))
  {
    return { PartOfPair(path, ".img") };
  }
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
