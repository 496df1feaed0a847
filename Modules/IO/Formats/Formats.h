#pragma once

#include "IO/ImageFile.h"

#include <map>

// A reader gives the header alone unless it `needsPixels`, and its InputErrors name only a data file. A writer gets an
// image that CheckImageFormat has passed.
namespace clreg
{
using ImageReader = Image(const std::filesystem::path & path, bool needsPixels);
using ImageWriter = void(const Image & image, const std::filesystem::path & path);

ImageReader ReadMetaImage, ReadNrrd, ReadVtkImage, ReadTiff, ReadPng, ReadJpeg, ReadBmp, ReadFrameFolder;
ImageWriter WriteMetaImage, WriteNrrd, WriteVtkImage, WriteTiff, WritePng, WriteJpeg, WriteBmp;

/** NAME.ome.tif. Any other TIFF is written for ImageJ. */
bool
NamesOmeTiff(const std::filesystem::path & path);

using NrrdKeys = std::map<std::string, std::string>;

/** With a list that comes first as its components, which spares turning it into volumes. */
Image
ReadNrrdLayers(const std::filesystem::path & path, NrrdKeys & keys);

/** Gzipped, with any components as a list. */
void
WriteNrrdLayers(const Image & image, const NrrdKeys & keys, const std::filesystem::path & path, int threads);

/** The header of a picture, in pixels. Three or four channels are colours. */
Image
PictureOf(const Index & size, PixelType type, int channels);

/** As it is shown, given TIFF's or Exif's orientation, from 1 to 8. */
Image
Upright(const Image & picture, int orientation);

/** For formats that do not tell colours from vectors. */
PixelKind
KindOfComponents(PixelType type, int components);

/** Scales the grid by one unit for each axis, or one for all. */
void
ToMillimetres(Image & image, const std::vector<std::string> & units);

/** The origin, and then the step along each axis. A series has four axes, and so four numbers in each. */
std::vector<std::vector<double>>
OriginAndSteps(const Image & image);

/** The sizes of those axes. */
std::vector<double>
SizesOf(const Image & image);

/** `header` and the pixels in one file or, if the path has a data file, the pixels in that. */
void
WriteWithHeader(const std::string & header, const Image & image, const std::filesystem::path & path);
} // namespace clreg
