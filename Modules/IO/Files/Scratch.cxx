#include "IO/Scratch.h"

#include <mutex>
#include <random>
#include <set>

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

std::shared_lock<std::shared_mutex>
Scratch::Uninterrupted()
{
  return std::shared_lock(Mutex);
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
