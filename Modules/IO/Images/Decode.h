#pragma once

#include "IO/Codec.h"

// InputErrors do not name the file.
namespace clreg
{
Image
HeaderOf(const ImageSource & source);

/** Throws unless the grid can have so many values in each voxel. */
void
CheckComponents(const Image & header, double count);

/** The header with uninitialised pixels. */
Image
WithRoom(const Image & header);

Image
ReadPixels(const ImageSource & source);
} // namespace clreg
