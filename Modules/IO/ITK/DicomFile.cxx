#include "Dicom/DicomFile.h"

#include "IO/Formats.h"
#include "ITK/ImageIO.h"
#include "clregErrors.h"
#include "itkGDCMImageIO.h"
#include "itkMetaDataObject.h"

#include <iterator>

namespace clreg
{
namespace
{
std::string
Tag(const itk::ImageIOBase & io, const std::string & tag)
{
  std::string value;
  itk::ExposeMetaData(io.GetMetaDataDictionary(), tag, value);
  value.resize(value.find_last_not_of(std::string(" \0", 2)) + 1);
  return value;
}

std::vector<double>
DecimalsIn(std::string text)
{
  std::replace(text.begin(), text.end(), '\\', ' ');
  std::istringstream stream(text);
  return { std::istream_iterator<double>(stream), {} };
}

// GDCM passes over the geometry of some kinds of image, such as secondary captures.
void
PlaceSlice(itk::ImageIOBase & io)
{
  const std::vector<double> position = DecimalsIn(Tag(io, "0020|0032"));
  const std::vector<double> axes = DecimalsIn(Tag(io, "0020|0037"));
  const std::vector<double> spacing = DecimalsIn(Tag(io, "0028|0030"));
  if (position.size() != 3 || axes.size() != 6 || spacing.size() != 2)
  {
    return;
  }
  const vnl_vector<double> across = vnl_vector<double>(axes.data(), 3).normalize();
  const vnl_vector<double> down = vnl_vector<double>(&axes[3], 3).normalize();
  std::vector<double>      normal(3);
  for (unsigned int axis = 0; axis < 3; ++axis)
  {
    normal[axis] = across[(axis + 1) % 3] * down[(axis + 2) % 3] - across[(axis + 2) % 3] * down[(axis + 1) % 3];
    io.SetOrigin(axis, position[axis]);
    io.SetSpacing(axis, axis < 2 ? spacing[1 - axis] : io.GetSpacing(2) > 0 ? io.GetSpacing(2) : 1);
  }
  io.SetDirection(0, across);
  io.SetDirection(1, down);
  io.SetDirection(2, normal);
}

void
CheckFrames(const DicomFacts & facts, const Image & header)
{
  if (!facts.framesShareRescale)
  {
    throw InputError("its frames each have their own rescale slope or intercept; convert it to single frames or NIfTI");
  }
  const AffineMap toIndex = header.view.indexToWorld.Inverse();
  for (std::size_t frame = 0; frame < facts.framePositions.size(); ++frame)
  {
    std::vector<double> position = DecimalsIn(facts.framePositions[frame]);
    position.resize(3);
    const Vector at = toIndex({ position[0], position[1], position[2] });
    if (std::hypot(at[0], at[1], at[2] - static_cast<double>(frame)) > 0.1)
    {
      throw InputError("its frames are not one even stack in order; convert it to single frames or NIfTI");
    }
  }
}
} // namespace

DicomFile::DicomFile(std::string file)
  : path(std::move(file))
  , facts(InspectDicom(path))
{
  const FileBeingRead reading(path);
  const auto          io = itk::GDCMImageIO::New();
  io->SetFileName(path);
  try
  {
    if (!facts.isWalked && io->CanReadFile(path.c_str()))
    {
      io->ReadImageInformation();
      facts.hasPixels = true;
      facts.seriesUID = Tag(*io, "0020|000e");
      facts.seriesNumber = Tag(*io, "0020|0011");
      facts.description = Tag(*io, "0008|103e");
      facts.instanceUID = Tag(*io, "0008|0018");
      facts.position = Tag(*io, "0020|0032");
    }
  }
  catch (const itk::ExceptionObject &)
  {
    facts.hasPixels = false;
  }
}

Image
DicomFile::Read(std::optional<Channels> channels) const
{
  const FileBeingRead reading(path);
  try
  {
    if (facts.isDamaged || !facts.hasPixels)
    {
      throw InputError(facts.isDamaged ? "is cut short or damaged" : "holds no image");
    }
    const auto io = itk::GDCMImageIO::New();
    io->SetFileName(path);
    io->ReadImageInformation();
    if (io->GetDimensions(2) == 1)
    {
      PlaceSlice(*io);
    }
    CheckFrames(facts, HeaderOf(*io));
    return channels ? ReadPixels(*io, *channels) : HeaderOf(*io);
  }
  catch (const InputError & error)
  {
    throw InputError(path + ": " + error.what());
  }
  catch (const itk::ExceptionObject & error)
  {
    throw InputError(path + ": cannot be read: " + CauseOf(error));
  }
}
} // namespace clreg
