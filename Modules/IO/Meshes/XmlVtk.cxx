#include "Compute/Text.h"
#include "IO/Axes.h"
#include "IO/Base64.h"
#include "IO/NumberTable.h"
#include "Images/BinaryHeader.h"
#include "Meshes/Xml.h"

#include <cmath>

// VTK's .vtp and .vtu.
namespace clreg
{
namespace
{
// Bytes start with their length or, if compressed, with the number of blocks, a block's and the last one's length, and
// each one's compressed length.
std::string
UnpackedVtkBytes(const pugi::xml_node & root, std::string_view bytes)
{
  Cursor     cursor{ bytes };
  const auto next = [&]
  {
    const std::string word(cursor.Bytes(Says(root, "header_type", "UInt64") ? 8 : 4));
    return BinaryHeader{ word, Says(root, "byte_order", "BigEndian") }.Unsigned(0, word.size());
  };
  if (Says(root, "compressor", ""))
  {
    return std::string(cursor.Bytes(static_cast<double>(next())));
  }
  if (!Says(root, "compressor", "vtkZLibDataCompressor"))
  {
    throw InputError("is compressed by another method than zlib");
  }
  const std::array           counts{ next(), next(), next() };
  std::vector<std::uint64_t> lengths;
  while (lengths.size() < counts[0])
  {
    lengths.push_back(next());
  }
  std::string all;
  for (const std::uint64_t & length : lengths)
  {
    all += InflatedTo(cursor.Bytes(static_cast<double>(length)),
                      &length == &lengths.back() && counts[2] > 0 ? counts[2] : counts[1]);
  }
  return all;
}

std::string
VtkBytesOf(const pugi::xml_node & array, std::string_view appended, std::size_t mostBytes)
{
  const pugi::xml_node   root = array.root().child("VTKFile");
  const bool             isAppended = Says(array, "format", "appended");
  const std::string_view stored =
    isAppended ? appended.substr(std::min<std::size_t>(array.attribute("offset").as_ullong(), appended.size()))
               : array.text().get();
  return isAppended && Says(root.child("AppendedData"), "encoding", "raw")
           ? UnpackedVtkBytes(root, stored)
           : UnpackedVtkBytes(root, DecodeBase64(std::string(stored.substr(0, 3 * mostBytes + 4096))));
}

std::vector<double>
VtkNumbersIn(const pugi::xml_node & array, std::size_t count, std::string_view appended)
{
  const std::array names{
    "UInt8", "Int8", "UInt16", "Int16", "UInt32", "Int32", "UInt64", "Int64", "Float32", "Float64"
  };
  const auto * type =
    std::find_if(names.begin(), names.end(), [&](const char * name) { return Says(array, "type", name); });
  count > 0 && type == names.end() ? RefuseMeshAsCut() : void();
  return count == 0 || Says(array, "format", "ascii")
           ? Cursor{ array.text().get() }.Numbers(count)
           : NumbersIn(VtkBytesOf(array, appended, 8 * count), count, static_cast<PixelType>(type - names.begin()),
                       Says(array.root().child("VTKFile"), "byte_order", "BigEndian"));
}

pugi::xml_node
PolygonArray(const pugi::xml_node & piece, const char * name)
{
  return piece.child("Polys").find_child_by_attribute("Name", name);
}

// The points of each.
std::vector<std::vector<double>>
VtkPolygonsIn(const pugi::xml_node & piece, std::string_view appended)
{
  const std::vector<double> ends =
    VtkNumbersIn(PolygonArray(piece, "offsets"), piece.attribute("NumberOfPolys").as_uint(), appended);
  const auto countIn = [](double end) { return static_cast<std::ptrdiff_t>(std::fmin(std::fmax(end, 0), 4e9)); };
  const std::vector<double> points =
    VtkNumbersIn(PolygonArray(piece, "connectivity"), ends.empty() ? 0 : countIn(ends.back()), appended);
  std::vector<std::vector<double>> polygons;
  for (std::ptrdiff_t first = 0; polygons.size() < ends.size();
       first += static_cast<std::ptrdiff_t>(polygons.back().size()))
  {
    const std::ptrdiff_t end = countIn(ends[polygons.size()]);
    end <= first || end > countIn(ends.back()) ? RefuseMeshAsCut() : void();
    polygons.emplace_back(points.begin() + first, points.begin() + end);
  }
  return polygons;
}

// 3D Slicer names the space in a string. As text, that is its letters' codes.
bool
IsInRas(const pugi::xml_node & data, std::string_view appended)
{
  const pugi::xml_node space = data.child("FieldData").find_child_by_attribute("Name", "SPACE");
  return !space.empty() && (Says(space, "format", "ascii") ? Cursor{ space.text().get() }.Word() == "82"
                                                           : VtkBytesOf(space, appended, 4)[0] == 'R');
}

// As text, which leaves the offsets of the other arrays right.
void
PutVtkText(pugi::xml_node array, const std::string & text)
{
  SetAttribute(array, "format", "ascii");
  for (const char * stale : { "offset", "RangeMin", "RangeMax" })
  {
    array.remove_attribute(stale);
  }
  array.remove_children();
  array.text().set(text.c_str());
}

void
ReversePolygons(const pugi::xml_node & piece, std::string_view appended)
{
  std::string text;
  for (const std::vector<double> & polygon : VtkPolygonsIn(piece, appended))
  {
    text += ShortestText({ polygon.rbegin(), polygon.rend() }) + '\n';
  }
  PutVtkText(PolygonArray(piece, "connectivity"), text);
}
} // namespace

Mesh
ReadXmlVtk(const std::string & file)
{
  // Appended bytes are no XML, so a mark stands in for them.
  const std::string      mark = "_appended-bytes";
  const std::size_t      first = file.find('_', file.find('>', file.find("<AppendedData")));
  const std::size_t      end = first == std::string::npos ? first : file.rfind("</AppendedData>");
  const bool             hasAppended = first < end && end != std::string::npos;
  const std::string_view appended = hasAppended ? std::string_view(file).substr(first + 1, end - first - 1) : "";
  const XmlDocument      document = ParsedXml(hasAppended ? file.substr(0, first) + mark + file.substr(end) : file);
  struct Array
  {
    pugi::xml_node node;
    std::size_t    first;
    std::size_t    count;
    bool           isOfNormals;
  };
  std::vector<Array>   arrays;
  Mesh                 mesh;
  const pugi::xml_node data = document->child("VTKFile").child(document->child("VTKFile").attribute("type").value());
  mesh.toLPS = IsInRas(data, appended) ? FlipXY : AffineMap();
  for (const pugi::xml_node & piece : data.children("Piece"))
  {
    const std::size_t firstPoint = mesh.points.size();
    const std::size_t count = piece.attribute("NumberOfPoints").as_uint();
    const auto        add = [&](const pugi::xml_node & array, std::size_t vectors, std::vector<Vector> & all)
    {
      const std::vector<Vector> some = InThrees(VtkNumbersIn(array, 3 * vectors, appended));
      arrays.push_back({ array, all.size(), vectors, &all == &mesh.normals });
      all.insert(all.end(), some.begin(), some.end());
      if (vectors > 0 && (!Says(array, "NumberOfComponents", "3") || array.attribute("type").value()[0] != 'F'))
      {
        throw InputError("has points or normals that are not three floating-point numbers");
      }
    };
    add(piece.child("Points").child("DataArray"), count, mesh.points);
    const auto normalsOf = [&](const char * holder)
    { return piece.child(holder).find_child_by_attribute("Name", piece.child(holder).attribute("Normals").value()); };
    add(normalsOf("PointData"), normalsOf("PointData").empty() ? 0 : count, mesh.normals);
    for (std::size_t n = 0; n < arrays.back().count; ++n)
    {
      mesh.pointOfNormal.push_back(firstPoint + n);
    }
    const auto cells = [&](const char * kind) { return piece.attribute(kind).as_uint(); };
    mesh.hasOnlyFaces = mesh.hasOnlyFaces && cells("NumberOfStrips") + cells("NumberOfCells") == 0;
    if (!normalsOf("CellData").empty())
    {
      add(normalsOf("CellData"),
          cells("NumberOfPolys") + cells("NumberOfVerts") + cells("NumberOfLines") + cells("NumberOfStrips") +
            cells("NumberOfCells"),
          mesh.normals);
      for (const std::vector<double> & polygon : VtkPolygonsIn(piece, appended))
      {
        mesh.pointOfNormal.push_back(firstPoint + static_cast<std::size_t>(std::fmin(std::abs(polygon[0]), 4e9)));
      }
    }
  }
  mesh.encode = [=](const Mesh & moved)
  {
    for (const pugi::xml_node & piece : data.children("Piece"))
    {
      moved.isMirrored ? ReversePolygons(piece, appended) : void();
    }
    for (const auto & [node, start, count, isOfNormals] : arrays)
    {
      const Vector * vectors = (isOfNormals ? moved.normals : moved.points).data() + start;
      PutVtkText(node, TextOfVectors({ vectors, vectors + count }));
    }
    std::string text = TextOfXml(document);
    return text.rfind(mark) != std::string::npos && hasAppended
             ? text.replace(text.rfind(mark) + 1, mark.size() - 1, appended)
             : text;
  };
  return mesh;
}
} // namespace clreg
