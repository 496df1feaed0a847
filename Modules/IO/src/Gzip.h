#ifndef clregGzip_h
#define clregGzip_h

#include <filesystem>

namespace clreg
{
/** Compresses with every thread, since ITK's own compression takes longer than a registration on a GPU. The result is
 * one ordinary gzip stream, whose bytes do not depend on the thread count. */
void
GzipFile(const std::filesystem::path & source, const std::filesystem::path & target, int threads);
} // namespace clreg

#endif
