#pragma once

#include <filesystem>
#include <string>

namespace clreg
{
/** Compresses with every thread, since ITK's own compression takes longer than a registration on a GPU. The result is
 * one ordinary gzip stream, whose bytes do not depend on the thread count. */
void
GzipFile(const std::filesystem::path & source, const std::filesystem::path & target, int threads);

/** The first bytes of a file, inflated if it is gzipped. Zeros stand for those that it lacks. */
std::string
StartOf(const std::filesystem::path & path, unsigned int bytes);

bool
IsGzip(const std::filesystem::path & path, std::uintmax_t offset = 0);
} // namespace clreg
