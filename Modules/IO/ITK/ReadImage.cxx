#include "IO/ImageFile.h"

#include "Dicom/Dicom.h"
#include "IO/Formats.h"
#include "IO/PixelStore.h"
#include "ITK/ImageIO.h"
#include "Images/Gzip.h"
#include "Images/Pictures.h"
#include "clregErrors.h"
#include "itkImageIOFactory.h"

#include <future>
#include <mutex>

namespace clreg
{
namespace
{
// ITK's factories and header parsers keep global state.
std::mutex HeaderMutex;

itk::ImageIOBase::Pointer
ReaderFor(const std::string & path)
{
  RegisterFormats();
  return itk::ImageIOFactory::CreateImageIO(path.c_str(), itk::IOFileModeEnum::ReadMode);
}

bool
IsNifti2(const std::string & path)
{
  const std::string magic = StartOf(path, 7).substr(4);
  return magic == "n+2" || magic == "ni2";
}

itk::ImageIOBase::Pointer
Open(const std::string & path)
{
  CheckPicture(path);
  const std::scoped_lock    lock(HeaderMutex);
  itk::ImageIOBase::Pointer io = ReaderFor(path);
  if (io == nullptr && IsNifti2(path))
  {
    throw InputError("is NIfTI-2, which this version of ITK cannot read; save it as NIfTI-1");
  }
  if (io == nullptr)
  {
    throw InputError("is not a NIfTI, DICOM, MetaImage, NRRD, VTK, PNG, TIFF, JPEG or BMP image, or is damaged" +
                     std::string(WithLowerCaseExtension(path) != path ? ", or needs its extension in lower case" : ""));
  }
  io->SetFileName(path);
  io->ReadImageInformation();
  return io;
}

Claim
ClaimOf(const itk::ImageIOBase & io)
{
  return { io.GetFileName(), static_cast<std::uintmax_t>(io.GetImageSizeInComponents()),
           static_cast<std::uintmax_t>(io.GetImageSizeInBytes()) };
}

// A grid needs no pixels, so a data file may be absent.
Image
CheckedHeader(itk::ImageIOBase & io)
{
  Image header = HeaderOf(io);
  for (const PixelStore & store : StoresOf(ClaimOf(io)))
  {
    if (std::filesystem::exists(store.file) && !CheckLength(store))
    {
      CheckContents(store);
    }
  }
  return header;
}

// The contents are checked beside ITK's reading, which a length in doubt must wait for.
Image
CheckedPixels(itk::ImageIOBase & io, Channels channels)
{
  CheckedHeader(io);
  for (const PixelStore & store : StoresOf(ClaimOf(io)))
  {
    CheckLength(store);
  }
  const auto check = [claim = ClaimOf(io), hasVectors = io.GetNumberOfComponents() > 1]
  { return CheckContents(claim, hasVectors); };
  std::future<std::string> warning = std::async(std::launch::async, check);
  Image                    image;
  try
  {
    image = ReadPixels(io, channels);
  }
  catch (const std::exception &)
  {
    warning.get(); // Its cause is the clearer.
    throw;
  }
  image.warning = warning.get();
  return image;
}

Image
Read(const std::string & path, const std::function<Image(itk::ImageIOBase &)> & read)
{
  const FileBeingRead reading(path);
  const ReadableName  name(path);
  try
  {
    Image image = read(*Open(name.Get()));
    image.warning.insert(0, image.warning.empty() ? "" : path + ": ");
    return image;
  }
  catch (const InputError & error)
  {
    throw InputError(path + ": " + error.what());
  }
  catch (const itk::ExceptionObject & error)
  {
    throw InputError(path + (HasDataFile(path) ? ": it or its data file cannot be read: " : ": cannot be read: ") +
                     CauseOf(error));
  }
}
} // namespace

bool
IsImageFile(const std::string & path)
{
  const ReadableName     name(path);
  const std::scoped_lock lock(HeaderMutex);
  return ReaderFor(name.Get()) != nullptr;
}

std::vector<std::filesystem::path>
DataFilesOf(const std::string & path)
{
  std::vector<std::filesystem::path> files;
  const auto                         list = [&files](itk::ImageIOBase & io)
  {
    for (const PixelStore & store : StoresOf(ClaimOf(io)))
    {
      files.push_back(store.file);
    }
    return Image();
  };
  if (HasDataFile(path))
  {
    Read(path, list);
  }
  return files;
}

Image
ReadImageHeader(const std::string & path)
{
  Image header = NamesDicom(path) ? ReadDicom(path, {}) : Read(path, CheckedHeader);
  header.volumes = 1;
  return header;
}

Image
ReadSeries(const std::string & path, Channels channels)
{
  return NamesDicom(path) ? ReadDicom(path, channels)
                          : Read(path, [channels](itk::ImageIOBase & io) { return CheckedPixels(io, channels); });
}

Image
ReadImage(const std::string & path, Channels channels)
{
  Image image = ReadSeries(path, channels);
  if (image.volumes > 1)
  {
    throw InputError(path + ": is 4-D, a series of " + std::to_string(image.volumes) +
                     " volumes, which only apply takes; extract one");
  }
  return image;
}
} // namespace clreg
