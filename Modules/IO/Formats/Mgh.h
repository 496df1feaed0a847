#pragma once

#include "IO/ImageFile.h"

// FreeSurfer's volumes. InputErrors do not name the file.
namespace clreg
{
bool
HasMghExtension(const std::filesystem::path & path);

Image
ReadMgh(const std::filesystem::path & path, bool needsPixels);

/** Uncompressed, in the narrowest of its types that holds the values. Doubles become floats. */
void
WriteMgh(const Image & image, const std::filesystem::path & path);

/** A grid as FreeSurfer describes one, in RAS. */
struct VolumeGeometry
{
  Index                 size{};
  Vector                spacing{ 1, 1, 1 };
  std::array<Vector, 3> axes{ { { -1, 0, 0 }, { 0, 0, -1 }, { 0, 1, 0 } } }; ///< Coronal, unless a file says otherwise.
  Vector                centre{};                                            ///< Of the voxel at half the size.

  static VolumeGeometry
  Of(const Image & image);

  /** To LPS. */
  AffineMap
  IndexToWorld() const;
};
} // namespace clreg
