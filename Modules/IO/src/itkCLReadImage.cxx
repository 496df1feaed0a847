#include "ImageFile.h"

#include "Dicom.h"
#include "Formats.h"
#include "HostMemory.h"
#include "clregErrors.h"
#include "itkCLImageIO.h"
#include "itkImageIOFactory.h"
#include "itk_zlib.h"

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
  std::array<char, 8> start{};
  gzFile              file = gzopen(path.c_str(), "rb");
  gzread(file, start.data(), start.size());
  gzclose(file);
  const std::string magic(&start[4], 3);
  return magic == "n+2" || magic == "ni2";
}

itk::ImageIOBase::Pointer
Open(const std::string & path)
{
  const std::lock_guard     lock(HeaderMutex);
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

Image
Read(const std::string & path, const std::function<Image(itk::ImageIOBase &)> & read)
{
  const ReadableName name(path);
  try
  {
    return read(*Open(name.Get()));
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

Image
Image::Blank(PixelType type, PixelKind pixelKind, int components) const
{
  Image blank = *this;
  blank.kind = pixelKind;
  blank.view.type = type;
  blank.view.components = components;
  blank.pixels = HostPool().Take(blank.view.Bytes() * volumes);
  blank.view.pixels = blank.pixels.get();
  return blank;
}

bool
IsImageFile(const std::string & path)
{
  const ReadableName    name(path);
  const std::lock_guard lock(HeaderMutex);
  return ReaderFor(name.Get()) != nullptr;
}

Image
ReadImageHeader(const std::string & path)
{
  Image header = NamesDicom(path) ? ReadDicom(path, {}) : Read(path, HeaderOf);
  header.volumes = 1;
  return header;
}

Image
ReadSeries(const std::string & path, Channels channels)
{
  return NamesDicom(path) ? ReadDicom(path, channels)
                          : Read(path, [channels](itk::ImageIOBase & io) { return ReadPixels(io, channels); });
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
