#include "ITK/ImageIO.h"

#include "Compute/Text.h"
#include "clregErrors.h"
#include "clregPixelValue.h"

namespace clreg
{
namespace
{
using Component = itk::IOComponentEnum;

PixelType
TypeOf(const itk::ImageIOBase & io)
{
  const std::map<Component, PixelType> types{ { Component::UCHAR, PixelType::UInt8 },
                                              { Component::CHAR, PixelType::Int8 },
                                              { Component::USHORT, PixelType::UInt16 },
                                              { Component::SHORT, PixelType::Int16 },
                                              { Component::UINT, PixelType::UInt32 },
                                              { Component::INT, PixelType::Int32 },
                                              { Component::ULONG, PixelTypeOf<unsigned long>() },
                                              { Component::LONG, PixelTypeOf<long>() },
                                              { Component::ULONGLONG, PixelType::UInt64 },
                                              { Component::LONGLONG, PixelType::Int64 },
                                              { Component::FLOAT, PixelType::Float32 },
                                              { Component::DOUBLE, PixelType::Float64 } };
  const auto                           type = types.find(io.GetComponentType());
  if (type == types.end())
  {
    throw InputError("has an unknown pixel type");
  }
  return type->second;
}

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
HeaderOf(const itk::ImageIOBase & io)
{
  unsigned int dimension = io.GetNumberOfDimensions();
  while (dimension > 3 && io.GetDimensions(dimension - 1) == 1)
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
    image.volumes = static_cast<std::int64_t>(io.GetDimensions(3));
    image.volumeSpacing = io.GetSpacing(--dimension);
  }
  image.dimension = static_cast<int>(dimension);
  image.view.type = TypeOf(io);
  auto voxels = static_cast<double>(image.volumes);
  for (unsigned int axis = 0; axis < dimension; ++axis)
  {
    image.view.region.size[axis] = static_cast<std::int64_t>(io.GetDimensions(axis));
    voxels *= static_cast<double>(io.GetDimensions(axis));
    image.view.indexToWorld.rows[axis][3] = io.GetOrigin(axis);
    for (unsigned int row = 0; row < dimension; ++row)
    {
      image.view.indexToWorld.rows[row][axis] = io.GetDirection(axis)[row] * io.GetSpacing(axis);
    }
  }
  if (voxels < 1 || voxels > MostFileVoxels)
  {
    throw InputError("is " + SizeText(image.view.region.size) + ", which is empty or beyond the limit of 2^34 voxels");
  }
  if (!image.view.indexToWorld.IsInvertible())
  {
    throw InputError("has a zero or non-finite spacing, origin or direction");
  }
  return image;
}

Image
ReadPixels(itk::ImageIOBase & io, Channels channels)
{
  const std::size_t count = io.GetNumberOfComponents();
  const bool        isColour =
    count >= 3 && (io.GetPixelType() == itk::IOPixelEnum::RGB || io.GetPixelType() == itk::IOPixelEnum::RGBA);
  const Image       header = HeaderOf(io);
  const std::size_t voxels = header.view.region.Count() * header.volumes;
  if (count > 1 && !isColour && channels == Channels::ToLuminance)
  {
    throw InputError("has " + std::to_string(count) + " values in each voxel, not one");
  }
  if (count == 0 || static_cast<double>(count) * static_cast<double>(voxels) > MostFileVoxels)
  {
    throw InputError("has " + std::to_string(count) + " values in each voxel, which makes none or more than 2^34");
  }
  itk::ImageIORegion whole(io.GetNumberOfDimensions());
  for (unsigned int axis = 0; axis < io.GetNumberOfDimensions(); ++axis)
  {
    whole.SetSize(axis, io.GetDimensions(axis));
  }
  io.SetIORegion(whole);
  const PixelKind kind = isColour ? PixelKind::Colour : count > 1 ? PixelKind::Vector : PixelKind::Scalar;
  Image           stored;
  try
  {
    stored = header.Blank(header.view.type, kind, static_cast<int>(count));
    io.Read(stored.view.pixels);
  }
  catch (const std::bad_alloc &)
  {
    throw InputError("claims to be " + SizeText(header.view.region.size) + ", which is more than the memory can hold");
  }
  stored.CheckHasFinitePixel();
  if (!isColour || channels == Channels::KeepAll)
  {
    return stored;
  }
  const Image greys = header.Blank(header.view.type);
  const bool  isGrey = VisitPixelType(header.view.type,
                                      [&](auto pixel)
                                      {
                                       return ToLuminance(HostData<decltype(pixel)>(stored.pixels), count, voxels,
                                                           HostData<decltype(pixel)>(greys.pixels));
                                     });
  return isGrey || channels == Channels::ToLuminance ? greys : stored;
}
} // namespace clreg
