#include "Compute/Text.h"
#include "IO/Axes.h"
#include "Images/BinaryHeader.h"
#include "Meshes/MeshFormats.h"

namespace clreg
{
namespace
{
constexpr std::size_t StlHeaderBytes = 84;
constexpr std::size_t FacetBytes = 50;

// Its normal, and then its corners.
std::vector<Vector>
FacetOf(const Mesh & mesh, std::size_t facet)
{
  const int        second = mesh.isMirrored ? 2 : 1;
  const std::array corners{ mesh.points[3 * facet], mesh.points[3 * facet + second],
                            mesh.points[3 * facet + 3 - second] };
  const AffineMap  fromFirst = AffineMap::Translation({ -corners[0][0], -corners[0][1], -corners[0][2] });
  return { UnitVector(CrossProduct(fromFirst(corners[1]), fromFirst(corners[2]))), corners[0], corners[1], corners[2] };
}

Mesh
ReadBinaryStl(const std::string & file, std::size_t facets)
{
  Mesh mesh;
  mesh.toLPS = SlicerSpaceIn(file.substr(0, 80));
  for (std::size_t n = 0; n < facets; ++n)
  {
    const std::vector<Vector> facet =
      VectorsIn(std::string_view(file).substr(StlHeaderBytes + n * FacetBytes), 4, false, false);
    mesh.points.insert(mesh.points.end(), facet.begin() + 1, facet.end());
  }
  mesh.encode = [&file, facets](const Mesh & moved)
  {
    std::string copy = file;
    for (std::size_t n = 0; n < facets; ++n)
    {
      copy.replace(StlHeaderBytes + n * FacetBytes, FacetBytes - 2, BytesOfVectors(FacetOf(moved, n), false, false));
    }
    return copy;
  };
  return mesh;
}

Mesh
ReadTextStl(const std::string & file)
{
  Cursor                                           cursor{ file };
  Mesh                                             mesh;
  std::vector<std::pair<std::size_t, std::size_t>> spans; // Of each facet's four vectors.
  mesh.toLPS = SlicerSpaceIn(Cursor(cursor).Line());
  bool isClosed = false;
  for (std::string word; !(word = Lowercase(std::string(cursor.Word()))).empty();)
  {
    isClosed = word == "endsolid";
    if (word == "normal" || word == "vertex")
    {
      const std::size_t first = cursor.at;
      const Vector      vector = cursor.Vectors(1)[0];
      if ((word == "normal") != (spans.size() % 4 == 0))
      {
        throw InputError("has a facet that is not a normal and three vertices");
      }
      mesh.points.insert(mesh.points.end(), word == "vertex" ? 1 : 0, vector);
      spans.emplace_back(first, cursor.at);
    }
    else if (isClosed || word.find("solid") != std::string::npos)
    {
      cursor.Line(); // Its name.
    }
  }
  if (!isClosed || spans.size() % 4 != 0)
  {
    RefuseMeshAsCut();
  }
  mesh.encode = [&file, spans](const Mesh & moved)
  {
    Splice splice{ file };
    for (std::size_t n = 0; n < spans.size(); ++n)
    {
      splice.Replace(spans[n].first, spans[n].second, ' ' + TextOfVectors({ FacetOf(moved, n / 4)[n % 4] }));
    }
    return splice.Finish();
  };
  return mesh;
}
} // namespace

// A binary file may start with "solid" too, so its length decides.
Mesh
ReadStl(const std::string & file)
{
  const std::size_t facets = file.size() < StlHeaderBytes ? 0 : BinaryHeader{ file.substr(80, 4) }.Unsigned(0, 4);
  if (file.size() >= StlHeaderBytes + facets * FacetBytes && facets > 0)
  {
    return ReadBinaryStl(file, facets);
  }
  if (file.find('\0') != std::string::npos)
  {
    RefuseMeshAsCut();
  }
  return ReadTextStl(file);
}
} // namespace clreg
