#pragma once

#include "IO/Codec.h"
#include "itkMacro.h"

namespace clreg
{
/** Registers ITK's image and transform formats, once. */
void
RegisterFormats();

/** Turns ITK's exceptions into CodecErrors of one line. */
void
CallITK(const std::function<void()> & work);
} // namespace clreg
