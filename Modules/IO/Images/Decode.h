#ifndef clregDecode_h
#define clregDecode_h

#include "IO/Codec.h"

// InputErrors do not name the file.
namespace clreg
{
Image
HeaderOf(const ImageSource & source);

Image
ReadPixels(const ImageSource & source, Channels channels);
} // namespace clreg

#endif
