#pragma once

#include "Report/Json.h"

#include <filesystem>
#include <string>
#include <vector>

// Which files a registration reads and writes.
namespace clreg
{
/** Without the "[,1]" of an inverse, or the "@" that chooses a DICOM series. */
std::filesystem::path
PathIn(const std::string & argument);

/** That file with its data files or its chain of elastix files, or else that folder's files. */
std::vector<std::filesystem::path>
FilesBehind(const std::string & argument);

/** The content of those files, and what the argument chooses of it. */
Json
DigestOf(const std::string & argument);

/** Their sizes and times, which is how the folders of 0.1.0 know them. */
Json
StampOf(const std::string & argument);

/** Whether a registration may write a file of this name. */
bool
IsResultName(const std::string & name);
} // namespace clreg
