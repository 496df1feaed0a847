#pragma once

#include "IO/TransformContents.h"
#include "IO/TransformFile.h"

#include <functional>
#include <map>
#include <stdexcept>

// All that this part asks of ITK's file formats. The command links the definitions in ITK/. Python, which must load
// beside any ITK, defines them through SimpleITK.
namespace clreg
{
/** The format's library failed. The message does not name the file. */
class CodecError : public std::runtime_error
{
public:
  using std::runtime_error::runtime_error;
};

/** A header as its format's reader gives it, unchecked. */
struct ImageSource
{
  std::vector<std::uint64_t>                            size;
  std::vector<double>                                   origin;
  std::vector<double>                                   spacing;
  std::vector<std::vector<double>>                      directions; ///< Of each axis.
  std::optional<PixelType>                              type;
  std::size_t                                           components = 1;
  bool                                                  isColour = false;
  std::map<std::string, std::string>                    tags; ///< Of DICOM, by keys such as "0020|000e".
  std::function<void(void * pixels, std::size_t bytes)> read;
};

bool
CanDecodeImage(const std::string & path, bool asDicom);

ImageSource
DecodeImage(const std::string & path, bool asDicom);

/** In the format of the extension, which is in lower case. */
void
EncodeImage(const Image & image, const std::string & path);

/** Throws an InputError, which does not name the file, if a step has more numbers than were counted for it. */
StoredTransform
DecodeTransform(const std::string & path, const std::vector<NumberCounts> & counts);

/** As a composite or, in a .mat file, which cannot hold one, as its only step. */
void
EncodeTransform(const StoredTransform & transform, const std::string & path, int threads);

std::string
EncodeBase64(const std::string & bytes);

/** Of text without spaces, up to its first padding. */
std::string
DecodeBase64(const std::string & text);

/** ITK's own, which its environment variables set. */
int
DefaultThreads();
} // namespace clreg
