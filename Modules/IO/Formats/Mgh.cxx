#include "Formats/Mgh.h"

#include "IO/Axes.h"
#include "IO/Outputs.h"
#include "IO/Paths.h"
#include "Images/BinaryHeader.h"
#include "Images/Components.h"
#include "Images/PixelStore.h"
#include "clregErrors.h"

#include <cmath>
#include <map>

// All is big-endian: version, size, frames, type, degrees of freedom, a flag, the geometry; the pixels; the repetition
// time.
namespace clreg
{
namespace
{
constexpr std::size_t MghHeaderBytes = 284;
constexpr std::size_t GeometryAt = 30;

const std::map<int, PixelType> MghTypes{ { 0, PixelType::UInt8 },
                                         { 1, PixelType::Int32 },
                                         { 3, PixelType::Float32 },
                                         { 4, PixelType::Int16 },
                                         { 10, PixelType::UInt16 } };

std::array<Vector *, 5>
VectorsOf(VolumeGeometry & geometry)
{
  return { &geometry.spacing, geometry.axes.data(), &geometry.axes[1], &geometry.axes[2], &geometry.centre };
}

Vector
HalfOf(const Index & size, double sign)
{
  return AffineMap::Scaling({ sign / 2, sign / 2, sign / 2 })(
    { static_cast<double>(size[0]), static_cast<double>(size[1]), static_cast<double>(size[2]) });
}

// Older readers lack unsigned shorts.
PixelType
StoredTypeOf(const Image & image)
{
  const PixelType type = image.view.type;
  const auto      fitsInt32 = [&](auto pixel)
  {
    const auto * first = HostData<decltype(pixel)>(image.pixels);
    return std::all_of(first, first + image.ValueCount(),
                       [](double value) { return value >= -0x1p31 && value < 0x1p31; });
  };
  if (IsInteger(type) && !VisitPixelType(type, fitsInt32))
  {
    throw InputError("MGH cannot hold integers beyond 32 signed bits");
  }
  if (type == PixelType::Float64 && HoldsLabels(image) &&
      image.As(PixelType::Float32).As(type).Bytes() != image.Bytes())
  {
    throw InputError("MGH's float32 cannot hold these labels; set --type int32, or write .nii.gz");
  }
  return !IsInteger(type)                                      ? PixelType::Float32
         : type == PixelType::UInt8                            ? type
         : type == PixelType::Int8 || type == PixelType::Int16 ? PixelType::Int16
                                                               : PixelType::Int32;
}
} // namespace

VolumeGeometry
VolumeGeometry::Of(const Image & image)
{
  const AffineMap grid = FlipXY * image.view.indexToWorld;
  VolumeGeometry  geometry{ image.view.region.size, grid.Scales() };
  for (int axis = 0; axis < 3; ++axis)
  {
    geometry.axes[axis] = UnitVector({ grid.rows[0][axis], grid.rows[1][axis], grid.rows[2][axis] });
  }
  geometry.centre = grid(HalfOf(geometry.size, 1));
  return geometry;
}

AffineMap
VolumeGeometry::IndexToWorld() const
{
  return FlipXY * MapOfColumns(axes[0], axes[1], axes[2], centre) * AffineMap::Scaling(spacing) *
         AffineMap::Translation(HalfOf(size, -1));
}

bool
HasMghExtension(const std::filesystem::path & path)
{
  return ExtensionOf(path) == ".mgh" || ExtensionOf(path) == ".mgz" || ExtensionOf(path) == ".mgh.gz";
}

Image
ReadMgh(const std::filesystem::path & path, bool needsPixels)
{
  const BinaryHeader header{ StartOf(path, MghHeaderBytes), true };
  const auto         integer = [&](std::size_t n) { return header.Get<std::int32_t>(4 * n); };
  // The version's second byte says what FreeSurfer meant the volume for.
  const int purpose = integer(0) / 256;
  if (integer(0) % 256 != 1 || purpose > 2 || MghTypes.count(integer(5)) == 0)
  {
    throw InputError("is not an MGH image of a known version and pixel type, or is damaged");
  }
  VolumeGeometry geometry{ { integer(1), integer(2), integer(3) } };
  Image          image;
  image.spaceCode = header.Get<std::int16_t>(GeometryAt - 2) > 0 ? 1 : 0;
  for (std::size_t n = 0; n < 15 && image.spaceCode > 0; ++n)
  {
    (*VectorsOf(geometry)[n / 3])[n % 3] = header.Get<float>(GeometryAt + 4 * n);
  }
  image.warning =
    image.spaceCode > 0 ? "" : "gives no geometry, so it is coronal, with voxels of 1 mm, as in FreeSurfer";
  image.view.region.size = geometry.size;
  image.view.indexToWorld = geometry.IndexToWorld();
  image.view.type = MghTypes.at(integer(5));
  image.volumes = integer(4);
  image.meaning.intent = purpose == 1 ? Meaning::Labels : Meaning::None;
  image.CheckGrid();
  PixelStore store{ path, false, IsGzip(path) ? Encoding::Deflated : Encoding::Raw };
  (IsGzip(path) ? store.skipped : store.offset) = MghHeaderBytes;
  store.size = image.view.Bytes() * image.volumes;
  BinaryHeader footer{ std::string(4, 0), true };
  image = ReadStores({ store }, image, needsPixels, true, &footer.bytes);
  image.volumeSpacing = std::isnormal(footer.Get<float>(0)) ? std::abs(footer.Get<float>(0)) / 1000.0 : 1;
  return image;
}

void
WriteMgh(const Image & image, const std::filesystem::path & path)
{
  const PixelType type = StoredTypeOf(image);
  const auto      code =
    std::find_if(MghTypes.begin(), MghTypes.end(), [type](const auto & one) { return one.second == type; });
  VolumeGeometry                    geometry = VolumeGeometry::Of(image);
  BinaryHeader                      header{ std::string(MghHeaderBytes, 0), true };
  const std::array<std::int64_t, 6> integers{
    1, geometry.size[0], geometry.size[1], geometry.size[2], image.volumes, code->first
  };
  for (std::size_t n = 0; n < integers.size(); ++n)
  {
    header.Put(4 * n, static_cast<std::int32_t>(integers[n]));
  }
  header.Put(GeometryAt - 2, std::int16_t{ 1 });
  for (std::size_t n = 0; n < 15; ++n)
  {
    header.Put(GeometryAt + 4 * n, static_cast<float>((*VectorsOf(geometry)[n / 3])[n % 3]));
  }
  std::string bytes(image.As(type).Bytes());
  SwapBytes(bytes.data(), image.ValueCount(), type);
  // After the repetition time come the flip angle, echo time, inversion time and field of view.
  bytes +=
    BytesOfNumber(static_cast<float>(image.volumes > 1 ? 1000 * image.volumeSpacing : 0), true) + std::string(16, 0);
  WriteText(path, header.bytes);
  AppendBytes(path, bytes);
}
} // namespace clreg
