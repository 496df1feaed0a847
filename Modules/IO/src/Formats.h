#ifndef clregFormats_h
#define clregFormats_h

#include <filesystem>
#include <string>

namespace itk
{
class ExceptionObject;
}

namespace clreg
{
/** Registers ITK's image and transform formats, once. */
void
RegisterFormats();

/** Throws an InputError unless the path is a file that can be opened. */
void
CheckReadable(const std::string & path);

/** In lower case, and with what precedes ".gz": ".nii.gz". */
std::string
ExtensionOf(const std::filesystem::path & path);

std::filesystem::path
WithLowerCaseExtension(const std::filesystem::path & path);

/** Whether the format keeps its header and its pixels in two files. */
bool
HasDataFile(const std::filesystem::path & path);

/** A name under which ITK reads the file that was meant. It knows only lower-case extensions, and reads X.nii in place
 * of X.nii.gz where both exist, so such a file gets a link in a folder of its own. */
class ReadableName
{
public:
  /** Throws an InputError unless the file can be opened. */
  explicit ReadableName(const std::string & path);
  ReadableName(const ReadableName &) = delete;
  ReadableName &
  operator=(const ReadableName &) = delete;
  ~ReadableName();

  std::string
  Get() const
  {
    return m_Name.string();
  }

private:
  std::filesystem::path m_Name;
  std::filesystem::path m_Folder;
};

/** ITK's message on one line, without the address of the object that threw. */
std::string
CauseOf(const itk::ExceptionObject & error);
} // namespace clreg

#endif
