#include "Compute/Text.h"
#include "Meshes/MeshFormats.h"

namespace clreg
{
namespace
{
// Indices count from 1, or back from the last one so far.
std::size_t
ObjIndexIn(std::string_view word, std::size_t count)
{
  const long long index = std::strtoll(std::string(word.substr(0, 18)).c_str(), nullptr, 10);
  if (index == 0 || static_cast<std::size_t>(std::abs(index)) > count)
  {
    throw InputError("has a face with a vertex or normal that it does not list");
  }
  return index > 0 ? index - 1 : count + index;
}

// Each corner is vertex[/texture[/normal]]. A normal is turned as it is at the last vertex that has it.
void
ReadFace(Cursor words, Mesh & mesh, std::vector<std::string_view> & corners)
{
  for (std::string_view word; !(word = words.Word()).empty() && word[0] != '#'; corners.push_back(word))
  {
    if (word == "\\") // The rest is on the next line.
    {
      mesh.hasOnlyFaces = false;
      return;
    }
    const std::size_t point = ObjIndexIn(word, mesh.points.size());
    if (std::count(word.begin(), word.end(), '/') == 2 && word.back() != '/')
    {
      mesh.pointOfNormal[ObjIndexIn(word.substr(word.rfind('/') + 1), mesh.normals.size())] = point;
    }
  }
  if (corners.size() < 3)
  {
    RefuseMeshAsCut();
  }
}
} // namespace

Mesh
ReadObj(const std::string & file)
{
  struct Span
  {
    std::size_t first;
    std::size_t end;
    bool        isNormal;
  };
  std::vector<Span> spans;
  FaceWords         faces;
  Mesh              mesh;
  mesh.toLPS = SlicerSpaceIn(file.substr(0, 400));
  mesh.warning = "has no faces, so it may be cut short";
  for (Cursor lines{ file, file.rfind("\xEF\xBB\xBF", 0) == 0 ? 3U : 0U }; lines.at < file.size();)
  {
    const std::size_t start = lines.at;
    Cursor            words{ lines.Line() };
    const std::string kind = Lowercase(std::string(words.Word()));
    if (kind == "v" || kind == "vn")
    {
      const std::size_t first = start + words.at;
      (kind == "v" ? mesh.points : mesh.normals).push_back(words.Vectors(1)[0]);
      mesh.pointOfNormal.resize(mesh.normals.size());
      spans.push_back({ first, start + words.at, kind == "vn" });
    }
    else if (kind == "f")
    {
      ReadFace(words, mesh, faces.emplace_back());
    }
    if (kind == "f" || kind == "l" || kind == "p")
    {
      mesh.warning.clear();
    }
  }
  mesh.encode = [&file, spans, faces](const Mesh & moved)
  {
    const std::string copy = WithFacesOf(moved, file, faces);
    Splice            splice{ copy };
    auto              point = moved.points.begin();
    auto              normal = moved.normals.begin();
    for (const auto & [first, end, isNormal] : spans)
    {
      splice.Replace(first, end, ' ' + TextOfVectors({ *(isNormal ? normal : point)++ }));
    }
    return splice.Finish();
  };
  return mesh;
}
} // namespace clreg
