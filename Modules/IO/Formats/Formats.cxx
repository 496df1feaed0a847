#include "Formats/Formats.h"

#include "IO/Axes.h"
#include "IO/Outputs.h"
#include "IO/Paths.h"
#include "Images/PixelStore.h"
#include "clregErrors.h"

#include <cstring>

namespace clreg
{
Image
PictureOf(const Index & size, PixelType type, int channels)
{
  const PixelKind kind = channels == 3 || channels == 4 ? PixelKind::Colour
                         : channels > 1                 ? PixelKind::Channels
                                                        : PixelKind::Scalar;
  Image           picture{ size[2] > 1 ? 3 : 2, kind, { nullptr, type, { {}, size }, {}, channels }, {} };
  picture.isPlaced = false;
  picture.CheckGrid();
  return picture;
}

Image
Upright(const Image & picture, int orientation)
{
  if (orientation < 2 || orientation > 8)
  {
    return picture;
  }
  const Index & from = picture.view.region.size;
  const bool    swaps = orientation > 4;
  const bool    reversesColumns = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool    reversesRows = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Image         upright = picture.pixels ? WithRoom(picture) : picture;
  upright.view.region.size = swaps ? Index{ from[1], from[0], from[2] } : from;
  const std::size_t bytes = BytesOf(picture.view.type) * picture.view.components;
  for (std::int64_t n = 0; picture.pixels && n < from[0] * from[1] * from[2]; ++n)
  {
    const std::int64_t x = reversesColumns ? from[0] - 1 - n % from[0] : n % from[0];
    const std::int64_t y = reversesRows ? from[1] - 1 - n / from[0] % from[1] : n / from[0] % from[1];
    const std::int64_t to = n - n % (from[0] * from[1]) + (swaps ? x * from[1] + y : y * from[0] + x);
    std::memcpy(HostData<char>(upright.pixels) + to * bytes, HostData<char>(picture.pixels) + n * bytes, bytes);
  }
  return upright;
}

PixelKind
KindOfComponents(PixelType type, int components)
{
  const bool isColour = (components == 3 || components == 4) && (type == PixelType::UInt8 || type == PixelType::UInt16);
  return isColour ? PixelKind::Colour : components > 1 ? PixelKind::Vector : PixelKind::Scalar;
}

void
ToMillimetres(Image & image, const std::vector<std::string> & units)
{
  Vector scales{ 1, 1, 1 };
  for (std::size_t axis = 0; !units.empty() && axis < static_cast<std::size_t>(image.dimension); ++axis)
  {
    const std::string & unit = units[std::min(axis, units.size() - 1)];
    if (!MillimetresIn(unit) && unit.find_first_not_of('?') != std::string::npos && unit.rfind("pixel", 0) != 0)
    {
      throw InputError("its unit of length, '" + unit.substr(0, 20) + "', is unknown; give it as mm, um or the like");
    }
    scales[axis] = MillimetresIn(unit).value_or(1);
  }
  image.view.indexToWorld = AffineMap::Scaling(scales) * image.view.indexToWorld;
  image.meaning.millimetres = scales[0];
  image.CheckGrid();
}

std::vector<std::vector<double>>
OriginAndSteps(const Image & image)
{
  const std::size_t                axes = SizesOf(image).size();
  std::vector<std::vector<double>> vectors(axes + 1, std::vector<double>(axes));
  for (int row = 0; row < image.dimension; ++row)
  {
    for (int column = 0; column <= image.dimension; ++column)
    {
      vectors[column][row] = image.view.indexToWorld.rows[row][(column + 3) % 4];
    }
  }
  if (image.volumes > 1)
  {
    vectors.back().back() = image.volumeSpacing;
  }
  return vectors;
}

std::vector<double>
SizesOf(const Image & image)
{
  std::vector<double> sizes(image.view.region.size.begin(), image.view.region.size.begin() + image.dimension);
  sizes.insert(sizes.end(), image.volumes > 1 ? 1 : 0, static_cast<double>(image.volumes));
  return sizes;
}

void
WriteWithHeader(const std::string & header, const Image & image, const std::filesystem::path & path)
{
  WriteText(path, header);
  AppendBytes(FilesOfOutput(path).back(), image.Bytes());
}
} // namespace clreg
