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

/** The sizes and times of those files, which change when they do. */
Json
StampOf(const std::string & argument);

/** Whether a registration may write a file of this name. */
bool
IsResultName(const std::string & name);

/** The files that a report.json lists as exported, if there is one. */
std::vector<std::string>
EarlierExports(const std::filesystem::path & report);
} // namespace clreg
