#pragma once

#include <string>
#include <vector>

// A folder with an image file for each frame or section. As an image, it is the series of its frames.
namespace clreg
{
/** Whether it is a folder with several image files, and no DICOM. */
bool
NamesFrames(const std::string & path);

/** In natural order: t2 before t10, in any letter case. Hidden files and those of other kinds are left out. */
std::vector<std::string>
FrameFilesIn(const std::string & folder);
} // namespace clreg
