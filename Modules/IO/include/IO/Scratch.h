#pragma once

#include <filesystem>

namespace clreg
{
/** A new hidden folder, which goes away with all that it holds. */
class Scratch
{
public:
  explicit Scratch(const std::filesystem::path & parent);
  Scratch(const Scratch &) = delete;
  Scratch &
  operator=(const Scratch &) = delete;
  ~Scratch();

  /** Flushes every file to disk and moves it into the folder, which is created if need be. AbandonAll() waits for this.
   */
  void
  Publish(const std::filesystem::path & folder) const;

  /** For a process that is about to end: removes every scratch folder, and blocks all later use of one. */
  static void
  AbandonAll();

  const std::filesystem::path path;
};
} // namespace clreg
