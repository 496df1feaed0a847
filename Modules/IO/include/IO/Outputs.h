#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace clreg
{
/** Throws an InputError if `output` is one of `inputs`, is not a plain file, or cannot be written. */
void
CheckOutput(const std::filesystem::path & output, const std::vector<std::string> & inputs);

/** Has `write` fill a scratch folder, then moves its files into `folder`, which is created if need be. If anything
 * throws, nothing is left behind. */
void
WriteTogether(const std::filesystem::path &                                      folder,
              const std::function<void(const std::filesystem::path & scratch)> & write);

/** Throws if the disk refused any of this thread's writes, which several of ITK's writers do not report. */
void
WatchingTheDisk(const std::function<void()> & write);

/** Throws unless a file of this size can be written there now. Leaves no file. */
void
CheckRoomFor(const std::filesystem::path & path, std::size_t bytes);

void
WriteText(const std::filesystem::path & path, const std::string & text);

void
AppendBytes(const std::filesystem::path & path, std::string_view bytes);
} // namespace clreg
