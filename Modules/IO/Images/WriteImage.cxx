#include "Deflate/GzipFile.h"
#include "IO/Outputs.h"
#include "IO/Paths.h"
#include "Images/Conventions.h"
#include "Images/Mgh.h"
#include "Nifti/NiftiHeader.h"
#include "clregErrors.h"

#include <cmath>
#include <map>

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
    { ".bmp", "BMP" },   { ".tif", "TIFF" },     { ".tiff", "TIFF" }, { ".mgh", "MGH" },   { ".mgz", "MGH" },
    { ".mgh.gz", "MGH" }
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

// Empty if the format loses nothing.
std::string
LossIn(const std::string & format, const Image & image)
{
  const AffineMap & grid = image.view.indexToWorld;
  const Vector      spacing = grid.Scales();
  if (format == "VTK"
        ? !IsNear(grid.WithoutOffset(), AffineMap::Scaling(spacing))
        : (IsPicture(format) || format == "TIFF") && !IsNear(grid, AffineMap::Scaling({ spacing[0], spacing[1], 1 })))
  {
    return "the image's place in physical space";
  }
  if (format == "NIfTI" && !FitsQform(image.view))
  {
    return "a sheared grid in a form that ITK and ANTs read; MetaImage and NRRD can";
  }
  if (format != "NIfTI" && image.kind == PixelKind::Vector && !image.meaning.name.empty())
  {
    return "what the vectors mean, which is " + image.meaning.name;
  }
  if (format == "Meta" && image.kind == PixelKind::Tensor)
  {
    return "that the values are tensors";
  }
  return format == "MGH" && image.view.type == PixelType::Float64 ? "more digits than float32 has" : "";
}

void
PackInto(const std::filesystem::path & plain, const std::filesystem::path & path, int threads)
{
  WatchingTheDisk([&] { GzipFile(plain, path, threads); });
  std::filesystem::remove(plain);
}
} // namespace

bool
HasImageExtension(const std::filesystem::path & path)
{
  return !FormatOf(path).empty();
}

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
  if (image.volumes > 1 && (isPicture || format == "TIFF" || format == "VTK"))
  {
    throw InputError(path + ": this format cannot hold a 4-D series; use NIfTI, MetaImage or NRRD");
  }
  if (format == "TIFF" && BytesOf(type) > 2 && type != PixelType::Float32)
  {
    throw InputError(path + ": TIFF holds only 8- and 16-bit integers and float32");
  }
  if (image.kind == PixelKind::Colour && format == "MGH")
  {
    throw InputError(path + ": MGH cannot hold colours");
  }
  if (image.kind >= PixelKind::Vector && (isPicture || format == "TIFF" || format == "VTK" || format == "MGH"))
  {
    throw InputError(path + ": this format cannot hold vectors; use NIfTI, MetaImage or NRRD");
  }
  if (image.view.components == 4 && format == "JPEG")
  {
    throw InputError(path + ": JPEG cannot hold transparency");
  }
  const std::string loss = LossIn(format, image);
  return loss.empty() ? "" : path + ": this format cannot keep " + loss;
}

void
WriteImage(const Image & image, const std::filesystem::path & path, int threads)
{
  const std::string           extension = ExtensionOf(path);
  const std::filesystem::path name = WithLowerCaseExtension(path);
  const bool                  isPacked = name.extension() == ".gz" || extension == ".mgz";
  const std::filesystem::path plain = isPacked ? name.parent_path() / name.stem() : name;
  if (HasNiftiExtension(path) && HasDataFile(path))
  {
    const std::string stem = name.string().substr(0, name.string().size() - extension.size());
    WriteNifti(image, stem + ".hdr", stem + ".img");
    for (const char * part : { ".hdr", ".img" })
    {
      isPacked ? PackInto(stem + part, stem + part + ".gz", threads) : void();
    }
    return;
  }
  if (HasNiftiExtension(path) || HasMghExtension(path))
  {
    HasMghExtension(path) ? WriteMgh(image, plain) : WriteNifti(image, plain, plain);
  }
  else
  {
    // On a full disk, these end the process or say nothing. Coding can make noise a little larger.
    if (IsPictureFile(path))
    {
      CheckRoomFor(plain, image.view.Bytes() * 3 / 2 + 2048 * image.view.region.size[2]);
    }
    WatchingTheDisk([&] { EncodeAsMeant(image, plain); });
  }
  isPacked ? PackInto(plain, path, threads) : std::filesystem::rename(plain, path);
}
} // namespace clreg
