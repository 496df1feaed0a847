#include "Images/Conventions.h"

#include "IO/Axes.h"
#include "IO/Codec.h"
#include "IO/Outputs.h"
#include "IO/Paths.h"
#include "Images/Components.h"
#include "Images/Pictures.h"
#include "Images/TextHeader.h"

#include <iterator>

namespace clreg
{
namespace
{
template <typename TValue>
std::vector<TValue>
ItemsIn(std::string text)
{
  std::replace_if(
    text.begin(), text.end(), [](char c) { return c == '(' || c == ')' || c == ',' || c == '"'; }, ' ');
  std::istringstream stream(text);
  return { std::istream_iterator<TValue>(stream), {} };
}

bool
HasSpatialVectors(const Image & image)
{
  return image.pixels && image.kind == PixelKind::Vector && image.view.components == image.dimension &&
         !IsInteger(image.view.type);
}

// One unit for each axis of space, or one for all.
void
ToMillimetres(Image & image, const std::vector<std::string> & units)
{
  Vector scales{ 1, 1, 1 };
  for (std::size_t axis = 0; !units.empty() && axis < static_cast<std::size_t>(image.dimension); ++axis)
  {
    const std::string & unit = units[std::min(axis, units.size() - 1)];
    scales[axis] = MillimetresIn(unit).value_or(1);
    if (axis == 0 && !MillimetresIn(unit) && unit != "?")
    {
      image.AddWarning("its unit of length, '" + unit.substr(0, 20) + "', is unknown, and was taken for millimetres");
    }
  }
  if (scales != Vector{ 1, 1, 1 })
  {
    image.view.indexToWorld = AffineMap::Scaling(scales) * image.view.indexToWorld;
    image.meaning.millimetres = scales[0];
  }
  static const std::map<std::string, double> seconds{
    { "ms", 1e-3 }, { "msec", 1e-3 }, { "us", 1e-6 }, { "usec", 1e-6 }, { "min", 60 }
  };
  image.volumeSpacing *=
    image.volumes > 1 && units.size() > 3 && seconds.count(units[3]) > 0 ? seconds.at(units[3]) : 1;
}

// ITK turns the grid into LPS, but leaves the values in the file's measurement frame.
Image
AsNrrdMeans(Image image, const std::filesystem::path & path)
{
  auto              fields = NrrdHeaderOf(path).fields;
  const std::string space = Lowercase(fields["space"]);
  const std::string kinds = Lowercase(fields["kinds"]);
  const auto        isIn = [&](const char * longName, const char * shortName)
  { return space.rfind(longName, 0) == 0 || space.rfind(shortName, 0) == 0; };
  AffineMap toWorld = isIn("right-anterior", "ras")  ? FlipXY
                      : isIn("left-anterior", "las") ? AffineMap::Scaling({ 1, -1, 1 })
                                                     : AffineMap();
  if (const auto f = ItemsIn<double>(fields["measurementframe"]); f.size() == 9)
  {
    toWorld = toWorld * MapOfColumns({ f[0], f[1], f[2] }, { f[3], f[4], f[5] }, { f[6], f[7], f[8] });
  }
  if (image.pixels && kinds.find("symmetric-matrix") != std::string::npos && image.view.components == 6)
  {
    image.kind = PixelKind::Tensor;
    image = InOtherAxes(image, image.view.indexToWorld.Orientation().Transposed() * toWorld);
  }
  else if (HasSpatialVectors(image) && kinds.find("vector") != std::string::npos && toWorld.rows != AffineMap().rows)
  {
    image = InOtherAxes(image, toWorld);
  }
  else if (kinds.find("matrix") != std::string::npos && image.pixels)
  {
    image.AddWarning(
      "its matrices are taken for plain values, and not reoriented; store tensors as 3D-symmetric-matrix");
  }
  ToMillimetres(image, ItemsIn<std::string>(fields[fields.count("spaceunits") > 0 ? "spaceunits" : "units"]));
  return image;
}

// Newer VTK writes a direction.
Image
AsVtkMeans(Image image, const std::filesystem::path & path)
{
  auto       fields = VtkHeaderOf(path).fields;
  const auto d = ItemsIn<double>(fields["direction"]);
  image.kind = fields.count("tensors") > 0 && image.view.components == 6 ? PixelKind::Tensor : image.kind;
  if (AffineMap & grid = image.view.indexToWorld; d.size() == 9)
  {
    grid = MapOfColumns({ d[0], d[3], d[6] }, { d[1], d[4], d[7] }, { d[2], d[5], d[8] }, grid({})) *
           AffineMap::Scaling(grid.Scales());
    image.CheckGrid();
  }
  return image;
}

bool
IsNrrd(const std::filesystem::path & path)
{
  return ExtensionOf(path) == ".nrrd" || ExtensionOf(path) == ".nhdr";
}
} // namespace

Image
AsItsHeaderMeans(Image image, const std::filesystem::path & path)
{
  const std::string extension = ExtensionOf(path);
  if (extension == ".mha" || extension == ".mhd")
  {
    ToMillimetres(image, ItemsIn<std::string>(MetaHeaderOf(path).fields["distanceunits"]));
  }
  return IsNrrd(path)          ? AsNrrdMeans(image, path)
         : extension == ".vtk" ? AsVtkMeans(image, path)
         : IsPictureFile(path) ? AsPictureMeans(image, path)
                               : image;
}

void
EncodeAsMeant(const Image & image, const std::filesystem::path & path)
{
  const bool isMarked = IsNrrd(path) && image.kind == PixelKind::Tensor && image.view.components == 6;
  EncodeImage(isMarked ? InOtherAxes(image, image.view.indexToWorld.Orientation()) : image, path.string());
  if (isMarked)
  {
    // SimpleITK has no tensors, so the codec writes vectors.
    const std::string kind = "kinds: vector";
    std::string       file = ContentsWithin(path.string(), 1U << 20U, "tensors");
    WriteText(path, file.replace(file.find(kind), kind.size(), "kinds: 3D-symmetric-matrix"));
  }
}
} // namespace clreg
