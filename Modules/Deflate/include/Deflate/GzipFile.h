#pragma once

#include <filesystem>

namespace clreg
{
/** Compresses with every thread, since ITK's own compression takes longer than a registration on a GPU. The result is
 * one ordinary gzip stream, whose bytes do not depend on the thread count. Noise, such as a field's floats, repeats
 * nothing but zeros, and takes half the time if only runs are looked for. */
void
GzipFile(const std::filesystem::path & source, const std::filesystem::path & target, int threads, bool isNoise = false);

/** The same in memory. */
std::string
Gzipped(std::string_view bytes, int threads, bool isNoise = false);
} // namespace clreg
