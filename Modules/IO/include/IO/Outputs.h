#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace clreg
{
/** Throws if the disk refused any of this thread's writes, which some libraries do not report. */
void
WatchingTheDisk(const std::function<void()> & write);

void
WriteText(const std::filesystem::path & path, const std::string & text);

void
AppendBytes(const std::filesystem::path & path, std::string_view bytes);
} // namespace clreg
