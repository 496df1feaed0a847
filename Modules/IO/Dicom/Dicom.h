#pragma once

#include "IO/ImageFile.h"

#include <optional>

namespace clreg
{
inline constexpr std::size_t MostDicomFiles = 100'000;

/** Whether the argument is a DICOM file, a folder, or FOLDER@SERIES. */
bool
NamesDicom(const std::string & argument);

/** Searches the folders inside a folder too. SERIES is a series' number, its UID, or part of its description. Without
 * `channels`, only the header is read. */
Image
ReadDicom(const std::string & argument, std::optional<Channels> channels);
} // namespace clreg
