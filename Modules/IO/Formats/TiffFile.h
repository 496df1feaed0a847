#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <tiffio.h>

namespace clreg
{
using TiffFile = std::unique_ptr<TIFF, void (*)(TIFF *)>;

/** Null if it cannot be opened. The library prints nothing. */
TiffFile
OpenTiff(const std::filesystem::path & path, const char * mode);

/** Whether `decode` succeeds, and without having made up what was missing from a damaged JPEG tile. */
bool
DecodesSoundly(const std::function<bool()> & decode);
} // namespace clreg
