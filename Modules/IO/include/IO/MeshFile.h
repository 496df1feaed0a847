#pragma once

#include "clregGeometry.h"

#include <functional>
#include <string>
#include <vector>

namespace clreg
{
/** A mesh's points and normals. All else stays as its file has it, so nothing of its cells and data is lost. */
struct Mesh
{
  std::vector<Vector>      points;
  std::vector<Vector>      normals{};
  std::vector<std::size_t> pointOfNormal{}; ///< For the normal of a face, its first point.
  AffineMap                toLPS{};         ///< From the file's coordinates, which the points are in.
  std::string              warning{};
  bool hasOnlyFaces = true; ///< Or else it has strips or solid cells, whose points cannot simply be reversed.
  bool isMirrored = false;  ///< Its faces are then written in reverse, so that the outside stays outside.

  /** The file's bytes, with these points and normals. */
  std::function<std::string(const Mesh &)> encode{};
};

/** .vtk, .vtp, .vtu, .stl, .obj or .gii. */
bool
HasMeshExtension(const std::string & path);

/** An InputError names the file. */
Mesh
ReadMesh(const std::string & path);
} // namespace clreg
