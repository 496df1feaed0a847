#pragma once

#include <filesystem>
#include <string>

namespace clreg
{
/** The first bytes of a file, inflated if it is gzipped. Zeros stand for those that it lacks. */
std::string
StartOf(const std::filesystem::path & path, unsigned int bytes);

bool
IsGzip(const std::filesystem::path & path, std::uintmax_t offset = 0);
} // namespace clreg
