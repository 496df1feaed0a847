#pragma once

#include "IO/ImageFile.h"

// What headers say and ITK passes over: units, the axes of vectors and tensors, and the order of colours.
namespace clreg
{
/** `image` is as the codec read it, with or without pixels. An InputError does not name the file. */
Image
AsItsHeaderMeans(Image image, const std::filesystem::path & path);

/** Through the codec. */
void
EncodeAsMeant(const Image & image, const std::filesystem::path & path);
} // namespace clreg
