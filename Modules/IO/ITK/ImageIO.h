#ifndef clregImageIO_h
#define clregImageIO_h

#include "IO/ImageFile.h"
#include "itkImageIOBase.h"

// From a reader of ITK's that has read its header. InputErrors do not name the file.
namespace clreg
{
Image
HeaderOf(const itk::ImageIOBase & io);

Image
ReadPixels(itk::ImageIOBase & io, Channels channels);
} // namespace clreg

#endif
