#ifndef clregResults_h
#define clregResults_h

#include "ImageFile.h"

// How the commands hand over what they made.
namespace clreg
{
/** Writes the image whole or not at all, then prints the warning, if there is one. */
void
SaveImage(const Image & image, const std::filesystem::path & path, const std::string & warning, int threads);

/** `things` names what an inverse was asked for. */
void
WarnOfUnreached(std::size_t unreached, std::size_t total, const std::string & things);
} // namespace clreg

#endif
