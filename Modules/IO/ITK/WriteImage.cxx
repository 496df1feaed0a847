#include "IO/Formats.h"
#include "IO/ImageFile.h"
#include "IO/Outputs.h"
#include "Images/Gzip.h"
#include "clregErrors.h"
#include "itkImageIOFactory.h"

namespace clreg
{
namespace
{
itk::ImageIOBase::Pointer
WriterFor(const std::string & path)
{
  RegisterFormats();
  return itk::ImageIOFactory::CreateImageIO(path.c_str(), itk::IOFileModeEnum::WriteMode);
}

bool
IsPicture(const itk::ImageIOBase & io)
{
  const std::string format = io.GetNameOfClass();
  return format == "PNGImageIO" || format == "JPEGImageIO" || format == "BMPImageIO";
}

void
WriteThroughITK(const Image & image, const std::string & path)
{
  const itk::ImageIOBase::Pointer io = WriterFor(path);
  const auto                      dimension = static_cast<unsigned int>(image.dimension);
  const Vector                    spacing = image.view.indexToWorld.Scales();
  const unsigned int              axes = dimension + (image.volumes > 1 ? 1 : 0);
  itk::ImageIORegion              whole(axes);
  io->SetNumberOfDimensions(axes);
  if (image.volumes > 1)
  {
    whole.SetSize(3, image.volumes);
    io->SetDimensions(3, image.volumes);
    io->SetSpacing(3, image.volumeSpacing);
  }
  for (unsigned int axis = 0; axis < dimension; ++axis)
  {
    std::vector<double> direction(axes);
    for (unsigned int row = 0; row < dimension; ++row)
    {
      direction[row] = image.view.indexToWorld.rows[row][axis] / spacing[axis];
    }
    whole.SetSize(axis, image.view.region.size[axis]);
    io->SetDimensions(axis, image.view.region.size[axis]);
    io->SetOrigin(axis, image.view.indexToWorld.rows[axis][3]);
    io->SetSpacing(axis, spacing[axis]);
    io->SetDirection(axis, direction);
  }
  VisitPixelType(image.view.type, [&](auto pixel) { io->SetPixelTypeInfo(&pixel); });
  if (image.kind != PixelKind::Scalar)
  {
    const auto colour = image.view.components == 3 ? itk::IOPixelEnum::RGB : itk::IOPixelEnum::RGBA;
    // NIfTI has colours of bytes alone.
    const bool isColour = image.kind == PixelKind::Colour &&
                          (image.view.type == PixelType::UInt8 || io->GetNameOfClass() != std::string("NiftiImageIO"));
    io->SetPixelType(isColour ? colour : itk::IOPixelEnum::VECTOR);
    io->SetNumberOfComponents(image.view.components);
  }
  io->SetIORegion(whole);
  io->SetFileName(path);
  // On a full disk, these end the process or say nothing. Coding can make noise a little larger.
  if (IsPicture(*io) || io->GetNameOfClass() == std::string("TIFFImageIO"))
  {
    CheckRoomFor(path, image.view.Bytes() * 3 / 2 + 2048 * image.view.region.size[2]);
  }
  try
  {
    io->Write(image.view.pixels);
  }
  catch (const itk::ExceptionObject & error)
  {
    throw std::runtime_error(CauseOf(error));
  }
}

bool
IsNear(const AffineMap & a, const AffineMap & b)
{
  for (int entry = 0; entry < 12; ++entry)
  {
    if (std::abs(a.rows[entry / 4][entry % 4] - b.rows[entry / 4][entry % 4]) > 1e-6)
    {
      return false;
    }
  }
  return true;
}
} // namespace

std::string
CheckImageFormat(const std::string & path, const Image & image)
{
  const std::string               name = WithLowerCaseExtension(path).string();
  const itk::ImageIOBase::Pointer io = WriterFor(name);
  if (io == nullptr)
  {
    throw InputError(path + ": the extension is not that of an image format, such as .nii.gz, .mha, .nrrd or .png");
  }
  if (name != path && HasDataFile(path))
  {
    throw InputError(path + ": this format needs its extension in lower case");
  }
  // These writers would keep only the first slice, or misread the pixels.
  const std::string format = io->GetNameOfClass();
  const PixelType   type = image.view.type;
  const bool        isPicture = IsPicture(*io);
  if (isPicture &&
      (image.dimension != 2 || (type != PixelType::UInt8 && (type != PixelType::UInt16 || format != "PNGImageIO"))))
  {
    throw InputError(path + ": this format holds only 2-D images of uint8 or, for PNG, uint16");
  }
  if (image.volumes > 1 && (format == "TIFFImageIO" || format == "VTKImageIO"))
  {
    throw InputError(path + ": this format cannot hold a 4-D series; use NIfTI, MetaImage or NRRD");
  }
  if (format == "TIFFImageIO" && BytesOf(type) > 2 && type != PixelType::Float32)
  {
    throw InputError(path + ": TIFF holds only 8- and 16-bit integers and float32");
  }
  if (image.kind == PixelKind::Vector && (isPicture || format == "TIFFImageIO" || format == "VTKImageIO"))
  {
    throw InputError(path + ": this format cannot hold vectors; use NIfTI, MetaImage or NRRD");
  }
  if (image.view.components == 4 && format == "JPEGImageIO")
  {
    throw InputError(path + ": JPEG cannot hold transparency");
  }

  const AffineMap & grid = image.view.indexToWorld;
  const Vector      spacing = grid.Scales();
  const bool        keepsGrid = format == "VTKImageIO" ? IsNear(grid.WithoutOffset(), AffineMap::Scaling(spacing))
                                                       : (!isPicture && format != "TIFFImageIO") ||
                                                    IsNear(grid, AffineMap::Scaling({ spacing[0], spacing[1], 1 }));
  return keepsGrid ? "" : path + ": this format cannot keep the image's place in physical space";
}

void
WriteImage(const Image & image, const std::filesystem::path & path, int threads)
{
  const std::string           extension = ExtensionOf(path);
  const std::filesystem::path name = WithLowerCaseExtension(path);
  const std::filesystem::path plain = extension == ".nii.gz" ? name.parent_path() / name.stem() : name;
  WatchingTheDisk([&] { WriteThroughITK(image, plain.string()); });
  if (extension == ".nii.gz")
  {
    WatchingTheDisk([&] { GzipFile(plain, path, threads); });
    std::filesystem::remove(plain);
  }
  else
  {
    std::filesystem::rename(plain, path);
  }
}
} // namespace clreg
