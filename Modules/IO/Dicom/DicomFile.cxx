#include "Dicom/DicomFile.h"

#include "Compute/Text.h"
#include "IO/Axes.h"
#include "IO/Outputs.h"
#include "IO/Reading.h"
#include "Images/Decode.h"

#include <cmath>

namespace clreg
{
namespace
{
template <typename TRead>
Image
ReadingDicom(const DicomFile & file, TRead && read)
{
  const FileBeingRead reading(file.path);
  file.CheckIsWhole();
  try
  {
    return Naming(file.path, read);
  }
  catch (const CodecError & error)
  {
    throw InputError(file.path + ": cannot be read: " + error.what());
  }
}
} // namespace

double
SliceStepOf(const DataSet & data)
{
  return std::abs(data.Decimal(tag::SpacingBetweenSlices, data.Decimal(tag::SliceThickness)));
}

std::optional<AffineMap>
PlaneOf(const std::vector<double> & position,
        const std::vector<double> & axes,
        const std::vector<double> & spacing,
        double                      thickness)
{
  if (position.size() != 3 || axes.size() != 6 || spacing.size() != 2)
  {
    return {};
  }
  const Vector row = UnitVector({ axes[0], axes[1], axes[2] });
  const Vector column = UnitVector({ axes[3], axes[4], axes[5] });
  return MapOfColumns(row, column, CrossProduct(row, column), { position[0], position[1], position[2] }) *
         AffineMap::Scaling({ spacing[1], spacing[0], thickness > 0 ? thickness : 1 });
}

DicomFile::DicomFile(std::string file)
  : path(std::move(file))
  , facts(InspectDicom(path))
{
  const FileBeingRead reading(path);
  try
  {
    if (!facts.isWalked && CanDecodeImage(path, true))
    {
      for (const auto & [key, value] : DecodeImage(path, true).tags)
      {
        if (key.size() == 9 && key[4] == '|')
        {
          facts.data.values[std::strtoul((key.substr(0, 4) + key.substr(5)).c_str(), nullptr, 16)] = value;
        }
      }
      facts.hasPixels = true;
    }
  }
  catch (const CodecError &)
  {
    facts.hasPixels = false;
  }
}

void
DicomFile::CheckIsWhole() const
{
  if (facts.isDamaged || !facts.hasPixels)
  {
    throw InputError(path + (facts.isDamaged ? ": is cut short or damaged" : ": holds no image"));
  }
}

Image
DicomFile::Read(bool needsPixels) const
{
  const auto read = [&]
  {
    ImageSource source = DecodeImage(path, true);
    // GDCM passes over the geometry of some kinds of image, such as secondary captures.
    const DataSet &           data = facts.data;
    const std::vector<double> spacing = data.Decimals(tag::PixelSpacing);
    std::optional<AffineMap>  plane;
    if (source.size.size() == 3 && source.size[2] == 1 && spacing.size() == 2 && std::min(spacing[0], spacing[1]) > 0)
    {
      source.spacing = { spacing[1], spacing[0], SliceStepOf(data) > 0 ? SliceStepOf(data) : 1 };
      plane = PlaneOf(data.Decimals(tag::Position), data.Decimals(tag::Orientation), spacing, source.spacing[2]);
    }
    Image image = needsPixels ? ReadPixels(source) : HeaderOf(source);
    image.view.indexToWorld = plane.value_or(image.view.indexToWorld);
    image.CheckGrid();
    return image;
  };
  return ReadingDicom(*this, read);
}

// Which of a file's rescalings GDCM applies depends on its version, so it gets a copy that has none.
Image
DicomFile::ReadStoredValues() const
{
  const auto read = [&]
  {
    DicomWriter bare{ facts.isImplicit };
    InspectDicom(path, &bare.elements);
    for (auto element = bare.elements.begin(); element != bare.elements.end();)
    {
      const std::uint32_t key = element->first;
      const bool isKept = key == tag::PixelData || (key >= tag::SamplesPerPixel && key <= tag::PixelRepresentation &&
                                                    key != tag::FrameIncrement && key != tag::PixelSpacing);
      element = isKept ? std::next(element) : bare.elements.erase(element);
    }
    const std::string syntax = facts.data.Text(tag::TransferSyntax);
    const Scratch     folder(std::filesystem::temp_directory_path());
    const std::string copy = (folder.path / "frames.dcm").string();
    WriteText(copy, bare.File("1.2.840.10008.5.1.4.1.1.7", "2.25.1",
                              !syntax.empty()    ? syntax
                              : facts.isImplicit ? ImplicitSyntax
                                                 : ExplicitSyntax));
    return ReadPixels(DecodeImage(copy, true));
  };
  return ReadingDicom(*this, read);
}
} // namespace clreg
