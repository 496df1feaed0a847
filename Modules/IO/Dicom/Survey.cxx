#include "Dicom/Survey.h"

#include "Compute/Text.h"
#include "IO/DicomSeries.h"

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
    const DicomFile   file(path);
    const DataSet &   data = file.facts.data;
    const std::string uid = data.Text(tag::SeriesUID);
    if (!file.facts.hasPixels && !file.IsStructureSet() && (!file.facts.isDamaged || uid.empty()))
    {
      if (ShouldBeAnImage(file))
      {
        survey.unreadable.push_back(path);
      }
      continue;
    }
    auto series =
      std::find_if(survey.series.begin(), survey.series.end(), [&](const Series & one) { return one.uid == uid; });
    if (series == survey.series.end())
    {
      series =
        survey.series.insert(series, { uid, data.Text(tag::SeriesNumber), data.Text(tag::SeriesDescription), {}, {} });
    }
    // A copy of a file is the same slice.
    if (series->instances.insert(data.Text(tag::InstanceUID) + data.Text(tag::Position)).second ||
        data.Text(tag::InstanceUID).empty())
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

} // namespace

bool
NamesDicom(const std::string & argument)
{
  std::error_code   ignored;
  const std::string path = FolderAndChoice(argument).first;
  return fs::is_directory(path, ignored) || (fs::is_regular_file(path, ignored) && InspectDicom(path).isMarked);
}

ChosenFiles::ChosenFiles(const std::string & argument)
{
  const auto [path, choice] = FolderAndChoice(argument);
  if (std::error_code ignored; fs::is_regular_file(path, ignored))
  {
    region = choice;
    if (!files.emplace_back(path).IsStructureSet() && !choice.empty())
    {
      throw InputError("is one image, so there is nothing for @ to choose");
    }
    return;
  }
  try
  {
    Survey survey = SurveyOf(path);
    // A structure set lies beside its images, and is read only if it is asked for.
    const auto sets = std::stable_partition(survey.series.begin(), survey.series.end(),
                                            [](const Series & one) { return !one.files[0].IsStructureSet(); });
    if (choice.empty() && sets != survey.series.begin())
    {
      survey.series.erase(sets, survey.series.end());
    }
    isFolder = true;
    files = Choose(survey.series, path, choice).files;
    if (!survey.unreadable.empty())
    {
      warning = std::to_string(survey.unreadable.size()) +
                " DICOM files are damaged or hold no image, and were left out, such as " + survey.unreadable.front();
    }
  }
  catch (const fs::filesystem_error & error)
  {
    throw InputError("cannot be searched: " + error.code().message());
  }
}
} // namespace clreg
