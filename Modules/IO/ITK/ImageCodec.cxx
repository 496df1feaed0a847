#include "ITK/Formats.h"
#include "itkGDCMImageIO.h"
#include "itkImageIOFactory.h"
#include "itkMetaDataObject.h"

namespace clreg
{
namespace
{
using Component = itk::IOComponentEnum;

std::optional<PixelType>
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
  return type != types.end() ? std::optional(type->second) : std::nullopt;
}

itk::ImageIOBase::Pointer
ReaderFor(const std::string & path, bool asDicom)
{
  return asDicom ? itk::ImageIOBase::Pointer(itk::GDCMImageIO::New())
                 : itk::ImageIOFactory::CreateImageIO(path.c_str(), itk::IOFileModeEnum::ReadMode);
}

ImageSource
SourceOf(const itk::ImageIOBase::Pointer & io)
{
  ImageSource        source;
  itk::ImageIORegion whole(io->GetNumberOfDimensions());
  for (unsigned int axis = 0; axis < io->GetNumberOfDimensions(); ++axis)
  {
    whole.SetSize(axis, source.size.emplace_back(io->GetDimensions(axis)));
    source.origin.push_back(io->GetOrigin(axis));
    source.spacing.push_back(io->GetSpacing(axis));
    source.directions.push_back(io->GetDirection(axis));
  }
  source.type = TypeOf(*io);
  source.components = io->GetNumberOfComponents();
  source.isColour = io->GetPixelType() == itk::IOPixelEnum::RGB || io->GetPixelType() == itk::IOPixelEnum::RGBA;
  for (const std::string & key : io->GetMetaDataDictionary().GetKeys())
  {
    itk::ExposeMetaData(io->GetMetaDataDictionary(), key, source.tags[key]);
  }
  io->SetIORegion(whole);
  source.read = [io](void * pixels, std::size_t) { CallITK([&] { io->Read(pixels); }); };
  return source;
}

void
Write(const Image & image, const std::string & path)
{
  const itk::ImageIOBase::Pointer io = itk::ImageIOFactory::CreateImageIO(path.c_str(), itk::IOFileModeEnum::WriteMode);
  if (io == nullptr)
  {
    throw CodecError("ITK has no writer for this extension");
  }
  const auto         dimension = static_cast<unsigned int>(image.dimension);
  const Vector       spacing = image.view.indexToWorld.Scales();
  const unsigned int axes = dimension + (image.volumes > 1 ? 1 : 0);
  itk::ImageIORegion whole(axes);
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
    io->SetPixelType(image.kind == PixelKind::Colour ? colour : itk::IOPixelEnum::VECTOR);
    io->SetNumberOfComponents(image.view.components);
  }
  io->SetIORegion(whole);
  io->SetFileName(path);
  io->Write(image.view.pixels);
}
} // namespace

bool
CanDecodeImage(const std::string & path, bool asDicom)
{
  bool isClaimed = false;
  CallITK(
    [&]
    { isClaimed = asDicom ? ReaderFor(path, true)->CanReadFile(path.c_str()) : ReaderFor(path, false) != nullptr; });
  return isClaimed;
}

ImageSource
DecodeImage(const std::string & path, bool asDicom)
{
  ImageSource source;
  CallITK(
    [&]
    {
      const itk::ImageIOBase::Pointer io = ReaderFor(path, asDicom);
      if (io == nullptr)
      {
        throw CodecError("no format claims it");
      }
      io->SetFileName(path);
      io->ReadImageInformation();
      source = SourceOf(io);
    });
  return source;
}

void
EncodeImage(const Image & image, const std::string & path)
{
  CallITK([&] { Write(image, path); });
}
} // namespace clreg
