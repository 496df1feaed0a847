#include "Nifti/NiftiHeader.h"

#include "IO/Axes.h"
#include "IO/Paths.h"
#include "Images/BinaryHeader.h"
#include "Images/PixelStore.h"
#include "clregErrors.h"

#include <cmath>

namespace clreg
{
namespace
{
constexpr std::array<std::int32_t, 3> HeaderBytes{ 348, 348, 540 }; // By version.

// Calls `visit(member, offset, a zero of the stored type)`.
template <typename THeader, typename TVisit>
void
VisitFields(THeader & header, TVisit && visit)
{
  const auto field = [&](auto * first, int count, std::size_t inOne, auto one, std::size_t inTwo, auto two)
  {
    for (int n = 0; n < count; ++n)
    {
      header.version == 2 ? visit(first[n], inTwo + n * sizeof two, two) : visit(first[n], inOne + n * sizeof one, one);
    }
  };
  constexpr std::int16_t half = 0;
  field(header.dim.data(), 8, 40, half, 16, std::int64_t{});
  field(header.pixdim.data(), 8, 76, 0.0F, 104, 0.0);
  field(&header.datatype, 1, 70, half, 12, half);
  field(&header.bitpix, 1, 72, half, 14, half);
  field(&header.voxOffset, 1, 108, 0.0F, 168, std::int64_t{});
  if (header.version == 0)
  {
    return;
  }
  field(&header.sclSlope, 1, 112, 0.0F, 176, 0.0);
  field(&header.sclInter, 1, 116, 0.0F, 184, 0.0);
  field(&header.xyztUnits, 1, 123, std::uint8_t{}, 500, 0);
  field(&header.toffset, 1, 136, 0.0F, 216, 0.0);
  field(&header.qformCode, 1, 252, half, 344, 0);
  field(&header.sformCode, 1, 254, half, 348, 0);
  field(header.quatern.data(), 3, 256, 0.0F, 352, 0.0);
  field(header.qoffset.data(), 3, 268, 0.0F, 376, 0.0);
  for (std::size_t row = 0; row < 3; ++row)
  {
    field(header.srow.rows[row].data(), 4, 280 + 16 * row, 0.0F, 400 + 32 * row, 0.0);
  }
  field(&header.intentCode, 1, 68, half, 504, 0);
  field(header.intentP.data(), 3, 56, 0.0F, 80, 0.0);
}

std::size_t
IntentNameAt(int version)
{
  return version == 2 ? 508 : 328;
}
} // namespace

AffineMap
NiftiHeader::Qform() const
{
  // Floats cannot tell a half turn from one that falls just short of it.
  const bool   isHalfTurn = 1 - std::pow(std::hypot(quatern[0], quatern[1], quatern[2]), 2) < 1e-7;
  const auto   step = [this](int axis) { return pixdim[axis] == 0 && dim[axis] == 1 ? 1 : std::abs(pixdim[axis]); };
  const Vector part =
    isHalfTurn ? Vector{ 2 * quatern[0], 2 * quatern[1], 2 * quatern[2] } : quatern; // Cut to length 1.
  return AffineMap::Translation(qoffset) * RotationOfVersor(part) *
         AffineMap::Scaling({ step(1), step(2), pixdim[0] < 0 ? -step(3) : step(3) });
}

std::string
NiftiHeader::Encoded() const
{
  BinaryHeader stored{ std::string(HeaderBytes[version] + 4, 0), isBigEndian };
  NiftiHeader  fields = *this;
  fields.voxOffset = isPair ? 0 : static_cast<double>(stored.bytes.size());
  stored.Put(0, HeaderBytes[version]);
  VisitFields(fields, [&](auto value, std::size_t offset, auto type)
              { stored.Put(offset, static_cast<decltype(type)>(value)); });
  intentName.copy(&stored.bytes[IntentNameAt(version)], 15);
  const std::string magic = (isPair ? "ni" : "n+") + (version == 2 ? std::string("2\0\r\n\032\n", 6) : "1");
  return stored.bytes.replace(version == 2 ? 4 : 344, magic.size(), magic);
}

bool
FitsQform(const OutputView & view)
{
  const AffineMap & grid = view.indexToWorld;
  return FarthestApart(grid, AffineMap::Translation(grid({})) * grid.Orientation() * AffineMap::Scaling(grid.Scales()),
                       view.region.size) <= FormTolerance;
}

bool
HasNiftiExtension(const std::filesystem::path & path)
{
  const std::string extension = ExtensionOf(path).substr(0, 4);
  return (extension == ".nii" || extension == ".hdr" || extension == ".img") &&
         (ExtensionOf(path) == extension || ExtensionOf(path) == extension + ".gz");
}

std::filesystem::path
PartOfPair(const std::filesystem::path & path, const std::string & extension)
{
  if (ExtensionOf(path).rfind(extension, 0) == 0)
  {
    return path;
  }
  const std::string name = path.string();
  const bool        isUpper = WithLowerCaseExtension(path) != path;
  std::string       part = name.substr(0, name.size() - ExtensionOf(path).size()) + extension;
  std::transform(part.end() - 4, part.end(), part.end() - 4, isUpper ? ::toupper : ::tolower);
  const std::string packed = part + (isUpper ? ".GZ" : ".gz");
  return std::filesystem::exists(packed) && (!std::filesystem::exists(part) || ExtensionOf(path).size() > 4) ? packed
                                                                                                             : part;
}

NiftiHeader
ReadNiftiHeader(const std::filesystem::path & path)
{
  NiftiHeader header;
  header.isPair = HasDataFile(path);
  const std::filesystem::path file = header.isPair ? PartOfPair(path, ".hdr") : path;
  CheckReadable(file.string());
  BinaryHeader stored{ StartOf(file, HeaderBytes[2]) };
  header.isBigEndian = stored.isBigEndian = stored.Unsigned(0, 2) == 0;
  const auto        size = stored.Get<std::int32_t>(0);
  const std::string magic = stored.bytes.substr(size == HeaderBytes[2] ? 4 : 344, 3);
  header.version = magic == "n+2" || magic == "ni2" ? 2 : magic == "n+1" || magic == "ni1" ? 1 : 0;
  VisitFields(header, [&](auto & value, std::size_t offset, auto type)
              { value = static_cast<std::decay_t<decltype(value)>>(stored.Get<decltype(type)>(offset)); });
  if (size != HeaderBytes[header.version] || (header.version == 0 && !header.isPair) || header.dim[0] < 1 ||
      header.dim[0] > 7)
  {
    throw InputError("is not a NIfTI image, or is cut short or damaged");
  }
  const std::string name = header.version > 0 ? stored.bytes.substr(IntentNameAt(header.version), 16) : "";
  header.intentName = name.substr(0, name.find('\0'));
  const std::string description = stored.bytes.substr(header.version == 2 ? 240 : 148, 80);
  header.descrip = description.substr(0, description.find('\0'));
  std::fill(header.dim.begin() + header.dim[0] + 1, header.dim.end(), 1);
  header.voxOffset = std::fmin(std::fmax(header.voxOffset, header.isPair ? 0 : size), 1e12);
  return header;
}
} // namespace clreg
