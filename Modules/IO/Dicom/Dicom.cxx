#include "Compute/Pixels.h"
#include "Compute/Text.h"
#include "Dicom/SliceStack.h"
#include "Dicom/StructureSet.h"
#include "Dicom/Survey.h"
#include "Dicom/TimePoints.h"
#include "IO/Axes.h"
#include "IO/Codec.h"
#include "IO/DicomSeries.h"

namespace clreg
{
namespace
{
// Keeps the last file of many slices, which the next volume may need too.
class VolumeReader
{
public:
  Image
  Read(const std::vector<DicomSlice> & slices, bool needsPixels)
  {
    std::vector<Image> headers;
    for (const DicomSlice & slice : slices)
    {
      if (headers.emplace_back(slice.header).view.region.size[2] == 1 && !slice.isPlaced)
      {
        throw InputError("is no volume: " + slice.file->path + " has no position");
      }
    }
    const SliceStack stack(headers);
    const auto       isOfFirst = [&](const DicomSlice & slice) { return slice.file == slices[0].file; };
    const auto       isAlone = [](const DicomSlice & slice)
    { return slice.part != DicomSlice::Part::Tile && slice.file->facts.data.Decimal(tag::Frames) <= 1; };
    const bool isOneFile = std::all_of(slices.begin(), slices.end(), isOfFirst);
    if (!isOneFile && !std::all_of(slices.begin(), slices.end(), isAlone))
    {
      throw InputError("is no volume: it has several files of many slices, which are not one stack repeated in time");
    }
    if (!needsPixels)
    {
      return stack.Header();
    }
    if (isOneFile && m_File != slices[0].file)
    {
      m_Pixels = slices[0].ReadFile();
      m_File = slices[0].file;
    }
    return stack.Assemble(DefaultThreads(), [&](std::size_t n)
                          { return slices[n].CutFrom(isOneFile ? m_Pixels : slices[n].ReadFile()); });
  }

private:
  const DicomFile * m_File = nullptr;
  Image             m_Pixels;
};

Image
SeriesOf(const TimePoints & times, bool needsPixels)
{
  VolumeReader reader;
  Image        series = reader.Read(times.volumes[0], needsPixels && times.volumes.size() == 1);
  if (times.volumes.size() == 1 || !needsPixels)
  {
    return series;
  }
  std::vector<Image> volumes;
  for (const std::vector<DicomSlice> & slices : times.volumes)
  {
    const OutputView & view = volumes.emplace_back(reader.Read(slices, true)).view;
    if (view.region.size != series.view.region.size ||
        FarthestApart(series.view.indexToWorld, view.indexToWorld, view.region.size) > 0.05)
    {
      throw InputError("is no series: its volumes lie on different grids");
    }
    series.view.type =
      view.type == series.view.type ? view.type : PixelType::Float64; // Each may have its own rescaling.
  }
  series.volumes = static_cast<std::int64_t>(volumes.size());
  series.volumeSpacing = times.step;
  series.AddWarning(times.warning);
  series = series.Blank(series.view.type);
  for (std::int64_t n = 0; n < series.volumes; ++n)
  {
    CopyComponent(Executor(nullptr, 1), { volumes[n].pixels, volumes[n].view.type, series.view.region }, 0,
                  { Buffer(series.pixels, series.ViewOf(n).pixels), series.view.type, series.view.region }, 0);
    volumes[n] = {};
  }
  return series;
}

Image
ImageOf(const ChosenFiles & chosen, std::optional<Channels> channels, const Image * grid)
{
  const std::vector<DicomFile> & files = chosen.files;
  if (files[0].IsStructureSet())
  {
    return files.size() == 1 ? LabelsOf(files[0], chosen.region, grid)
                             : throw InputError("holds several structure sets; name one file");
  }
  std::vector<DicomSlice> slices;
  for (const DicomFile & file : files)
  {
    const std::vector<DicomSlice> some = SlicesOf(file);
    slices.insert(slices.end(), some.begin(), some.end());
  }
  if (slices.size() > 1 || slices[0].part != DicomSlice::Part::Whole)
  {
    const DataSet & data = files[0].facts.data;
    Image           series = SeriesOf(TimePointsOf(slices), channels.has_value());
    const auto      isOfFirst = [&](const DicomSlice & slice) { return slice.contrast == slices[0].contrast; };
    if (data.Text(tag::Modality) == "SEG" &&
        (!series.warning.empty() || !std::all_of(slices.begin(), slices.end(), isOfFirst)))
    {
      throw InputError("is a segmentation with several segments or with frames left out, which cannot be read; export "
                       "it as a label map");
    }
    series.AddWarning(data.Unsigned(tag::SamplesPerPixel) > 1 &&
                          channels.value_or(Channels::ToLuminance) != Channels::ToLuminance
                        ? "its colours were read as luminance"
                        : "");
    return series;
  }
  Image image = channels ? WithChannels(files[0].Read(true), *channels) : slices[0].header;
  image.warning = slices[0].header.warning;
  return image;
}
} // namespace

Image
ReadDicom(const std::string & argument, std::optional<Channels> channels, const Image * grid)
{
  try
  {
    const ChosenFiles chosen(argument);
    Image             image = ImageOf(chosen, channels, grid);
    image.AddWarning(chosen.warning);
    image.warning.insert(0, image.warning.empty() ? "" : argument + ": ");
    return image;
  }
  catch (const InputError & error)
  {
    const std::string cause = error.what();
    throw InputError(cause.rfind(argument + ": ", 0) == 0 ? cause : argument + ": " + cause);
  }
}
} // namespace clreg
