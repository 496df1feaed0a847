#pragma once

#include "IO/Codec.h"

// InputErrors do not name the file.
namespace clreg
{
Image
HeaderOf(const ImageSource & source);

Image
ReadPixels(const ImageSource & source, Channels channels);
} // namespace clreg
