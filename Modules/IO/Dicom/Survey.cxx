#include "Dicom/Survey.h"

#include "Compute/Parallel.h"
#include "Compute/Text.h"
#include "IO/DicomSeries.h"
#include "IO/FrameFolder.h"
#include "IO/Reading.h"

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
  std::vector<DicomFile> files{};
  std::set<std::string>  instances{};
};

std::pair<std::string, std::string>
FolderAndChoice(const std::string & argument)
{
  std::error_code   ignored;
  const std::size_t mark = fs::exists(argument, ignored) ? std::string::npos : argument.rfind('@');
  return { argument.substr(0, mark), mark == std::string::npos ? "" : argument.substr(mark + 1) };
}

// Hidden files and folders are another program's, or an unfinished output.
std::vector<DicomFile>
FilesIn(const fs::path & folder, bool isDeep)
try
{
  std::vector<std::string> paths;
  for (fs::recursive_directory_iterator entry(folder); entry != fs::recursive_directory_iterator(); ++entry)
  {
    const bool isHidden = entry->path().filename().string().front() == '.';
    isHidden || !isDeep ? entry.disable_recursion_pending() : void();
    paths.insert(paths.end(), entry->is_regular_file() && !isHidden ? 1 : 0, entry->path().string());
    if (paths.size() > MostDicomFiles)
    {
      throw InputError("has more than " + std::to_string(MostDicomFiles) + " files");
    }
  }
  std::sort(paths.begin(), paths.end());
  std::vector<DicomFile> files(paths.size(), DicomFile(""));
  ParallelFor(DefaultThreads(), static_cast<std::ptrdiff_t>(paths.size()), 8,
              OneByOne([&](std::ptrdiff_t n) { files[n] = DicomFile(paths[n]); }));
  return files;
}
catch (const fs::filesystem_error & error)
{
  throw InputError("cannot be searched: " + error.code().message());
}

std::vector<Series>
SeriesIn(const std::string & folder)
{
  std::vector<Series> all;
  for (const DicomFile & file : FilesIn(folder, true))
  {
    const DataSet & data = file.data;
    // The cut may go through the series' name.
    const std::string uid = file.isDamaged && !data.item->tagExists(DCM_Rows) ? "" : data.Text(DCM_SeriesInstanceUID);
    const std::string name = Lowercase(fs::path(file.path).filename().string());
    const bool        isMeant = fs::path(name).extension() == ".dcm" || fs::path(name).extension() == ".ima";
    if (uid.empty() && name != "dicomdir" &&
        (file.isDamaged || (data.item->card() == 0 && (isMeant || DicomFile::Recognizes(file.path)))))
    {
      throw InputError(file.path + ": is cut short or damaged, and may be a slice of the series; restore or remove it");
    }
    if (file.pixels == nullptr && !file.IsStructureSet() && (!file.isDamaged || uid.empty()))
    {
      continue;
    }
    auto series = std::find_if(all.begin(), all.end(), [&](const Series & one) { return one.uid == uid; });
    series = series != all.end()
               ? series
               : all.insert(series, { uid, data.Text(DCM_SeriesNumber), data.Text(DCM_SeriesDescription) });
    // A copy of a file is the same slice.
    if (series->instances.insert(data.Text(DCM_SOPInstanceUID) + data.Text(DCM_ImagePositionPatient)).second ||
        data.Text(DCM_SOPInstanceUID).empty())
    {
      series->files.push_back(file);
    }
  }
  return all.empty() ? throw InputError("is a folder with no DICOM image in it, and fewer than two frames") : all;
}

std::vector<const Series *>
Matching(const std::vector<Series> & all, const std::string & choice)
{
  std::vector<const Series *> named;
  std::vector<const Series *> described;
  for (const Series & series : all)
  {
    named.insert(named.end(), !choice.empty() && (series.uid == choice || series.number == choice) ? 1 : 0, &series);
    // A structure set lies beside its images, and is read only if it is asked for.
    const bool isOffered = !choice.empty() || !series.files[0].IsStructureSet() || all.size() == 1;
    described.insert(described.end(),
                     isOffered && Lowercase(series.description).find(Lowercase(choice)) != std::string::npos ? 1 : 0,
                     &series);
  }
  return named.empty() ? described : named;
}

std::string
ChoiceOf(const Series & series, const std::vector<Series> & all)
{
  const auto hasNumber = [&](const Series & other) { return other.number == series.number; };
  return '@' +
         (!series.number.empty() && std::count_if(all.begin(), all.end(), hasNumber) == 1 ? series.number : series.uid);
}
} // namespace

bool
NamesDicom(const std::string & argument)
{
  std::error_code   ignored;
  const std::string path = FolderAndChoice(argument).first;
  return (fs::is_directory(path, ignored) && !NamesFrames(path)) ||
         (fs::is_regular_file(path, ignored) && !HasImageExtension(path) && DicomFile::Recognizes(path));
}

ChosenFiles::ChosenFiles(const std::string & argument)
  : prefix("@")
{
  const auto [path, choice] = FolderAndChoice(argument);
  if (std::error_code ignored; fs::is_regular_file(path, ignored))
  {
    files.emplace_back(path);
    part = choice;
    return;
  }
  const std::vector<Series>   all = SeriesIn(path);
  std::vector<const Series *> matches = Matching(all, choice);
  if (const std::size_t mark = choice.rfind(':');
      matches.empty() && (mark != std::string::npos || Matching(all, "").size() == 1))
  {
    matches = Matching(all, mark != std::string::npos ? choice.substr(0, mark) : "");
    part = choice.substr(mark + 1);
  }
  if (matches.size() != 1)
  {
    std::vector<std::string> list(all.size());
    std::transform(
      all.begin(), all.end(), list.begin(),
      [&](const Series & one)
      { return ChoiceOf(one, all) + " \"" + one.description + "\", " + std::to_string(one.files.size()) + " files"; });
    throw InputError(
      (choice.empty() ? "holds " + std::to_string(all.size()) : "matches " + std::to_string(matches.size())) +
      " series; choose one as " + path + "@SERIES from: " + Joined(list, "; "));
  }
  files = matches[0]->files;
  prefix = all.size() > 1 || !matches[0]->description.empty() ? ChoiceOf(*matches[0], all) + ':' : prefix;
}

std::vector<DicomFile>
FilesBeside(const std::string & path)
{
  std::vector<DicomFile> files = FilesIn(fs::absolute(path).parent_path(), false);
  files.erase(std::remove_if(files.begin(), files.end(), std::mem_fn(&DicomFile::isDamaged)), files.end());
  return files;
}
} // namespace clreg
