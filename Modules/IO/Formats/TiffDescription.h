#pragma once

#include "IO/ImageFile.h"

// What ImageJ, OME, tifffile and Aperio say of a TIFF file in its first page's description.
namespace clreg
{
struct TiffLayout
{
  std::int64_t              frames = 1;
  std::int64_t              slices = 1;
  std::int64_t              channels = 1; ///< That are pages of their own.
  std::vector<std::int64_t> pages{};      ///< By frame, then slice, then channel.
};

/** What follows the key, up to the end of its line or field. */
std::string
Described(const std::string & description, const std::string & key);

/** Pages that nothing explains are slices. Throws an InputError where their order is unknown. */
TiffLayout
LayoutOfTiff(const std::string & description, const Image & firstPage, std::int64_t pages);

/** Sets the spacing and the time step. `resolution` is the file's, which counts only with ImageJ's unit. */
void
ScaleAsDescribed(const std::string & description, const std::array<double, 2> & resolution, Image & image);

// For pages in the order of TiffLayout.
std::string
ImageJDescription(const Image & image);

std::string
OmeDescription(const Image & image);
} // namespace clreg
