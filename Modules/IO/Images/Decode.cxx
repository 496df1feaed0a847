#include "Images/Decode.h"
#include "Compute/Text.h"
#include "clregPixelValue.h"

namespace clreg
{
namespace
{
// Returns whether every pixel was grey.
template <typename TPixel>
bool
ToLuminance(const TPixel * colours, std::size_t channels, std::size_t count, TPixel * greys)
{
  bool isGrey = true;
  for (std::size_t n = 0; n < count; ++n, colours += channels)
  {
    const double luminance = 0.2125 * colours[0] + 0.7154 * colours[1] + 0.0721 * colours[2];
    greys[n] = Saturate<TPixel>(std::is_integral_v<TPixel> ? std::rint(luminance) : luminance);
    isGrey = isGrey && colours[0] == colours[1] && colours[1] == colours[2];
  }
  return isGrey;
}
} // namespace

Image
HeaderOf(const ImageSource & source)
{
  std::size_t dimension = source.size.size();
  while (dimension > 3 && source.size[dimension - 1] == 1)
  {
    --dimension;
  }
  if (dimension < 2 || dimension > 4)
  {
    throw InputError("is " + std::to_string(dimension) + "-D, not 2-D or 3-D");
  }
  Image image;
  if (dimension == 4)
  {
    image.volumes = static_cast<std::int64_t>(source.size[3]);
    image.volumeSpacing = source.spacing[--dimension];
  }
  image.dimension = static_cast<int>(dimension);
  image.view.type = source.type ? *source.type : throw InputError("has an unknown pixel type");
  for (std::size_t axis = 0; axis < dimension; ++axis)
  {
    image.view.region.size[axis] = static_cast<std::int64_t>(source.size[axis]);
    image.view.indexToWorld.rows[axis][3] = source.origin[axis];
    for (std::size_t row = 0; row < dimension; ++row)
    {
      image.view.indexToWorld.rows[row][axis] = source.directions[axis][row] * source.spacing[axis];
    }
  }
  image.CheckGrid();
  return image;
}

Image
WithChannels(const Image & image, Channels channels)
{
  if (image.kind >= PixelKind::Vector && channels == Channels::ToLuminance)
  {
    throw InputError("has " + std::to_string(image.view.components) + " values in each voxel, not one");
  }
  if (image.kind != PixelKind::Colour || channels == Channels::KeepAll)
  {
    return image;
  }
  const Image greys = image.Blank(image.view.type);
  const auto  convert = [&](auto pixel)
  {
    return ToLuminance(HostData<decltype(pixel)>(image.pixels), image.view.components,
                       image.view.region.Count() * image.volumes, HostData<decltype(pixel)>(greys.pixels));
  };
  return VisitPixelType(image.view.type, convert) || channels == Channels::ToLuminance ? greys : image;
}

void
CheckComponents(const Image & header, double count)
{
  if (count < 1 || count * static_cast<double>(header.view.region.Count() * header.volumes) > MostFileVoxels ||
      count > 0x1p30)
  {
    throw InputError("has " + Figure(count, 0) + " values in each voxel, which makes none or more than 2^34");
  }
}

Image
WithRoom(const Image & header)
{
  try
  {
    Image image = header.Blank(header.view.type, header.kind, header.view.components);
    image.meaning = header.meaning;
    return image;
  }
  catch (const std::bad_alloc &)
  {
    throw InputError("claims to be " + SizeText(header.view.region.size) + ", which is more than the memory can hold");
  }
}

Image
ReadPixels(const ImageSource & source)
{
  const std::size_t count = source.components;
  Image             image = HeaderOf(source);
  CheckComponents(image, static_cast<double>(count));
  image.kind = count >= 3 && source.isColour ? PixelKind::Colour : count > 1 ? PixelKind::Vector : PixelKind::Scalar;
  image.view.components = static_cast<int>(count);
  image = WithRoom(image);
  source.read(image.view.pixels, image.view.Bytes() * image.volumes);
  return image;
}
} // namespace clreg
