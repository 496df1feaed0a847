#pragma once

#include "IO/MeshFile.h"
#include "clregImageView.h"

#include <string_view>

// Each takes a whole file, which it may keep a view of. InputErrors do not name it.
namespace clreg
{
Mesh
ReadStl(const std::string & file);

Mesh
ReadObj(const std::string & file);

Mesh
ReadLegacyVtk(const std::string & file);

Mesh
ReadXmlVtk(const std::string & file);

Mesh
ReadGifti(const std::string & file);

[[noreturn]] void
RefuseMeshAsCut();

/** LPS, unless a header says SPACE=RAS, as 3D Slicer's may. */
AffineMap
SlicerSpaceIn(std::string_view header);

/** Throws unless the bytes hold `count` numbers. */
std::vector<double>
NumbersIn(std::string_view bytes, std::size_t count, PixelType type, bool isBigEndian);

/** The words or bytes that give each face's points, within a file. */
using FaceWords = std::vector<std::vector<std::string_view>>;

/** A copy of the same length, with those words reversed if the mesh is mirrored. */
std::string
WithFacesOf(const Mesh & mesh, const std::string & file, const FaceWords & faces);

std::vector<Vector>
InThrees(const std::vector<double> & numbers);

/** Floats or doubles, three to a vector. Throws unless the bytes hold `count` vectors. */
std::vector<Vector>
VectorsIn(std::string_view bytes, std::size_t count, bool areDoubles, bool isBigEndian);

std::string
BytesOfVectors(const std::vector<Vector> & vectors, bool areDoubles, bool isBigEndian);

/** One a line, with no line break after the last. */
std::string
TextOfVectors(const std::vector<Vector> & vectors);

/** Reads on through text. Throws where that ends too soon. */
struct Cursor
{
  std::string_view text;
  std::size_t      at = 0;

  /** Empty at the end. */
  std::string_view
  Word();

  std::string_view
  Line();

  std::string_view
  Bytes(double count);

  std::vector<double>
  Numbers(std::size_t count);

  std::vector<Vector>
  Vectors(std::size_t count);
};

/** Builds a copy of a file with some of its parts, which come in order, replaced. */
struct Splice
{
  std::string_view original;
  std::string      copy{};
  std::size_t      copied = 0;

  void
  Replace(std::size_t first, std::size_t end, const std::string & text)
  {
    copy.append(original.substr(copied, first - copied)).append(text);
    copied = end;
  }

  std::string
  Finish() const
  {
    return copy + std::string(original.substr(copied));
  }
};
} // namespace clreg
