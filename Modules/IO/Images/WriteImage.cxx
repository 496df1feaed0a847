#include "Deflate/GzipFile.h"
#include "IO/Codec.h"
#include "IO/Outputs.h"
#include "IO/Paths.h"
#include "clregErrors.h"

#include <cmath>

namespace clreg
{
namespace
{
// Empty if there is none.
std::string
FormatOf(const std::filesystem::path & path)
{
  static const std::map<std::string, std::string> formats{
    { ".nii", "NIfTI" }, { ".nii.gz", "NIfTI" }, { ".nia", "NIfTI" }, { ".hdr", "NIfTI" }, { ".hdr.gz", "NIfTI" },
    { ".img", "NIfTI" }, { ".img.gz", "NIfTI" }, { ".mha", "Meta" },  { ".mhd", "Meta" },  { ".nrrd", "NRRD" },
    { ".nhdr", "NRRD" }, { ".vtk", "VTK" },      { ".png", "PNG" },   { ".jpg", "JPEG" },  { ".jpeg", "JPEG" },
    { ".bmp", "BMP" },   { ".tif", "TIFF" },     { ".tiff", "TIFF" }
  };
  const auto format = formats.find(ExtensionOf(path));
  return format != formats.end() ? format->second : "";
}

bool
IsPicture(const std::string & format)
{
  return format == "PNG" || format == "JPEG" || format == "BMP";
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
  const std::string format = FormatOf(path);
  if (format.empty())
  {
    throw InputError(path + ": the extension is not that of an image format, such as .nii.gz, .mha, .nrrd or .png");
  }
  if (WithLowerCaseExtension(path) != path && HasDataFile(path))
  {
    throw InputError(path + ": this format needs its extension in lower case");
  }
  // These writers would keep only the first slice, or misread the pixels.
  const PixelType type = image.view.type;
  const bool      isPicture = IsPicture(format);
  if (isPicture &&
      (image.dimension != 2 || (type != PixelType::UInt8 && (type != PixelType::UInt16 || format != "PNG"))))
  {
    throw InputError(path + ": this format holds only 2-D images of uint8 or, for PNG, uint16");
  }
  if (image.volumes > 1 && (format == "TIFF" || format == "VTK"))
  {
    throw InputError(path + ": this format cannot hold a 4-D series; use NIfTI, MetaImage or NRRD");
  }
  if (format == "TIFF" && BytesOf(type) > 2 && type != PixelType::Float32)
  {
    throw InputError(path + ": TIFF holds only 8- and 16-bit integers and float32");
  }
  if (image.kind == PixelKind::Vector && (isPicture || format == "TIFF" || format == "VTK"))
  {
    throw InputError(path + ": this format cannot hold vectors; use NIfTI, MetaImage or NRRD");
  }
  if (image.view.components == 4 && format == "JPEG")
  {
    throw InputError(path + ": JPEG cannot hold transparency");
  }

  const AffineMap & grid = image.view.indexToWorld;
  const Vector      spacing = grid.Scales();
  const bool        keepsGrid = format == "VTK" ? IsNear(grid.WithoutOffset(), AffineMap::Scaling(spacing))
                                                : (!isPicture && format != "TIFF") ||
                                             IsNear(grid, AffineMap::Scaling({ spacing[0], spacing[1], 1 }));
  return keepsGrid ? "" : path + ": this format cannot keep the image's place in physical space";
}

void
WriteImage(const Image & image, const std::filesystem::path & path, int threads)
{
  const std::string           extension = ExtensionOf(path);
  const std::filesystem::path name = WithLowerCaseExtension(path);
  const std::filesystem::path plain = extension == ".nii.gz" ? name.parent_path() / name.stem() : name;
  // On a full disk, these end the process or say nothing. Coding can make noise a little larger.
  if (IsPicture(FormatOf(path)) || FormatOf(path) == "TIFF")
  {
    CheckRoomFor(plain, image.view.Bytes() * 3 / 2 + 2048 * image.view.region.size[2]);
  }
  WatchingTheDisk([&] { EncodeImage(image, plain.string()); });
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
