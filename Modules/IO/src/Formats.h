#ifndef clregFormats_h
#define clregFormats_h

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

/** ITK's message on one line, without the address of the object that threw. */
std::string
CauseOf(const itk::ExceptionObject & error);
} // namespace clreg

#endif
