#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace clreg
{
/** Throws an InputError unless the path is a file that can be opened. */
void
CheckReadable(const std::string & path);

/** The whole file. Throws an InputError for one beyond the limit for its `kind`, such as "a mesh". */
std::string
ContentsWithin(const std::string & path, std::uintmax_t megabytes, const std::string & kind);

/** In lower case, and with what precedes ".gz": ".nii.gz". */
std::string
ExtensionOf(const std::filesystem::path & path);

std::filesystem::path
WithLowerCaseExtension(const std::filesystem::path & path);

/** Whether the format keeps its header and its pixels in two files. */
bool
HasDataFile(const std::filesystem::path & path);

/** Those that writing an image there makes: itself, or else its header and its data file. */
std::vector<std::filesystem::path>
FilesOfOutput(const std::filesystem::path & path);

/** The path itself, or the nearest folder above it that exists. */
std::filesystem::path
NearestExisting(const std::filesystem::path & path);
} // namespace clreg
