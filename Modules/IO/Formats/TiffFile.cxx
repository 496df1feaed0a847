#include "Formats/TiffFile.h"

#include <string_view>

namespace clreg
{
namespace
{
thread_local bool HasJpegWarning = false;

void
NoteTiffWarning(const char * module, const char * /*format*/, va_list /*values*/)
{
  HasJpegWarning = HasJpegWarning || (module != nullptr && std::string_view(module) == "JPEGLib");
}
} // namespace

TiffFile
OpenTiff(const std::filesystem::path & path, const char * mode)
{
  [[maybe_unused]] static const bool isQuiet =
    (TIFFSetErrorHandler(nullptr), TIFFSetWarningHandler(NoteTiffWarning), true);
  return { TIFFOpen(path.string().c_str(), mode), TIFFClose };
}

bool
DecodesSoundly(const std::function<bool()> & decode)
{
  HasJpegWarning = false;
  return decode() && !HasJpegWarning;
}
} // namespace clreg
