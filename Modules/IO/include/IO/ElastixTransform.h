#pragma once

#include "IO/ImageFile.h"
#include "IO/TransformFile.h"

namespace clreg
{
inline constexpr std::size_t MostElastixLinks = 256;

/** A TransformParameters file, after the chain of initial transforms that it names. */
StoredTransform
ReadElastixTransform(const std::string & path);

/** Writes a file into `scratch` for each step, as TOML if `last` ends so. They are numbered after `last`, and name each
 * other as files of its folder. `result` has the grid and pixel type that transformix is to give. */
void
WriteElastixTransform(const Chain &                 chain,
                      const Image &                 result,
                      int                           interpolationOrder,
                      double                        outside,
                      const std::filesystem::path & scratch,
                      const std::filesystem::path & last);

/** elastix's names, in the order of PixelType. */
inline constexpr std::array ElastixPixelTypes{ "unsigned char", "char",  "unsigned short", "short",
                                               "unsigned int",  "int",   "unsigned long",  "long",
                                               "float",         "double" };
} // namespace clreg
