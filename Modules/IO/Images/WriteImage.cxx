#include "Deflate/GzipFile.h"
#include "Formats/Formats.h"
#include "Formats/Mgh.h"
#include "IO/Axes.h"
#include "IO/Outputs.h"
#include "IO/Paths.h"
#include "Nifti/NiftiHeader.h"
#include "clregErrors.h"

#include <map>

namespace clreg
{
namespace
{
// Null if there is none.
ImageWriter *
WriterFor(const std::filesystem::path & path)
{
  static const std::map<std::string, ImageWriter *> writers{
    { ".mha", WriteMetaImage }, { ".mhd", WriteMetaImage }, { ".nrrd", WriteNrrd }, { ".nhdr", WriteNrrd },
    { ".vtk", WriteVtkImage },  { ".png", WritePng },       { ".jpg", WriteJpeg },  { ".jpeg", WriteJpeg },
    { ".bmp", WriteBmp },       { ".tif", WriteTiff },      { ".tiff", WriteTiff }
  };
  const auto writer = writers.find(ExtensionOf(path));
  return HasNiftiExtension(path)   ? WriteNifti
         : HasMghExtension(path)   ? WriteMgh
         : writer != writers.end() ? writer->second
                                   : nullptr;
}

// What the format cannot hold. Empty if it holds all.
std::string
LossIn(ImageWriter * writer, bool isOme, const Image & image)
{
  const PixelType type = image.view.type;
  const bool      hasNoScale = writer == WriteJpeg || writer == WriteBmp;
  const bool      isFlat = hasNoScale || writer == WritePng;
  const bool      isPlain = isFlat || writer == WriteTiff || writer == WriteVtkImage;
  if (isFlat &&
      (image.dimension != 2 || (type != PixelType::UInt8 && (type != PixelType::UInt16 || writer != WritePng))))
  {
    return "anything but 2-D images of uint8 or, for PNG, uint16";
  }
  const AffineMap & grid = image.view.indexToWorld;
  const AffineMap   kept =
    AffineMap::Translation(writer == WriteVtkImage || (writer == WriteTiff && isOme) ? grid({}) : Vector{}) *
    (hasNoScale ? AffineMap() : AffineMap::Scaling(grid.Scales()));
  const std::vector<std::pair<bool, std::string>> losses{
    { isPlain && writer != WriteTiff && image.volumes > 1, "a 4-D series" },
    { (isPlain || writer == WriteMgh) && writer != WriteTiff && image.kind == PixelKind::Channels, "channels" },
    { (isPlain || writer == WriteMgh) && image.kind >= PixelKind::Vector &&
        (writer != WriteVtkImage || image.view.components > 3),
      "vectors" },
    { writer == WriteMgh && image.kind == PixelKind::Colour, "colours" },
    { writer == WriteJpeg && image.view.components == 4, "transparency" },
    { writer == WriteJpeg && image.meaning.intent == Meaning::Labels, "labels, whose values it would blend" },
    { writer == WriteTiff && isOme && IsInteger(type) && BytesOf(type) == 8, "64-bit integers" },
    { writer == WriteMetaImage && image.kind == PixelKind::Tensor, "tensors" },
    { writer != WriteNifti && image.kind == PixelKind::Vector && !image.meaning.name.empty(),
      "what the vectors mean, which is " + image.meaning.name },
    { isPlain && image.isPlaced && FarthestApart(grid, kept, image.view.region.size) > 1e-3,
      "the image's place in physical space" }
  };
  const auto loss = std::find_if(losses.begin(), losses.end(), [](const auto & one) { return one.first; });
  return loss != losses.end() ? loss->second : "";
}
} // namespace

bool
HasImageExtension(const std::filesystem::path & path)
{
  return WriterFor(path) != nullptr;
}

std::string
CheckImageFormat(const std::string & path, const Image & image)
{
  ImageWriter * const writer = WriterFor(path);
  if (writer == nullptr)
  {
    throw InputError(path + ": the extension is not that of an image format, such as .nii.gz, .mha, .nrrd or .png");
  }
  if (WithLowerCaseExtension(path) != path && HasDataFile(path))
  {
    throw InputError(path + ": this format needs its extension in lower case");
  }
  if (const std::string loss = LossIn(writer, NamesOmeTiff(path), image); !loss.empty())
  {
    throw InputError(path + ": this format cannot hold " + loss + "; write .nii.gz");
  }
  return writer == WriteNifti && !FitsQform(image.view)
           ? path + ": this format cannot keep a sheared grid in a form that ITK and ANTs read; MetaImage and NRRD can"
         : writer == WriteMgh && image.view.type == PixelType::Float64
           ? path + ": this format cannot keep more digits than float32 has"
           : "";
}

void
WriteImage(const Image & image, const std::filesystem::path & path, int threads)
{
  const std::filesystem::path name = WithLowerCaseExtension(path);
  const bool                  isPacked = name.extension() == ".gz" || name.extension() == ".mgz";
  const std::filesystem::path plain = isPacked ? name.parent_path() / name.stem() : path;
  WriterFor(path)(image, plain);
  for (std::size_t n = 0; isPacked && n < FilesOfOutput(path).size(); ++n)
  {
    WatchingTheDisk([&] { GzipFile(FilesOfOutput(plain)[n], FilesOfOutput(path)[n], threads); });
    std::filesystem::remove(FilesOfOutput(plain)[n]);
  }
}
} // namespace clreg
