#include "Dicom/DicomFile.h"
#include "Compute/Text.h"
#include "IO/Reading.h"
#include "Images/Decode.h"

#include <cmath>
#include <iterator>

namespace clreg
{
namespace
{
std::string
Tag(const ImageSource & source, const std::string & tag)
{
  std::string value = source.tags.count(tag) > 0 ? source.tags.at(tag) : "";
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
PlaceSlice(ImageSource & source)
{
  const std::vector<double> position = DecimalsIn(Tag(source, "0020|0032"));
  const std::vector<double> axes = DecimalsIn(Tag(source, "0020|0037"));
  const std::vector<double> spacing = DecimalsIn(Tag(source, "0028|0030"));
  if (position.size() != 3 || axes.size() != 6 || spacing.size() != 2)
  {
    return;
  }
  for (const std::size_t axis : { 0, 1 })
  {
    const double * along = &axes[3 * axis];
    const double   squared = along[0] * along[0] + along[1] * along[1] + along[2] * along[2];
    const double   scale = squared > 0 ? 1 / std::sqrt(squared) : 1;
    source.directions[axis] = { along[0] * scale, along[1] * scale, along[2] * scale };
  }
  const std::vector<double> & u = source.directions[0];
  const std::vector<double> & v = source.directions[1];
  source.directions[2] = { u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0] };
  source.origin = position;
  source.spacing = { spacing[1], spacing[0], source.spacing[2] > 0 ? source.spacing[2] : 1 };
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
  try
  {
    if (!facts.isWalked && CanDecodeImage(path, true))
    {
      const ImageSource source = DecodeImage(path, true);
      facts.hasPixels = true;
      facts.seriesUID = Tag(source, "0020|000e");
      facts.seriesNumber = Tag(source, "0020|0011");
      facts.description = Tag(source, "0008|103e");
      facts.instanceUID = Tag(source, "0008|0018");
      facts.position = Tag(source, "0020|0032");
    }
  }
  catch (const CodecError &)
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
    ImageSource source = DecodeImage(path, true);
    if (source.size.size() == 3 && source.size[2] == 1)
    {
      PlaceSlice(source);
    }
    CheckFrames(facts, HeaderOf(source));
    return channels ? ReadPixels(source, *channels) : HeaderOf(source);
  }
  catch (const InputError & error)
  {
    throw InputError(path + ": " + error.what());
  }
  catch (const CodecError & error)
  {
    throw InputError(path + ": cannot be read: " + error.what());
  }
}
} // namespace clreg
