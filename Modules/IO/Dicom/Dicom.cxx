#include "Dicom/Dicom.h"

#include "Compute/Pixels.h"
#include "Compute/Text.h"
#include "Dicom/DicomFile.h"
#include "Dicom/SliceStack.h"
#include "Dicom/TimePoints.h"
#include "IO/Codec.h"
#include "clregErrors.h"

#include <set>

namespace clreg
{
namespace
{
namespace fs = std::filesystem;

struct Series
{
  std::string            uid;
  std::string            number;
  std::string            description;
  std::vector<DicomFile> files;
  std::set<std::string>  instances;
};

struct Survey
{
  std::vector<Series>      series;
  std::vector<std::string> unreadable;
};

std::pair<std::string, std::string>
FolderAndChoice(const std::string & argument)
{
  std::error_code   ignored;
  const std::size_t mark = fs::exists(argument, ignored) ? std::string::npos : argument.rfind('@');
  return { argument.substr(0, mark), mark == std::string::npos ? "" : argument.substr(mark + 1) };
}

std::set<std::string>
FilesIn(const std::string & folder)
{
  std::set<std::string> files;
  for (const auto & entry : fs::recursive_directory_iterator(folder))
  {
    if (entry.is_regular_file() && files.insert(entry.path().string()).second && files.size() > MostDicomFiles)
    {
      throw InputError("has more than " + std::to_string(MostDicomFiles) + " files");
    }
  }
  return files;
}

bool
ShouldBeAnImage(const DicomFile & file)
{
  const fs::path name = Lowercase(fs::path(file.path).filename().string());
  const bool     isHidden = name.string().front() == '.';
  return name != "dicomdir" && !isHidden &&
         (file.facts.isMarked || name.extension() == ".dcm" || name.extension() == ".ima" || fs::is_empty(file.path));
}

Survey
SurveyOf(const std::string & folder)
{
  Survey survey;
  for (const std::string & path : FilesIn(folder))
  {
    const DicomFile    file(path);
    const DicomFacts & facts = file.facts;
    if (!facts.hasPixels && (!facts.isDamaged || facts.seriesUID.empty()))
    {
      if (ShouldBeAnImage(file))
      {
        survey.unreadable.push_back(path);
      }
      continue;
    }
    auto series = std::find_if(survey.series.begin(), survey.series.end(),
                               [&](const Series & one) { return one.uid == facts.seriesUID; });
    if (series == survey.series.end())
    {
      series = survey.series.insert(series, { facts.seriesUID, facts.seriesNumber, facts.description, {}, {} });
    }
    // A copy of a file is the same slice.
    if (series->instances.insert(facts.instanceUID + facts.position).second || facts.instanceUID.empty())
    {
      series->files.push_back(file);
    }
  }
  return survey;
}

const Series &
Choose(const std::vector<Series> & all, const std::string & folder, const std::string & choice)
{
  if (all.empty())
  {
    throw InputError("is a folder with no DICOM image in it");
  }
  std::vector<const Series *> named;
  std::vector<const Series *> described;
  std::string                 list;
  for (const Series & series : all)
  {
    if (!choice.empty() && (series.uid == choice || series.number == choice))
    {
      named.push_back(&series);
    }
    if (Lowercase(series.description).find(Lowercase(choice)) != std::string::npos)
    {
      described.push_back(&series);
    }
    const auto hasNumber = [&](const Series & other) { return other.number == series.number; };
    const bool isUnique = !series.number.empty() && std::count_if(all.begin(), all.end(), hasNumber) == 1;
    list += (list.empty() ? "@" : "; @") + (isUnique ? series.number : series.uid) + " \"" + series.description +
            "\", " + std::to_string(series.files.size()) + " files";
  }
  const auto & matches = named.empty() ? described : named;
  if (matches.size() != 1)
  {
    throw InputError((choice.empty() ? "holds " + std::to_string(all.size()) + " series"
                                     : "matches " + std::to_string(matches.size()) + " series") +
                     "; choose one as " + folder + "@SERIES from: " + list);
  }
  return *matches.front();
}

Image
VolumeOf(const std::vector<DicomFile> & files, std::optional<Channels> channels)
{
  if (files.size() == 1)
  {
    return files.front().Read(channels);
  }
  std::vector<Image> headers;
  for (const DicomFile & file : files)
  {
    if (headers.emplace_back(file.Read({})).view.region.size[2] == 1 && file.facts.position.empty() &&
        file.facts.framePositions.empty())
    {
      throw InputError("is no volume: " + file.path + " has no position");
    }
  }
  const SliceStack stack(headers);
  return channels
           ? stack.Assemble(DefaultThreads(), [&](std::size_t n) { return files[n].Read(Channels::ToLuminance); })
           : stack.Header();
}

Image
SeriesOf(const TimePoints & times, std::optional<Channels> channels)
{
  Image series = VolumeOf(times.volumes[0], times.volumes.size() > 1 ? std::nullopt : channels);
  if (times.volumes.size() == 1 || !channels)
  {
    return series;
  }
  std::vector<Image> volumes;
  for (const std::vector<DicomFile> & files : times.volumes)
  {
    const OutputView & view = volumes.emplace_back(VolumeOf(files, Channels::ToLuminance)).view;
    if (view.region.size != series.view.region.size || view.indexToWorld.rows != series.view.indexToWorld.rows)
    {
      throw InputError("is no series: its volumes lie on different grids");
    }
    series.view.type =
      view.type == series.view.type ? view.type : PixelType::Float64; // Each may have its own rescaling.
  }
  series.volumes = static_cast<std::int64_t>(volumes.size());
  series.volumeSpacing = times.step;
  series = series.Blank(series.view.type);
  for (std::int64_t n = 0; n < series.volumes; ++n)
  {
    CopyComponent(Executor(nullptr, 1), { volumes[n].pixels, volumes[n].view.type, series.view.region }, 0,
                  { Buffer(series.pixels, series.ViewOf(n).pixels), series.view.type, series.view.region }, 0);
    volumes[n] = {};
  }
  return series;
}
} // namespace

bool
NamesDicom(const std::string & argument)
{
  std::error_code ignored;
  return fs::is_directory(FolderAndChoice(argument).first, ignored) ||
         (fs::is_regular_file(argument, ignored) && InspectDicom(argument).isMarked);
}

Image
ReadDicom(const std::string & argument, std::optional<Channels> channels)
{
  if (std::error_code ignored; fs::is_regular_file(argument, ignored))
  {
    return DicomFile(argument).Read(channels);
  }
  const auto [folder, choice] = FolderAndChoice(argument);
  try
  {
    const Survey survey = SurveyOf(folder);
    Image        image = SeriesOf(TimePointsOf(Choose(survey.series, folder, choice).files), channels);
    if (!survey.unreadable.empty())
    {
      image.warning += (image.warning.empty() ? "" : "; ") + std::to_string(survey.unreadable.size()) +
                       " DICOM files are damaged or hold no image, and were left out, such as " +
                       survey.unreadable.front();
    }
    image.warning.insert(0, image.warning.empty() ? "" : argument + ": ");
    return image;
  }
  catch (const InputError & error)
  {
    throw InputError(argument + ": " + error.what());
  }
  catch (const fs::filesystem_error & error)
  {
    throw InputError(argument + ": cannot be searched: " + error.code().message());
  }
}
} // namespace clreg
