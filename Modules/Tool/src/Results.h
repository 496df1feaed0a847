#ifndef clregResults_h
#define clregResults_h

#include "IO/ImageFile.h"

#include <vector>

// How the commands hand over what they made.
namespace clreg
{
/** An image to be written. */
struct NamedImage
{
  /** Throws an InputError unless the path's format can hold the image. */
  NamedImage(Image blank, std::filesystem::path file);

  Image                 image;
  std::filesystem::path path;
  std::string           warning; ///< About what the format loses.
};

/** Writes those of one folder whole or not at all, then prints the first warning. */
void
SaveImages(const std::vector<NamedImage> & images, int threads);

bool
IsStandardOutput(const std::string & path);

/** Whole or not at all, unless it goes to standard output. */
void
SaveText(const std::string & text, const std::filesystem::path & path);

/** One line on stderr, unless the message is empty. */
void
Warn(std::string message);
} // namespace clreg

#endif
