#pragma once

#include <filesystem>
#include <shared_mutex>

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

  /** AbandonAll() waits while this is held, so that a request to stop never leaves results half moved. */
  static std::shared_lock<std::shared_mutex>
  Uninterrupted();

  /** For a process that is about to end: removes every scratch folder, and blocks all later use of one. */
  static void
  AbandonAll();

  const std::filesystem::path path;
};
} // namespace clreg
