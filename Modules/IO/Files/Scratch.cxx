#include "IO/Scratch.h"

#include "Compute/System.h"

#include <algorithm>
#include <mutex>
#include <random>
#include <set>
#include <shared_mutex>
#include <vector>

namespace clreg
{
namespace fs = std::filesystem;

namespace
{
std::shared_mutex  Mutex;
std::set<fs::path> Folders;
} // namespace

Scratch::Scratch(const fs::path & parent)
  : path(parent / (".clreg-" + std::to_string(std::random_device{}())))
{
  const std::scoped_lock lock(Mutex);
  fs::create_directory(path);
  Folders.insert(path);
}

Scratch::~Scratch()
{
  const std::scoped_lock lock(Mutex);
  std::error_code        ignored;
  fs::remove_all(path, ignored);
  Folders.erase(path);
}

void
Scratch::Publish(const fs::path & folder) const
{
  std::vector<fs::path> files(fs::recursive_directory_iterator(path), {});
  files.erase(std::remove_if(files.begin(), files.end(), [](const fs::path & file) { return fs::is_directory(file); }),
              files.end());
  // Otherwise a power cut could leave a finished name on an empty file.
  std::for_each(files.begin(), files.end(), FlushToDisk);
  // A report vouches for the other files, so it goes last.
  const auto reports =
    std::partition(files.begin(), files.end(), [](const fs::path & file) { return file.extension() != ".json"; });
  const auto move = [&](auto first, auto end)
  {
    std::set<fs::path> folders;
    for (; first != end; ++first)
    {
      const fs::path target = folder / first->lexically_relative(path);
      fs::create_directories(*folders.insert(target.parent_path()).first);
      fs::rename(*first, target);
    }
    std::for_each(folders.begin(), folders.end(), FlushToDisk);
  };
  const std::shared_lock lock(Mutex);
  fs::create_directories(folder);
  move(files.begin(), reports);
  move(reports, files.end());
}

void
Scratch::AbandonAll()
{
  Mutex.lock();
  for (const fs::path & folder : Folders)
  {
    // Another thread may still be adding files.
    std::error_code ignored;
    for (int attempt = 0; attempt < 10 && fs::exists(folder, ignored); ++attempt)
    {
      fs::remove_all(folder, ignored);
    }
  }
}
} // namespace clreg
