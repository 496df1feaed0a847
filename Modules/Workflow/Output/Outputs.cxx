#include "Workflow/Outputs.h"

#include "Compute/Parallel.h"
#include "Compute/System.h"
#include "IO/DicomSeries.h"
#include "IO/FrameFolder.h"
#include "IO/Paths.h"
#include "IO/Reading.h"
#include "IO/Scratch.h"
#include "Pair/PairFiles.h"
#include "clregErrors.h"

#include <cstring>
#include <fstream>
#include <set>

namespace clreg
{
namespace fs = std::filesystem;

namespace
{
using FileNames = std::set<fs::path>;

FileNames
FilesUnder(const fs::path & folder)
{
  FileNames names;
  for (const fs::directory_entry & entry : fs::recursive_directory_iterator(folder))
  {
    entry.is_directory() ? void() : void(names.insert(entry.path().lexically_relative(folder)));
  }
  return names;
}

// A report or a header vouches for the other files, so it is the last to come and the first to go.
bool
Vouches(const fs::path & name)
{
  return name.extension() == ".json" || (HasDataFile(name) && FilesOfOutput(name).front() == name);
}

// All at once, where the folder is new or holds nothing but what is replaced. A working folder must stay what it is.
bool
ReplaceFolder(const fs::path & scratch, const fs::path & folder, const FileNames & replaced)
{
  std::error_code failure;
  if (!fs::exists(fs::symlink_status(folder)))
  {
    fs::create_directories(folder.parent_path());
    fs::rename(scratch, folder, failure);
    return !failure;
  }
  for (fs::recursive_directory_iterator entry(folder); entry != fs::recursive_directory_iterator(); ++entry)
  {
    const fs::path name = entry->path().lexically_relative(folder);
    if (name == scratch.filename())
    {
      entry.disable_recursion_pending();
    }
    else if (entry->is_directory() ? entry->is_symlink() || !fs::is_directory(scratch / name)
                                   : replaced.count(name) == 0)
    {
      return false;
    }
  }
  const fs::path beside = folder.parent_path() / scratch.filename();
  if (replaced.empty() || fs::is_symlink(folder) || fs::equivalent(folder, ".") ||
      (fs::rename(scratch, beside, failure), failure))
  {
    return false;
  }
  fs::permissions(beside, fs::status(folder).permissions(), failure);
  const bool isSwapped = !failure && SwapFolders(beside, folder);
  isSwapped ? void(fs::remove_all(beside, failure)) : fs::rename(beside, scratch);
  return isSwapped;
}

// All the old files go before any new one comes, unless one rename does both.
void
ReplaceFiles(const fs::path & scratch, const fs::path & folder, const FileNames & written, const FileNames & replaced)
{
  std::vector<std::pair<fs::path, fs::path>> moves;
  for (const bool vouches : { true, false })
  {
    for (const fs::path & name : written.size() == 1 && replaced == written ? FileNames() : replaced)
    {
      moves.insert(moves.end(), Vouches(name) == vouches ? 1 : 0, { folder / name, scratch / ReplacedFolder / name });
    }
  }
  for (const bool vouches : { false, true })
  {
    for (const fs::path & name : written)
    {
      moves.insert(moves.end(), Vouches(name) == vouches ? 1 : 0, { scratch / name, folder / name });
    }
  }
  auto move = moves.begin();
  try
  {
    for (; move != moves.end(); ++move)
    {
      fs::create_directories(move->second.parent_path());
      Vouches(move->second) && move != moves.begin() ? FlushToDisk(std::prev(move)->second.parent_path()) : void();
      fs::rename(move->first, move->second);
    }
  }
  catch (const fs::filesystem_error &)
  {
    for (std::error_code ignored; move != moves.begin();)
    {
      --move;
      fs::rename(move->second, move->first, ignored);
    }
    throw;
  }
}

void
CheckIsNoInput(const fs::path & output, const std::vector<std::string> & inputs)
{
  for (const std::string & input : fs::exists(output) ? inputs : std::vector<std::string>())
  {
    // Of a folder, only the DICOM files or the frames are read.
    const bool isFolder = fs::is_directory(PathIn(input));
    // NamesFrames lists the folder, which would be too slow for each of a thousand outputs.
    const bool isFrame = isFolder && HasImageExtension(output) &&
                         fs::equivalent(fs::absolute(output).parent_path(), PathIn(input)) &&
                         NamesFrames(PathIn(input).string());
    for (const fs::path & file :
         isFolder && !isFrame && !NamesDicom(output.string()) ? std::vector<fs::path>() : FilesBehind(input))
    {
      if (std::error_code ignored; fs::equivalent(output, file, ignored))
      {
        throw InputError(output.string() +
                         ": is also an input or a part of one, which would be overwritten; name another output");
      }
    }
  }
}
} // namespace

void
CheckOutput(const fs::path & output, const std::vector<std::string> & inputs)
{
  for (const fs::path & file : FilesOfOutput(output))
  {
    std::error_code ignored;
    const bool      exists = fs::exists(file, ignored);
    if (!file.has_filename() || (exists && !fs::is_regular_file(file)))
    {
      throw InputError(file.string() + ": is a folder or a device, not a file");
    }
    exists ? CheckIsNoInput(file, inputs) : void();
    if (exists && (!std::ofstream(file, std::ios::app) ||
                   (fs::status(file).permissions() & fs::perms::owner_write) == fs::perms::none))
    {
      throw InputError(file.string() + ": is protected from writing; allow that, or name another output");
    }
  }
  const fs::path folder = NearestExisting(fs::absolute(output).parent_path());
  try
  {
    const Scratch probe(folder);
  }
  catch (const fs::filesystem_error & refusal)
  {
    throw InputError(output.string() + ": cannot write here: " + refusal.code().message());
  }
}

void
WriteTogether(const fs::path &                 folder,
              const std::vector<std::string> & inputs,
              const ScratchWriter &            write,
              const std::vector<std::string> & outdated)
try
{
  const fs::path whole = fs::absolute(folder.empty() ? "." : folder);
  const fs::path target = whole.has_filename() ? whole : whole.parent_path();
  const Scratch  scratch(NearestExisting(target));
  write(scratch.path);
  const FileNames written = FilesUnder(scratch.path);
  FileNames       replaced;
  for (const FileNames & names : { written, FileNames(outdated.begin(), outdated.end()) })
  {
    std::copy_if(names.begin(), names.end(), std::inserter(replaced, replaced.end()),
                 [&](const fs::path & name) { return fs::exists(fs::symlink_status(target / name)); });
  }
  std::for_each(replaced.begin(), replaced.end(), [&](const fs::path & name) { CheckOutput(folder / name, inputs); });
  const std::vector<fs::path> names(written.begin(), written.end());
  const auto                  settle = [&](std::ptrdiff_t n)
  {
    fs::exists(target / names[n])
      ? fs::permissions(scratch.path / names[n], fs::status(target / names[n]).permissions())
      : void();
    FlushToDisk(scratch.path / names[n]); // Otherwise a power cut could leave a finished name on an empty file.
  };
  ParallelFor(DefaultThreads(), static_cast<std::ptrdiff_t>(names.size()), 32, OneByOne(settle));
  const auto uninterrupted = Scratch::Uninterrupted();
  // The folder of a file that the user named is not ours to replace.
  const bool isOurs = !outdated.empty() || (written.size() > 1 && !fs::exists(target));
  isOurs ? FlushToDisk(scratch.path) : void();
  if (isOurs && !written.empty() && ReplaceFolder(scratch.path, target, replaced))
  {
    FlushToDisk(target.parent_path());
    return;
  }
  ReplaceFiles(scratch.path, target, written, replaced);
  FlushToDisk(target);
}
catch (const InputError &)
{
  throw;
}
catch (const std::exception & error)
{
  const auto * system = dynamic_cast<const fs::filesystem_error *>(&error);
  throw std::runtime_error((folder.empty() ? "." : folder.string()) +
                           ": cannot write here: " + (system != nullptr ? system->code().message() : error.what()));
}
} // namespace clreg
