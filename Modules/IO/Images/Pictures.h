#pragma once

#include "IO/ImageFile.h"

namespace clreg
{
/** Throws an InputError, which does not name the file, for a JPEG or TIFF file that is cut short or damaged. ITK would
 * fill the one with grey, or crash, and leave pages out of the other. Files of other kinds pass. */
void
CheckPicture(const std::filesystem::path & path);

/** As in Conventions.h. Its warning is about the spacing alone. */
Image
AsPictureMeans(Image image, const std::filesystem::path & path);
} // namespace clreg
