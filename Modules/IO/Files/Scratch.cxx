#include "IO/Scratch.h"

#include <algorithm>
#include <mutex>
#include <random>
#include <set>
#include <vector>

namespace clreg
{
namespace fs = std::filesystem;

namespace
{
std::mutex         Mutex;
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
  const std::scoped_lock lock(Mutex);
  fs::create_directories(folder);
  std::vector<fs::path> files(fs::recursive_directory_iterator(path), {});
  files.erase(std::remove_if(files.begin(), files.end(), [](const fs::path & file) { return fs::is_directory(file); }),
              files.end());
  // A report vouches for the other files, so it goes last.
  std::partition(files.begin(), files.end(), [](const fs::path & file) { return file.extension() != ".json"; });
  for (const fs::path & file : files)
  {
    const fs::path target = folder / file.lexically_relative(path);
    fs::create_directories(target.parent_path());
    fs::rename(file, target);
  }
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
